"""Speed and memory, each as a ratio within one run: `python -m benchmarks.speed [NAME...]`.

B is the time of NumPy's own float16 add of 2^24 elements. The two sides of a ratio are measured in
turn, several times over, and the best of each is taken. On a busy machine, `--processor-time`
counts that in place of the clock's; it hides what several processors gain.
"""

import compileall
import io
import os
import re
import resource
import runpy
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np

import aicore_sim
from aicore_sim.base import bundled
from aicore_sim.cli import main
from aicore_sim.cxx.build.toolchain import Compiler, find_compiler

LENGTH = 1 << 24
COMMAND = (sys.executable, "-m", "aicore_sim")


def example(name, member=None):
    return runpy.run_path(str(bundled.KERNELS / f"{name}.py"))[member or name]


ADD = example("add")


def processor_time():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


clock = processor_time if "--processor-time" in sys.argv else time.perf_counter


def ratio(work, baseline, rounds=15):
    def seconds(function):
        start = clock()
        function()
        return clock() - start

    times = [(seconds(work), seconds(baseline)) for _ in range(rounds)]
    return min(each for each, _ in times) / min(each for _, each in times)


def process(*command, **options):
    return partial(subprocess.run, command, check=True, capture_output=True, **options)


def tensors(length=LENGTH):
    values = np.random.default_rng(0).uniform(-1, 1, 1 << 20).astype(np.float16)
    return np.resize(values, length), np.resize(values[::-1], length), np.ones(length, np.float16)


def checked(*arguments, **options):
    def simulate():
        if not aicore_sim.simulate(*arguments, **options).ok:
            raise SystemExit("the benchmark's kernel is wrong")

    return simulate


def add():
    x, y, z = tensors()
    for cores in (1, 48):
        for values, goal in ((True, 2), (False, 2)):
            work = checked(ADD, x, y, z, LENGTH, 8192, 1, 2, cores=cores, values=values)
            what = f"Add on {cores} cores" + ("" if values else ", timing only")
            yield what, ratio(work, partial(np.add, x, y, out=z)), "B", f"at most {goal}"


def kernels():
    """The bundled kernels that are not Add, at a language model's sizes."""
    x, y, z = tensors()

    def floats(*shape):
        return np.resize(x[: 1 << 20].astype(np.float32), shape)

    launches = {
        "softmax, 8192 x 4096": lambda: (floats(8192, 4096), floats(8192, 4096), 8192, 4096, 4096),
        "softmax, 8192 x 64": lambda: (floats(8192, 64), floats(8192, 64), 8192, 64, 4096),
        "rmsnorm, 4096 x 7168": lambda: (
            *(floats(4096, 7168), floats(7168), floats(4096, 7168)),
            *(4096, 7168, 4096, 1e-6),
        ),
        "gelu, 2^24": lambda: (floats(LENGTH), floats(LENGTH), LENGTH, 2048),
    }
    for (what, arguments), goal in zip(launches.items(), (20, 16, 13, 8), strict=True):
        work = checked(example(what.partition(",")[0]), *arguments(), cores=48)
        yield what, ratio(work, partial(np.add, x, y, out=z), rounds=3), "B", f"at most {goal}"


def matmul():
    size, rng = 2048, np.random.default_rng(0)
    a, b = rng.uniform(-1, 1, (2, size, size)).astype(np.float16)
    c = np.zeros((size, size), np.float32)
    case = example("matmul", "case")(size, size, size)
    work = checked(case.kernel, a, b, c, **case.scalars, cores=24)
    product = partial(np.matmul, a.astype(np.float32), b.astype(np.float32))
    times = ratio(work, product, rounds=3)
    if not np.allclose(c, product(), atol=case.atol):
        raise SystemExit("the benchmark's kernel is wrong")
    yield "matmul, 2048 cubed, on 24 Cube cores", times, "of NumPy's float32 product", "at most 5"


def attention():
    case = example("flash_attention", "case")(heads=8, seq=2048, dim=128)
    q, k, v, z = np.random.default_rng(0).uniform(-1, 1, (4, 8, 2048, 128)).astype(np.float16)
    work = checked(case.kernel, q, k, v, z, **case.scalars, cores=24)
    times = ratio(work, partial(case.reference, q, k, v), rounds=2)
    if not np.allclose(z, case.reference(q, k, v)["z"], atol=case.atol):
        raise SystemExit("the benchmark's kernel is wrong")
    yield "Flash attention, 8 heads of 2048 x 128", times, "of NumPy's", "at most 15"


def rows():
    """One row-wise kernel in both languages."""
    x = np.random.default_rng(0).uniform(-1, 1, (4096, 1024)).astype(np.float32)
    from_cxx, from_python = np.zeros_like(x), np.zeros_like(x)
    twin = aicore_sim.load(Path(__file__).with_name("softmax.asc"))

    def ours():
        from_cxx.fill(0)  # so that it has to come back from the C++ process
        checked(twin, x, from_cxx, *x.shape, cores=48)()

    python = checked(example("softmax"), x, from_python, *x.shape, 4096, cores=48)
    times = ratio(ours, python, rounds=3)
    if not np.allclose(from_cxx, from_python):
        raise SystemExit("the benchmark's kernel is wrong")
    yield "softmax from C++, 4096 x 1024", times, "of Python's", "at most 1.2"


def memory():
    for shape in (8192, 4096), (32768, 64):
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            peak, instructions = fresh.submit(peak_of_softmax, *shape).result()
        what = f"Peak memory of softmax, {shape[0]} x {shape[1]}"
        unit = f"of 200 MB and 100 bytes an instruction: {peak / 1e6:.0f} MB for {instructions:,}"
        yield what, peak / (200e6 + 100 * instructions), unit, "at most 1"


def peak_of_softmax(*shape):
    """The process's bytes less the tensors', and the instructions. `ru_maxrss` is inherited."""
    x, z = np.ones((2, *shape), np.float32)
    result = aicore_sim.simulate(example("softmax"), x, z, *shape, 4096, cores=48)
    peak = re.search(r"VmHWM:\s*(\d+) kB", Path("/proc/self/status").read_text())
    return int(peak[1]) * 1024 - x.nbytes - z.nbytes, result.instructions


def cxx():
    x, y, z = tensors()
    twin = aicore_sim.load(bundled.KERNELS / "add.asc", params={"TILE": 8192, "BUFFER_NUM": 2})
    for cores in (1, 48):
        ours = checked(twin, x, y, z, LENGTH, cores=cores)
        # Another sum, so that z changes each time and has to come back from the C++ process.
        python = checked(ADD, x, np.roll(y, 1), z, LENGTH, 8192, 1, 2, cores=cores)
        yield f"Add from C++ on {cores} cores", ratio(ours, python), "of Python's", "at most 1.3"


def scalar():
    x, y, z = tensors()
    for place, elements in (("UB", 1000), ("GM", 1_000_000)):
        source = Path(__file__).with_name("scalar_loop.asc")
        loop = aicore_sim.load(source, entry=f"in_{place.lower()}")
        work = checked(loop, np.ones(elements, np.float32), elements)
        times = ratio(work, partial(np.add, x, y, out=z), rounds=5)
        yield f"A million C++ GetValue and SetValue pairs, {place}", times, "B", "at most 25"


def startup():
    compileall.compile_dir(Path(aicore_sim.__file__).parent, quiet=1)  # as pip does
    imports = process(sys.executable, "-c", "import numpy, simpy")
    times = ratio(process(*COMMAND, "run", "add"), imports, rounds=9)
    yield "aicore-sim run add", times, "of importing NumPy and SimPy", "at most 3"


def build():
    """`BENCHMARK_SOURCE` names another program to build, which runs in its own folder."""
    source = Path(os.environ.get("BENCHMARK_SOURCE", bundled.KERNELS / "add.asc")).absolute()
    texts = (path.read_text(errors="replace") for path in (source, *source.parent.glob("*.h")))
    headers = "\n".join(line for text in texts for line in text.split("\n") if "#include <" in line)
    compiler = (*find_compiler().command, "-std=gnu++17", "-c", "-o", os.devnull, "-xc++", "-")
    run = process(*COMMAND, "run", source, cwd=source.parent)

    def first_run():
        with tempfile.TemporaryDirectory() as cache:
            run(env=os.environ | {"AICORE_SIM_CACHE": cache})

    first = ratio(first_run, process(*compiler, input=headers.encode()), rounds=7)
    yield f"First run of {source.name}", first, "of compiling its standard headers", "at most 3"
    cached = ratio(run, process(*COMMAND, "run", "add"), rounds=5)
    yield f"Cached run of {source.name}", cached, "of aicore-sim run add", "at most 2"


def operator():
    """The baseline repeats the first run's compiler commands, one after another."""
    arguments = ["run", "ScaledAdd", "--input", "x=float32[4096]", "--input", "y=float32[4096]"]
    commands, run_all = [], Compiler.run_all

    def noting(compiler, jobs):
        commands.extend(((*compiler.command, *options), text) for options, text in jobs)
        return run_all(compiler, jobs)

    def first_run():
        with tempfile.TemporaryDirectory() as cache:
            process(*COMMAND, *arguments)(env=os.environ | {"AICORE_SIM_CACHE": cache})

    def compiler_alone():
        for command, text in commands:
            quiet = [re.sub(r"^/\S*/tmp\w+/\w+\.(o|so)$", os.devnull, each) for each in command]
            subprocess.run(quiet, input=text, capture_output=True, check=False)

    with tempfile.TemporaryDirectory() as cache:
        with (
            patch.dict(os.environ, AICORE_SIM_CACHE=cache),
            patch.object(Compiler, "run_all", noting),
            redirect_stdout(io.StringIO()),
        ):
            if main(arguments):
                raise SystemExit("the benchmark's operator is wrong")
        times = ratio(first_run, compiler_alone, rounds=3)
    yield "First run of ScaledAdd", times, "of the compiler's own time", "at most 2"


def scaling():
    def job(length):
        options = f"-p length={length} -p tile=2048 -p buffers=2 --cores 8".split()
        return (*COMMAND, "run", "add", *options)

    big = 83_886_080
    times = ratio(process(*job(big)), process(*job(big // 10)), rounds=2)
    yield "Ten times the elements", times, "of the time", "at most 11"
    child = subprocess.Popen(job(big), stdout=subprocess.DEVNULL)
    peak = os.wait4(child.pid, 0)[2].ru_maxrss * 1024
    allowed = 2 * 3 * 2 * big + 300e6
    yield "Its peak memory", peak / allowed, "of twice the tensors and 300 MB", "at most 1"


def estimate():
    x, y, z = tensors()
    launches = {
        "Add of 4096 x 393216": f"add -p length={4096 * 393216} -p tile=8192 --cores 48",
        "matmul of 8192 cubed": "matmul -p m=8192 -p n=8192 -p k=8192 --cores 24",
    }
    for what, line in launches.items():
        work = process(*COMMAND, "run", *line.split(), "--estimate")
        times = ratio(work, partial(np.add, x, y, out=z), rounds=5)
        yield f"--estimate, {what}", times, "B", "at most 25"


def sweep():
    grid = [
        "-p",
        "length=8388608",
        "-p",
        "tile=2048,3072,4096,5120,6144,8192",
        "-p",
        "buffers=1,2,3,4",
    ]
    serial, parallel = (process(*COMMAND, "compare", "add", *grid, "--jobs", n) for n in "12")
    yield "A 24-point sweep on two cores", ratio(serial, parallel, 4), "as fast", "at least 1.6"


BENCHMARKS = {
    each.__name__: each
    for each in (
        *(add, kernels, matmul, attention, rows, memory, cxx, scalar),
        *(startup, build, operator, scaling, estimate, sweep),
    )
}

if __name__ == "__main__":
    for name in [each for each in sys.argv[1:] if each != "--processor-time"] or BENCHMARKS:
        for what, times, unit, goal in BENCHMARKS[name]():
            print(f"{what:48}{times:6.2f} {unit}  (goal: {goal})", flush=True)
