"""A long launch's blocks are recorded on several of the host's processors.

The result is always that of recording them in turn. Forked workers record the later blocks, on the
guess that those need nothing of the blocks before them. If the guess is wrong, or a worker meets a
fault, all the workers' shares are dropped and the blocks are recorded in turn after all.
"""

from aicore_sim.run.parallel.recording import ParallelRecording

__all__ = ["ParallelRecording"]
