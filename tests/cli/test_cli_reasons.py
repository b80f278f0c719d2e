from pathlib import Path

import pytest


def test_more_buffers_help_and_a_deeper_queue_does_not(cli):
    runs = cli("compare queue_depth --json").json["runs"]
    change = runs[1]["task_us"] / runs[0]["task_us"] - 1
    assert runs[0]["why"] is None
    assert runs[1]["why"] == f"CopyIn waits less for a free buffer: {change:.0%}"
    assert runs[1]["no_effect"] is None
    assert runs[2]["no_effect"] == (
        "depth=2 changes nothing from depth=1: CopyIn waits for the same buffers"
    )
    assert max(map(len, cli("compare queue_depth").out.splitlines())) <= 80


@pytest.mark.parametrize(
    ("settings", "why"),
    [
        ("-p tile=1024,8192", "fewer copies, less GM latency: -"),
        ("-p tile=8192,1024", "more copies, more GM latency: +"),
        ("-p tile=65536,1024,8192", "fewer copies"),
        ("--cores 1,4", "less data per core"),
        ("-p buffers=2,1", "CopyIn waits more for a free buffer: +"),
    ],
)
def test_the_reason_names_what_changed(cli, settings, why):
    runs = cli(f"compare add -p length=65536 {settings} --json").json["runs"]
    assert runs[-1]["why"].startswith(why)


def test_a_panel_that_does_not_apply_loses_no_rows(cli):
    reply = cli("compare add -p buffers=1,2 --panel heatmap -o rows.svg --json")
    assert (reply.status, len(reply.json["runs"])) == (0, 2)
    assert "exactly two settings" in reply.err
    assert Path("rows.svg").exists()
    assert cli("compare add --panel heatmap").status == 2
    assert cli("compare add --panel pie -o rows.svg").status == 2


def test_a_second_buffer_is_of_no_use_to_one_tile(cli):
    out = cli("compare add -p buffers=1,2").out
    assert "buffers=2 changes nothing from buffers=1: no buffer is used twice" in out
    assert out.count("used twice") == 1


def test_refused_rows_do_not_spoil_a_grid(cli):
    line = "compare add -p tile=0,2048 -p depth=1,2 --panel heatmap -o rows.svg --json"
    reply = cli(line)
    assert "heat map" not in reply.err
    assert reply.json["runs"][3]["no_effect"].startswith("depth=2, buffers=2 changes nothing")
