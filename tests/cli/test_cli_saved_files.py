"""Sources and TOML as editors save them, in folders with any name."""

import tempfile
from pathlib import Path

import numpy as np
import pytest

import aicore_sim

ODD = 'a "b" 中文 $x\\y, it\'s'
# In GBK the last character of these comments ends in 0x5C, a backslash.
HEADER = "#ifndef VALUE_H\n#define VALUE_H\n#define VALUE 3 // 乗\n#endif\n"
KERNEL = """\
#define COUNT 4
#include "kernel_operator.h"
#include "value.h"
__global__ __aicore__ void fill(__gm__ float *z)
{
    AscendC::GlobalTensor<float> zGm;
    zGm.SetGlobalBuffer(z); // 乗
    for (int i = 0; i < COUNT; i++) zGm.SetValue(i, VALUE); // 写入
}
"""


def save(path, text, encoding):
    Path(path).write_bytes(text.replace("\n", "\r\n").encode(encoding))


@pytest.fixture
def odd(tmp_path, monkeypatch):
    folder = tmp_path / ODD
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("AICORE_SIM_CACHE", str(folder / "缓存"))
    save(folder / "value.h", HEADER, "gbk")
    return folder


def test_gbk_sources_give_the_clean_result(odd):
    assert "乗".encode("gbk").endswith(b"\\")
    save(odd / "-K.ASC", KERNEL, "gbk")
    kernel, z = aicore_sim.load(odd / "-K.ASC"), np.zeros(5, np.float32)
    assert aicore_sim.simulate(kernel, z).ok
    assert z.tolist() == [3, 3, 3, 3, 0]

    mark = aicore_sim.simulate(kernel, z[:2]).findings[0].locations[0]
    assert (mark.file, mark.line) == (str(odd / "-K.ASC"), 8)
    assert mark.code.endswith("// 写入")
    with pytest.raises(aicore_sim.UsageError, match=r"z points to float32, but .* float64"):
        aicore_sim.simulate(kernel, np.zeros(5))


def test_an_override_reaches_the_line_after_a_byte_order_mark(odd):
    save(odd / "k.asc", KERNEL, "utf-8-sig")
    with pytest.raises(aicore_sim.CompileError) as caught:
        aicore_sim.load(odd / "k.asc", params={"COUNT": "missing"})
    assert f"\n{odd / 'k.asc'}:8: " in str(caught.value)
    assert "'missing'" in str(caught.value)


@pytest.mark.parametrize(
    ("name", "text", "encoding", "status", "cause"),
    [
        ("k.asc", KERNEL, "utf-16", 2, "is UTF-16 text; save it as UTF-8"),
        ("k.py", "x = 1\n\n# 中文\n", "gbk", 3, "# coding: gbk"),
        ("s.toml", "format = 1\ntarget = “add”\n", "utf-8", 2, "no left double quotation mark"),
        ("s.toml", 'format = 1\ntarget = "C:\\kernels"\n', "utf-8", 2, "a path with /"),
        ("s.toml", 'format = "1"\n', "utf-8", 2, "without quotes"),
        ("s.toml", 'Format = 1\ntarget = "add"\n', "utf-8-sig", 2, "did you mean 'format'"),
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_read_names_the_cause(cli, name, text, encoding, status, cause):
    save(name, text, encoding)
    reply = cli(f"compare {name}")
    assert (reply.status, cause in reply.err) == (status, True), reply.err


def test_a_message_escapes_control_characters(cli):
    assert "gone\\x1b[2J.py: no such file" in cli("run", "gone\x1b[2J.py").err


def test_a_main_that_launches_nothing_says_so(cli):
    Path("idle.cpp").write_text("int main() { return 0; }\n")
    assert "idle ran to its end, but launched no kernel" in cli("run idle.cpp").err


def test_characters_that_the_font_lacks_are_one_note(cli):
    save("chip.toml", 'extends = "910B2"\nname = "芯片 $x^"\n', "utf-8")
    reply = cli("plot add --chip chip.toml -o add.png")
    assert reply.err == "note: the font lacks some characters in add.png, which may show as boxes\n"
