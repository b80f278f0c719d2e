"""Recording on several processors gives what recording on one gives. Every launch here forks."""

import os
import select
import signal
import time

import numpy as np
import pytest

import aicore_sim
from aicore_sim import asc
from aicore_sim.run.parallel import recording, worker

TILE = 256
BLOCKS = 8


@pytest.fixture(autouse=True)
def adopted(monkeypatch, tmp_path):
    """Whether each launch took its workers' shares. A file has that, as C++ runs in a child."""
    monkeypatch.setattr(recording, "SECONDS_TO_FORK", 0)
    monkeypatch.setattr(recording, "SECONDS_A_BYTE", 0)
    monkeypatch.setattr(worker, "usable_processors", lambda: 3)
    adopt, log = recording.ParallelRecording._adopt, tmp_path / "adopted"
    log.touch()

    def noting(*arguments):
        answer = adopt(*arguments)
        log.write_text(f"{log.read_text()} {answer}")
        return answer

    monkeypatch.setattr(recording.ParallelRecording, "_adopt", noting)
    return lambda: [word == "True" for word in log.read_text().split()]


@pytest.mark.parametrize(
    "line",
    [
        "add -p length=100001",
        "add.asc --input x=float16[90000] --input y=float16[90000] --output z=float16[90000]"
        " -p length=x.size",
        "softmax -p rows=50 -p columns=777",
        "softmax -p rows=50 --timing-only",
        "add_norm -p rows=50 -p columns=256",
        "matmul -p m=700 -p n=600 -p k=100",
        "matmul_gelu -p m=512 -p n=1024 -p k=64",
        "flash_attention -p heads=8 -p seq=128",
    ],
)
def test_the_report_is_that_of_one_processor(cli, adopted, monkeypatch, line):
    several = cli(f"run {line} --cores {BLOCKS} --json")
    assert adopted() == [True]
    monkeypatch.setattr(worker, "usable_processors", lambda: 1)
    assert several == cli(f"run {line} --cores {BLOCKS} --json")
    assert several.status == 0


def gm(address):
    tensor = asc.GlobalTensor()
    tensor.set_global_buffer(address)
    return tensor


def add_one(x, z, source=lambda block: block, target=lambda block: block, also=lambda block: None):
    block = asc.get_block_idx()
    local = asc.LocalTensor(asc.float32, asc.TPosition.VECIN, 0, TILE)
    asc.data_copy(local, gm(x)[source(block) * TILE :], TILE)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.adds(local, local, 1, TILE)
    asc.pipe_barrier(asc.PipeID.PIPE_ALL)
    asc.data_copy(gm(z)[target(block) * TILE :], local, TILE)
    also(block)


def launch(**options):
    """In place, on tiles that hold 0, 10, 20 and so on. Gives each tile's value afterwards."""
    z = np.arange(0, 10 * BLOCKS, 10, np.float32).repeat(TILE)
    result = aicore_sim.simulate(add_one, z, z, cores=BLOCKS, **options)
    return z[::TILE].tolist(), [each.rule for each in result.findings]


RIGHT = [1, 11, 21, 31, 41, 51, 61, 71]


def test_blocks_that_work_in_place(adopted):
    assert launch() == (RIGHT, [])
    assert adopted() == [True]


@pytest.mark.parametrize("earlier", [3, 5])
def test_a_block_reads_what_another_process_has_written(adopted, earlier):
    values, rules = launch(source=lambda block: earlier if block == 7 else block)
    assert values == [*RIGHT[:7], 10 * earlier + 2]
    assert (rules, adopted()) == (["cross-core-race"], [False])


def test_a_fault_in_a_workers_block_is_reported(adopted):
    values, rules = launch(target=lambda block: 8 if block == 7 else block)
    assert (values, rules, adopted()) == ([*RIGHT[:7], 70], ["out-of-bounds"], [False])


def test_scalar_reads_a_tensor_whose_store_another_process_has_skipped():
    def kernel(x, z, w):
        add_one(x, w if asc.get_block_idx() == 3 else z)
        if asc.get_block_idx() == 7:
            gm(w).get_value(0)

    x, z, w = (np.zeros(BLOCKS * TILE, np.float32) for _ in range(3))
    assert aicore_sim.simulate(kernel, x, z, w, cores=BLOCKS, values=False).assumptions


def test_an_exception_in_a_workers_block_is_raised():
    with pytest.raises(ZeroDivisionError):
        launch(also=lambda block: 1 / (block - 6))


def test_what_a_workers_block_prints_appears_once(capfd):
    assert launch(also=lambda block: block == 6 and print("six")) == (RIGHT, [])
    assert capfd.readouterr().out == "six\n"


SEEN = []


def test_a_kernel_may_change_its_own_objects():
    class Counter:
        blocks = 0

        def count(self, block):
            self.blocks += 1

    listed, counter, marks = [], Counter(), np.zeros(BLOCKS)
    for also in listed.append, counter.count, lambda b: SEEN.append(b), lambda b: marks.put(b, b):
        assert launch(also=also) == (RIGHT, [])
    assert listed == SEEN == marks.tolist() == list(range(BLOCKS))
    assert counter.blocks == BLOCKS


def test_a_kernel_draws_the_same_random_numbers():
    np.random.seed(0)
    launch(also=lambda block: np.random.rand())
    assert np.random.rand() == np.random.RandomState(0).rand(BLOCKS + 1)[-1]


def test_cores_that_meet_are_recorded_here(adopted):
    assert launch(also=lambda block: asc.sync_all()) == (RIGHT, [])
    assert adopted() == []


def test_no_worker_outlives_a_launch_that_is_stopped(monkeypatch):
    fork, workers = os.fork, []
    monkeypatch.setattr(os, "fork", lambda: workers.append(fork()) or workers[-1])
    _, rules = launch(also=lambda block: block > 2 and time.sleep(600), timeout=0.1)
    assert (rules, len(workers)) == (["timeout"], 2)
    for pid in workers:
        with pytest.raises(ProcessLookupError):
            os.kill(pid, 0)


def test_a_worker_dies_with_its_parent():
    """The worker holds the pipe, so the pipe closes only when the worker ends."""
    ended, held = os.pipe()
    if (parent := os.fork()) == 0:
        try:
            worker.Worker(lambda: (os.write(held, b"."), time.sleep(60)), 60).result()
        finally:
            os._exit(0)
    os.close(held)
    with os.fdopen(ended, "rb", 0) as pipe:
        assert pipe.read(1) == b"."
        os.kill(parent, signal.SIGKILL)
        os.waitpid(parent, 0)
        assert select.select([pipe], [], [], 30)[0]


def test_a_machine_that_cannot_fork(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    assert launch() == (RIGHT, [])
