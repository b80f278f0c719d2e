"""The tutorial's commands print what it shows, and its words hold."""

import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text("utf-8")


def test_the_tutorial(cli):
    times, reports = [], []
    for command, shown in re.findall(r"```console\n\$ aicore-sim (.*?)\n(.*?)```", PAGE, re.S):
        reply = cli(command)
        assert reply.status == 0
        printed = reply.out.splitlines()
        assert [line for line in printed if line in shown.splitlines()] == shown.splitlines()
        assert reply.out.count("advice[") == shown.count("advice[")
        times.append(float(re.search(r"([\d.]+) µs with the launch", shown)[1]))
        gains = re.findall(r"advice\[(.*?)\].*?gain: .*?\(([\d.]+) µs\)", shown, re.S)
        reports.append({kind: float(gain) for kind, gain in gains})

    start, tiled, buffered, padded, spread = times
    assert start / 2 < start - tiled <= reports[0]["small-transfers"]
    assert 0.45 * tiled < tiled - buffered <= reports[1]["double-buffer"]
    assert buffered - padded == pytest.approx(reports[2]["bank-conflict"], rel=0.2)
    assert padded - spread <= reports[3]["bandwidth-bound"]
    assert list(reports[4]) == ["bandwidth-bound"]
    assert start > 35 * spread
