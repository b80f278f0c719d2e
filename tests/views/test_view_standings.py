import csv
from xml.etree import ElementTree

import pytest
from matplotlib.text import Text

from aicore_sim.analysis.ranking import best_row
from aicore_sim.program.stream import Buffer
from aicore_sim.report.uncertainty import TIE_MARGIN
from aicore_sim.views.comparison.data import comparison_csv
from aicore_sim.views.comparison.settings import dimensions
from aicore_sim.views.comparison.standings import pareto_fronts, ties
from aicore_sim.views.comparison.table import print_comparison
from aicore_sim.views.figures.comparison import plot_comparison
from aicore_sim.views.notebook import comparison_html


@pytest.fixture
def row(make_run):
    def make(task_us, kib=4, findings=(), **params):
        buffers = [Buffer("x", 0, kib * 1024, ("k.py", 1))]
        result = make_run(params=params, buffers=buffers, findings=list(findings))
        result.timeline.task_us = task_us
        return result

    return make


def test_ties_are_correct_rows_within_the_error_of_the_best(row, race, printed):
    rows = [
        row(100 + 99 * TIE_MARGIN, n=0),
        row(100, n=1),
        row(100 + 101 * TIE_MARGIN, n=2),
        row(100, findings=[race], n=3),
    ]
    assert ties(rows, 1) == {0}
    assert [line[0] for line in printed(print_comparison, rows, 1).splitlines()[3:7]] == [*"=*  "]
    table = csv.DictReader(comparison_csv(rows, 1).splitlines())
    assert [line["tie"] for line in table] == ["true", "false", "false", "false"]


def test_a_row_whose_time_is_incomplete_is_marked_and_never_best(row, printed):
    rows = [row(9, n=0), row(1, n=1), row(9.1, n=2)]
    rows[1].omissions = ["a loop is not timed"]
    assert (best_row(rows), best_row(rows[1:2])) == (0, None)
    text = printed(print_comparison, rows, 0)
    assert [line[0] for line in text.splitlines()[3:6]] == [*"*!="]
    assert "incomplete: a loop is not timed" in text
    assert "none is the best" in printed(print_comparison, rows[1:2], None)
    _, marked, _ = csv.DictReader(comparison_csv(rows, 0).splitlines())
    assert (marked["speedup"], marked["pareto"]) == ("", "false")
    assert marked["incomplete"] == "a loop is not timed"


def test_the_front_has_the_rows_that_nothing_beats(row, race):
    points = [(5, 8), (9, 2), (5, 16), (9, 2), (10, 2), (3, 32), (9, 4)]
    assert pareto_fronts([*(row(*point) for point in points), row(1, 1, [race])]) == [[1, 3, 0, 5]]


def test_settings_that_change_together_are_one_dimension():
    rows = [{"depth": n, "tile": tile, "buffers": 2 * n} for n in (1, 2) for tile in (8, 16)]
    assert dimensions(rows) == [["depth", "buffers"], ["tile"]]


def test_the_heat_map_puts_each_time_and_failure_in_its_cell(row, race):
    rows = [row(7, a=1, b=1), row(5, a=1, b=2), row(3, a=2, b=1), row(1, 4, [race], a=2, b=2)]
    [axes] = plot_comparison(rows, 2, "heatmap").axes
    cells = {text.get_position(): text.get_text() for text in axes.texts}
    assert cells == {(0, 0): "7.00", (0, 1): "5.00", (1, 0): "3.00\nbest", (1, 1): "race"}


@pytest.mark.parametrize(
    ("columns", "rows", "panels"),
    [(2, 1, ["time"]), (3, 1, ["time", "UB use"]), (2, 2, ["time", "a", "UB use"]),
     (5, 5, ["a", "UB use"])],
)  # fmt: skip
def test_a_figure_has_the_panels_that_apply(row, columns, rows, panels):
    grid = [row(9 - a, a + 1, a=a, b=b) for a in range(columns) for b in range(rows)]
    figure = plot_comparison(grid, len(grid) - 1)
    assert [axes.get_xlabel().split(" (")[0] for axes in figure.axes] == panels


def test_names_stay_text(row, race):
    name = "<b>$\\x$&"
    rows = [row(9 - n, n + 1, **{name: name * n}) for n in range(3)] + [row(1, 1, [race])]
    for html in (comparison_html(rows, 2), rows[1]._repr_html_()):
        page = ElementTree.fromstring(html.replace("<br>", "<br/>"))
        assert name in "".join(page.itertext())
    figure = plot_comparison(rows, 2, "pareto")
    figure.draw_without_rendering()
    assert any(name in text.get_text() for text in figure.findobj(Text))
