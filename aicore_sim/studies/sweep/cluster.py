"""Jobs on a Dask cluster, with the files that they need."""

import pickle
import sys
import threading
import warnings
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import cache
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker, as_completed, get_worker

from aicore_sim.base.errors import SimError, UsageError
from aicore_sim.studies.sweep import needs, remote
from aicore_sim.studies.sweep.grid import source_lines
from aicore_sim.studies.sweep.job import Job, JobResult, describe_exit
from aicore_sim.studies.sweep.pickling import pack

_CONNECT_SECONDS = 5


def on_cluster(work: Sequence[Job], address: str) -> Iterator[tuple[int, JobResult]]:
    if not address.strip():
        raise UsageError("the scheduler's address is empty")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise UsageError(f"no Dask scheduler answers at {address}") from None
    with client:  # closing it cancels what has not finished
        if not client.nthreads():
            print(f"note: waiting for a worker to join {address}", file=sys.stderr)
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            indices = {future: index for index, future in enumerate(_submit(client, work))}
        for future in as_completed(indices, loop=client.loop):
            index = indices.pop(future)
            yield index, _answer(future, work[index])


def _submit(client: Any, work: Sequence[Job]) -> Iterator[Any]:
    @cache
    def bundle(*paths: Path) -> Any:
        # A task, not scattered data: the scheduler can make it again when its worker dies.
        return client.submit(bytes, _contents(paths), pure=False)

    versions = {job.point.rank: job.point for job in work}.values()
    sources = {path for point in versions for path in needs.source_files(point)}
    imports = list(dict.fromkeys(f for point in versions for f in needs.import_folders(point)))
    folders = {folder for path in sources for folder in path.parents}
    lines = source_lines(versions)
    surroundings = pickle.dumps(remote.Surroundings(Path.cwd(), imports, lines))
    for index, job in enumerate(work):
        tensors = needs.tensor_files(job.point)
        packed = pack(job, sources | folders | tensors)
        bundles = bundle(*sources), *map(bundle, tensors)
        yield client.submit(_run, packed, surroundings, *bundles, pure=False, priority=-index)


def _contents(paths: Collection[Path]) -> bytes:
    try:
        return pickle.dumps({str(path): path.read_bytes() for path in paths})
    except OSError as error:
        raise UsageError(f"cannot read {error.filename}: {error.strerror}") from None


def _run(job: bytes, surroundings: bytes, *bundles: bytes) -> remote.Reply:
    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    # A build is cached under its sources' paths, so a thread's jobs take turns in one folder.
    scratch = Path(worker.local_directory, f"aicore-sim-{threading.get_ident()}").resolve()
    return remote.run_packed(scratch, job, surroundings, bundles, lambda: task.state != "cancelled")


def _answer(future: Any, job: Job) -> JobResult:
    try:
        reply = future.result()
    except KilledWorker:
        return job.lost("died, and so did those that tried it again")
    except (CancelledError, ConnectionError):
        return job.lost("was lost with the scheduler")
    except (ImportError, OSError) as error:
        raise UsageError(f"the cluster cannot run {job.point.target.name}: {error}") from None
    sys.stdout.write(reply.out)
    sys.stderr.write(reply.err)
    if reply.answer is None:
        return job.lost(describe_exit(reply.status))
    answer: JobResult | SimError = remote.unpack(reply.answer)
    if isinstance(answer, SimError):
        raise answer
    return answer
