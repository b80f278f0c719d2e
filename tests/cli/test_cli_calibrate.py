"""`--msprof` and `calibrate`, with a made-up card in place of a real one."""

import csv
from pathlib import Path

import numpy as np
import pytest

from aicore_sim.arch.chip import load_chip
from aicore_sim.report.uncertainty import LEFT_OUT

CARD = """\
format = 1
extends = "910B2"
launch.base_us = 1.7
scalar.queue_call_cycles = 41
vector.add.start = 48
memory.hbm_latency_ns = 390
"""
FITTED = "launch.base_us,scalar.queue_call_cycles,vector.add.start,memory.hbm_latency_ns"
KERNELS = [(2048, 2048, 1), (4096, 256, 1), (32768, 4096, 4)]

# From github.com/Ascend/msopprof at d6c29dfa.
BASIC_COLUMNS = (
    "Op Name,Op Type,Task Duration(us),Block Dim,Mix Block Dim,Device Id,Pid,Current Freq,"
    "Rated Freq,"
)
PIPE_POSITIONS = {
    "block_id": 1,
    "aic_time(us)": 3,
    "aic_mte3_active_bw(GB/s)": 13,
    "aic_scalar_wait_time(us)": 27,
    "aiv_time(us)": 28,
    "aiv_vec_time(us)": 30,
    "aiv_mte2_time(us)": 32,
    "aiv_mte3_time(us)": 35,
    "aiv_scalar_time(us)": 39,
    "aiv_scalar_wait_time(us)": 48,
}
SUMMARY = """\
Op Name,Task Start Time(us),Task Duration(us),Block Dim,Input Shapes,aiv_mte2_time(us),aiv_vec_time(us)
_Z10add_customPh,10.5\t,9.0,1,"8,256;8,256",0.9,0.05
Cast,20.5\t,50.0,8,"64",N/A,N/A
_Z10add_customPh,30.5\t,3.0,1,"8,256;8,256",0.5,0.03
_Z10add_customPh,40.5\t,3.2,1,"8,256;8,256",0.6,0.04
"""  # noqa: E501
QUICK = "-o mine.toml --fit launch.base_us --json"


@pytest.fixture
def profiled(cli):
    """Profile three kernels on the card, and list them in runs/plan.toml."""
    Path("card.toml").write_text(CARD)
    plan = "format = 1\n"
    for n, (length, tile, cores) in enumerate(KERNELS):
        run = f"run add -p length={length} -p tile={tile} --cores {cores}"
        assert cli(f"{run} --chip card.toml --msprof runs/{n}").status == 0
        plan += f'[[measurement]]\ntarget = "add"\nprofile = "{n}"\n'
        plan += f"params = {{ length = {length}, tile = {tile} }}\n"
    Path("runs/plan.toml").write_text(plan)


def measured(reply):
    assert reply.status == 0, reply.err
    return reply.json["calibration"]["measurements"][0]["measured"]


def test_known_parameters_are_recovered(cli, profiled):
    reply = cli(f"calibrate runs/plan.toml -o mine.toml --fit {FITTED},vector.sort.start --json")
    chip = load_chip("mine.toml")
    assert chip.launch.base_us == pytest.approx(1.7, rel=0.02)
    assert chip.scalar.queue_call_cycles == pytest.approx(41, rel=0.02)
    assert chip.vector.add.start == pytest.approx(48, rel=0.02)
    assert chip.memory.hbm_latency_ns == pytest.approx(390, rel=0.02)
    assert chip.vector.sort.start == pytest.approx(load_chip("910B2").vector.sort.start)
    errors = reply.json["calibration"]["mean_error"]
    assert errors["before"] > 0.1
    assert errors["after"] < 0.002
    assert "leave vector.sort.start out" in reply.json["calibration"]["warnings"][-1]


def test_an_input_file_is_found_beside_the_list_of_measurements(cli):
    Path("runs").mkdir()
    np.save("runs/x.npy", np.ones(256, np.float16))
    Path("runs/plan.toml").write_text(
        'format = 1\n[[measurement]]\ntarget = "add"\ntask_us = 3.0\n'
        'params = { length = 256 }\ninputs = { x = "x.npy" }\n'
    )
    assert measured(cli(f"calibrate runs/plan.toml {QUICK}"))["task_us"] == 3.0


def warnings_of(reply):
    warnings = reply.json["calibration"]["warnings"]
    assert all(f"warning: {each}" in reply.err for each in warnings)
    assert all(each in Path("mine.toml").read_text() for each in warnings)
    return " ".join(warnings)


def test_a_plausible_fit_has_no_warning_and_keeps_the_range(cli):
    [run] = cli("run add --json").json["runs"]
    assert warnings_of(cli(f"calibrate add --task-us {run['task_us'] + 0.1} {QUICK}")) == ""
    [fitted] = cli("run add --chip mine.toml --json").json["runs"]
    assert fitted["task_us_range"] == pytest.approx(LEFT_OUT.around(fitted["task_us"]))


def test_a_time_in_the_wrong_unit_is_an_absurd_fit(cli):
    warnings = warnings_of(cli(f"calibrate add --task-us 300 {QUICK}"))
    assert "check the unit" in warnings
    assert "far from the bundled" in warnings


def test_a_fit_that_ends_at_a_limit_warns_and_widens_the_range(cli):
    line = "add -p length=65536 --json"
    us = cli(f"run {line}").json["runs"][0]["task_us"] / 2
    warnings = warnings_of(
        cli(f"calibrate {line} --task-us {us} -o mine.toml --fit launch.base_us")
    )
    assert "the error is still +" in warnings
    assert "launch.base_us" in warnings
    low, high = cli(f"run {line} --chip mine.toml").json["runs"][0]["task_us_range"]
    assert low < us < high


def test_a_profile_with_more_blocks_than_the_chip_has_cores_warns(cli):
    line = "add -p length=98304"
    cli(f"run {line} --cores 48 --chip 910B2 --msprof out")
    warnings = warnings_of(cli(f"calibrate {line} --profile out --chip 910B4 {QUICK}"))
    assert "Block Dim is 48, but 910B4 runs only 40" in warnings
    assert "MHz" in warnings


def test_the_default_fit_predicts_a_kernel_that_it_has_not_seen(cli, profiled):
    reply = cli("calibrate runs/plan.toml -o mine.toml")
    assert "Mean error of Task Duration" in reply.out
    assert "sort" not in Path("mine.toml").read_text()
    card, mine = (
        cli(f"run add -p length=16384 -p tile=1024 --cores 2 --json --chip {chip}").json["runs"][0]
        for chip in ("card.toml", "mine.toml")
    )
    assert mine["task_us"] == pytest.approx(card["task_us"], rel=0.03)


def test_the_files_are_laid_out_as_the_profilers(cli):
    run = cli("run add -p length=8192 --cores 2 --msprof out --json").json["runs"][0]
    basics, pipes = (
        Path("out", name).read_text().splitlines()
        for name in ("OpBasicInfo.csv", "PipeUtilization.csv")
    )
    assert all(line.endswith(",") for line in basics + pipes)
    assert basics[0] == BASIC_COLUMNS
    name, kind, duration, rest = basics[1].split(",", 3)
    assert (name, kind, rest) == ("add", "vector", "2,NA,0,NA,1800,1800,")
    assert float(duration) == pytest.approx(run["task_us"], abs=1e-3)
    header = pipes[0].split(",")
    assert {name: header.index(name) + 1 for name in PIPE_POSITIONS} == PIPE_POSITIONS
    rows = list(csv.DictReader(pipes))
    assert [(row["block_id"], row["sub_block_id"], row["aic_time(us)"]) for row in rows] == [
        ("0", "vector0", "NA"),
        ("1", "vector0", "NA"),
    ]
    slowest = max(rows, key=lambda row: int(row["aiv_total_cycles"]))
    assert int(slowest["aiv_total_cycles"]) == run["cycles"]
    ratio = run["pipes"]["V"]["busy_ratio"]
    assert float(slowest["aiv_vec_ratio"]) == pytest.approx(ratio, abs=1e-3)


def test_several_launches_get_a_folder_each_and_are_told_apart_by_cores(cli):
    runs = cli("compare add -p length=8192 --cores 1,2 --msprof out --json").json["runs"]
    assert sorted(path.name for path in Path("out/add").iterdir()) == ["0", "1"]
    reply = cli(f"calibrate add -p length=8192 --cores 2 --profile out {QUICK}")
    assert measured(reply)["task_us"] == pytest.approx(runs[1]["task_us"], abs=1e-3)


def test_more_blocks_than_cores_read_back_without_error(cli):
    cli("run add -p length=12288 -p tile=128 --cores 96 --msprof out")
    reply = cli(f"calibrate add -p length=12288 -p tile=128 --profile out/OpBasicInfo.csv {QUICK}")
    [row] = reply.json["calibration"]["measurements"]
    assert row["measured"]["pipe_us"] == pytest.approx(row["before"]["pipe_us"], abs=1e-4)


@pytest.mark.parametrize(
    "text",
    [SUMMARY, "\ufeffMy card\r\n\r\n" + SUMMARY.replace(",", ";").replace("\n", "\r\n")],
    ids=["as written", "from a spreadsheet"],
)
def test_a_summary_gives_the_median_of_one_op(cli, text):
    Path("op_summary_1.csv").write_bytes(text.encode())
    reply = cli(f"calibrate add --profile . --op add_custom {QUICK}")
    assert measured(reply) == {"task_us": 3.2, "pipe_us": {"MTE2": 0.6, "V": 0.04}}
    assert "from 3 to 9 us" in reply.err


def test_plain_figures_on_a_chip_file_in_another_folder(cli):
    Path("card.toml").write_text(CARD)
    Path("chips").mkdir()
    cli("calibrate add --chip card.toml --task-us 6 --fit launch.base_us -o chips/new.toml")
    assert load_chip("chips/new.toml").vector.add.start == 48
    run = cli("run add --chip chips/new.toml --json").json["runs"][0]
    assert run["task_us"] == pytest.approx(6, rel=0.005)
    again = cli("calibrate add --chip chips/new.toml --task-us 6 -o card.toml")
    assert "extends it" in again.err
    assert Path("card.toml").read_text() == CARD


def test_a_program_is_a_target_and_a_wrong_kernel_is_not_fitted(cli, user_file):
    launch = "scale[1](np.ones(64, np.float32), np.zeros({}, np.float32), {})\n"
    user_file(launch.format(64, 64) + launch.format(64, 8))
    assert "choose a run" in cli(f"calibrate mine.py --task-us 4 {QUICK}").err
    assert measured(cli(f"calibrate mine.py --task-us 4 --run 1 {QUICK}"))["task_us"] == 4
    Path("mine.toml").unlink()
    user_file(launch.format(8, 64))
    assert cli(f"calibrate mine.py --task-us 4 {QUICK}").status == 1
    assert not Path("mine.toml").exists()


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("", "give either a profile"),
        ("task_us = 0", "measurement 1: task_us should be greater"),
        ("task_sus = 3", "did you mean 'task_us'"),
        ('task_us = 3\nchip = "910B4"', "chip belongs above"),
        ("task_us = 3\npipe_us = { MTE = 1 }", "unknown pipe"),
        ("task_us = 3\npipe_us = { V = 300 }", "V cannot take 300 us"),
        ('profile = "s.csv"', "several ops"),
        ('profile = "s.csv"\nop = "add"\ncores = 2', "Block Dim is 1"),
        ('profile = "comma.csv"\nop = "add"', "line 5: Task Duration(us) must be a number"),
        ('profile = "cut.csv"\nop = "add"', "line 5: there are"),
        ('profile = "blank.csv"\nop = "add"', "has no Task Duration"),
        ('profile = "nameless.csv"', "line 3: the launch has no Op Name"),
        ('profile = "plan.toml"', "is not from the profiler"),
    ],
)
def test_bad_input_names_its_cause(cli, entry, message):
    Path("s.csv").write_text(SUMMARY)
    Path("comma.csv").write_text(SUMMARY.replace("3.2", '"3,2"'))
    Path("blank.csv").write_text(SUMMARY.replace("3.2", "N/A"))
    Path("nameless.csv").write_text(SUMMARY.replace("Cast", ""))
    Path("cut.csv").write_text(SUMMARY[:-10])
    Path("plan.toml").write_text(f'format = 1\n[[measurement]]\ntarget = "add"\n{entry}\n')
    reply = cli("calibrate plan.toml -o mine.toml")
    assert (reply.status, Path("mine.toml").exists()) == (2, False)
    assert message in reply.err


def test_the_fitted_chip_keeps_its_architecture_and_its_pipes(cli):
    base = Path(__file__).parents[1] / "arch" / "two_memories_chip.toml"
    line = "calibrate add --json --task-us 4 --pipe-us mte1=0 --fit launch.base_us -o card.toml"
    assert measured(cli(line, "--chip", str(base))) == {"task_us": 4, "pipe_us": {"MTE1": 0}}
    assert load_chip("card.toml").arch == load_chip(base).arch != load_chip("910B2").arch
    assert "unknown pipe 'mte1'" in cli(line).json["error"]


def test_the_chips_architecture_file_is_not_overwritten(cli):
    Path("arch.toml").write_text('extends = "2201"\n')
    Path("chip.toml").write_text('extends = "910B2"\narch = "arch.toml"\n')
    reply = cli("calibrate add --task-us 4 --chip chip.toml -o arch.toml")
    assert (reply.status, Path("arch.toml").read_text()) == (2, 'extends = "2201"\n')


def test_a_mixed_launchs_pipes_are_means_over_their_own_kind_of_core(cli):
    kinds = cli("run matmul_gelu --cores 2 --json --msprof prof").json["runs"][0]["core_kinds"]
    pipes = "--pipe-us M=2 --pipe-us V=3"
    line = "calibrate matmul_gelu --cores 2 --json --fit launch.base_us -o card.toml"
    [row] = cli(f"{line} --task-us 11 {pipes}").json["calibration"]["measurements"]
    for kind, pipe in (("AIC", "M"), ("AIV", "V")):
        busy_us = kinds[kind]["pipes"][pipe]["busy_cycles"] / load_chip("910B2").clock_mhz
        assert row["before"]["pipe_us"][pipe] == pytest.approx(busy_us, rel=0.01)
    assert measured(cli(f"{line} --profile prof"))["pipe_us"] == {}
