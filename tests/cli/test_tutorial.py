"""The tutorial's commands print what it shows, and its words hold."""

import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text("utf-8")


ADD, NORM = PAGE.split("## A fused norm")


def follow(cli, part):
    """Each step's task time, and the gains that its advice promises."""
    times, reports = [], []
    for command, shown in re.findall(r"```console\n\$ aicore-sim (.*?)\n(.*?)```", part, re.S):
        reply = cli(command)
        assert reply.status == 0
        printed = reply.out.splitlines()
        assert [line for line in printed if line in shown.splitlines()] == shown.splitlines()
        assert reply.out.count("advice[") == shown.count("advice[")
        times.append(float(re.search(r"([\d.]+) µs with the launch", shown)[1]))
        gains = re.findall(r"advice\[(.*?)\].*?gain: .*?\(([\d.]+) µs\)", shown, re.S)
        reports.append({kind: float(gain) for kind, gain in gains})
    return times, reports


def test_tuning_add(cli):
    times, reports = follow(cli, ADD)
    start, tiled, buffered, padded, spread = times
    assert start > 2 * tiled
    assert start - tiled == pytest.approx(reports[0]["small-transfers"], rel=0.2)
    assert tiled - buffered == pytest.approx(reports[1]["double-buffer"], rel=0.2)
    assert buffered - padded == pytest.approx(reports[2]["bank-conflict"], rel=0.2)
    assert padded - spread <= reports[3]["bandwidth-bound"]
    assert list(reports[4]) == ["bandwidth-bound"]
    assert start > 35 * spread


def test_tuning_the_norm(cli):
    times, reports = follow(cli, NORM)
    for step, kind in enumerate(["late-prefetch", "slow-reduction", "repeated-load"]):
        assert next(iter(reports[step])) == kind
        assert reports[step][kind] == pytest.approx(times[step] - times[step + 1], rel=0.2)
    assert times[-1] < 0.75 * times[0]
