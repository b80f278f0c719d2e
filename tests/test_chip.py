import pickle
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from aicore_sim.arch.chip import bundled_chips, load_chip
from aicore_sim.base.bundled import CHIPS
from aicore_sim.base.errors import NotSimulatedError, UsageError
from aicore_sim.program.op import Cost

BASE = 'extends = "910B2"\n'


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        path = tmp_path / "my card.toml"
        path.write_bytes(text.encode(encoding))
        return load_chip(path)

    return load


@pytest.mark.parametrize(
    ("name", "clock_mhz", "cores", "l2_mib", "memory_gib"),
    [
        ("910B1", 1850, 48, 192, 64),
        ("Ascend910B2", 1800, 48, 192, 64),
        ("ascend 910b3", 1800, 40, 192, 64),
        ("910b4", 1650, 40, 96, 32),
        ("910B4-1", 1650, 40, 168, 32),
        ("ASCEND910_9391", 1850, 48, 192, 64),
        ("910_9363", 1500, 40, 168, 32),
    ],
)
def test_parts_have_their_published_sizes(name, clock_mhz, cores, l2_mib, memory_gib):
    chip = load_chip(name)
    assert (chip.clock_mhz, chip.cores, chip.ub_bytes) == (clock_mhz, cores, 192 * 1024)
    assert (chip.l2_bytes, chip.memory_bytes) == (l2_mib << 20, memory_gib << 30)


@pytest.mark.parametrize("name", bundled_chips())
def test_bundled_files_pass_validation(name, load):
    assert load(f'extends = "{name}"\nname = "{name}"') == load_chip(name)


def test_every_bundled_number_has_a_source_or_is_an_estimate():
    for path in CHIPS.glob("*.toml"):
        for line in path.read_text().splitlines():
            if re.match(r"(?!format)\w+ = \d", line):
                assert re.search(r"#.*(\[\w+\]|estimate|fitted)", line), f"{path.name}: {line}"


def test_every_cost_class_has_a_rate():
    assert all(getattr(load_chip("910B2").vector, cost).repeat16 >= 1 for cost in Cost)


def test_a_chip_is_plain_data():
    chip = load_chip("910B2")
    assert {pickle.loads(pickle.dumps(chip))} == {chip}
    assert load_chip(chip) is chip


def test_a_bundled_chip_does_not_import_pydantic():
    code = "import sys, aicore_sim.arch.chip as c; c.load_chip('910B2')"
    code += "; print('pydantic' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def test_a_file_changes_only_what_it_sets(load):
    base = load_chip("910B2")
    vector = replace(base.vector, add=replace(base.vector.add, start=30))
    expected = replace(base, name="my card", cores=8, vector=vector)
    text = BASE + "cores = 8  # 八个核\n[vector]\nadd.start = 30\n"
    assert load(text) == expected
    assert load(text.replace("\n", "\r\n"), "utf-8-sig") == expected


def test_a_file_extends_another_beside_it(load, tmp_path):
    (tmp_path / "base.toml").write_text(BASE + "cores = 3")
    assert load('extends = "base.toml"').cores == 3


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BASE + "clock_mz = 1", "did you mean 'clock_mhz'"),
        (BASE + "[scalar]\nmis_cycles = 1", "did you mean 'scalar.miss_cycles'"),
        (BASE + "[scalar]\ncores = 1", "cores belongs above the first"),
        (BASE + "flag_cycles = 1", r"belongs under \[pipes\]"),
        (BASE + "cores = 0", "cores should be greater than or equal to 1, not 0"),
        (BASE + "cores = true", "cores should be a valid integer"),
        (BASE + "clock_mhz = nan", "clock_mhz should be"),
        (BASE + "hbm_gb_per_s = 0", "hbm_gb_per_s should be greater"),
        (BASE + "pipes.flag_cycles = -1", "pipes.flag_cycles should be greater"),
        (BASE + "scalar = 3", "scalar should be a table"),
        (BASE + "format = 2", "reads format 1, not 2"),
        (BASE + "cores = ", "not valid TOML"),
        ("cores = 8", "clock_mhz is missing"),
        ("extends = 910", "extends must be a name"),
        ('extends = "910B9"', "unknown chip"),
        ('extends = "my card.toml"', "extends itself"),
        ('extends = "gone.toml"', "cannot read the chip file"),
    ],
)
def test_a_bad_file_names_the_cause(load, text, message):
    with pytest.raises(UsageError, match=message):
        load(text)


def test_another_encoding_names_the_cause(load):
    with pytest.raises(UsageError, match="not UTF-8"):
        load(BASE, "utf-16")


@pytest.mark.parametrize("name", ["310P3", "Ascend310B1", "ascend950PR_9579"])
def test_other_families_are_not_simulated(name):
    with pytest.raises(NotSimulatedError):
        load_chip(name)
