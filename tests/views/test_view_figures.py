import io
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.colors import to_hex

from aicore_sim.base.errors import UsageError
from aicore_sim.views.colours import PIPE_COLOURS
from aicore_sim.views.figures.comparison import plot_comparison
from aicore_sim.views.figures.timeline import plot_timeline, save_figure

MTE2, V, MTE3 = 1, 2, 3


def saved(figure, format="svg"):
    file = io.BytesIO()
    save_figure(figure, file, format)
    return file.getvalue()


def words(figure):
    texts = ElementTree.fromstring(saved(figure)).findall(".//{*}text")
    return [text.text for text in texts]


def outlines(axes, pipe):
    return [
        path.vertices
        for shapes in axes.collections
        if [to_hex(colour).upper() for colour in shapes.get_facecolor()] == [PIPE_COLOURS[pipe]]
        for path in shapes.get_paths()
    ]


def area(outline):
    x, y = outline.T
    return abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2


def test_a_bar_lies_where_its_instruction_ran(make_run):
    (bar,) = outlines(plot_timeline(make_run(1)).axes[0], V)
    assert (bar[:, 0].min(), bar[:, 0].max()) == (60, 75)


def test_lanes_tiles_waits_and_queues_are_named_as_typed(make_run):
    shown = words(plot_timeline(make_run(2, name="$加_{$")))
    assert {"CopyIn (MTE2)", "Muls 1", "waits for data", "$加_{$", "50% busy"} <= set(shown)
    assert "waits for a flag" not in shown


def test_many_tiles_are_averaged_and_get_a_close_up(make_run):
    figure = plot_timeline(make_run(10_000))
    whole, close_up = figure.axes
    (copy_in,), (copy_out,) = outlines(whole, MTE2), outlines(whole, MTE3)
    assert area(copy_in) / area(copy_out) == pytest.approx(50 / 25, rel=1e-3)
    assert np.ptp(close_up.get_xlim()) == 600
    assert len(saved(figure)) < 150_000


def test_the_slowest_core_is_the_default_and_others_can_be_chosen(make_run):
    result = make_run(cores=6)
    assert "Core 5" in words(plot_timeline(result))
    assert {"Core 0", "Core 2"} <= set(words(plot_timeline(result, cores=[0, 2])))
    assert "1,200 cycles, slowest" in words(plot_timeline(result, cores=range(6)))


def test_a_window_may_be_open_at_one_end(make_run):
    assert plot_timeline(make_run(), window=(50, None)).axes[0].get_xlim() == (50, 200)


@pytest.mark.parametrize(
    "options",
    [
        *({"cores": cores} for cores in ([], [1], [-1], [0.5])),
        *({"window": window} for window in ((9, 9), (200, None), (None, 0), (np.nan, 5), (-1, 5))),
    ],
)
def test_bad_choices_are_refused(make_run, options):
    with pytest.raises(UsageError, match=r"core|window"):
        plot_timeline(make_run(), **options)


def test_an_empty_failed_run_says_so(make_run, race):
    shown = words(plot_timeline(make_run(0, findings=[race])))
    assert {"no instruction ran", "Error (race): the timing is not to be trusted"} <= set(shown)


@pytest.mark.parametrize("format", ["png", "svg", "pdf"])
def test_the_same_run_gives_the_same_file(make_run, format):
    assert saved(plot_timeline(make_run()), format) == saved(plot_timeline(make_run()), format)


def test_configurations_share_one_axis_of_microseconds(make_run, race):
    figure = plot_comparison([make_run(2), make_run(1), make_run(3, findings=[race])], 1)
    starts = [bar[:, 0].min() for bar in outlines(figure.axes[0], V)]
    assert starts == pytest.approx([0.06, 0.06])
    assert {"tiles=1", "1.10 µs, 1.09x, best", "race"} <= set(words(figure))
