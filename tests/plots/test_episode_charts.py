"""`show` for flights, and the trajectory and awareness charts."""

from itertools import combinations

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from PIL import Image
from support import CLAIM, MOVE, cli, write_episode

from warehouse import Warehouse, WarehouseError
from warehouse.analysis import Run, RunVisualiser

HOVER = ((40, 40, 60), (20, 10, 30), *[(5, 5, 20)] * 6, (5.2, 5, 20), (9, 5, 20), (5, 9, 0))
CRASH = [MOVE, "Emergency stop; you hit something."]


@pytest.fixture(scope="module")
def flown(tmp_path_factory):
    root = tmp_path_factory.mktemp("flown")
    write_episode(root / "v1.0/gpt4o/5", replies=["one\x1b[2J\ntwo " + MOVE, CLAIM])
    write_episode(root / "v1.1/gpt4o/5", path=((10, 10, 50), (0, 0, 30)))
    write_episode(root / "old/6_r0 ", path=((10, 10, 50), (30, 0, 8)), termination=None)
    write_episode(root / "old/6_r1 ", replies=[MOVE, MOVE], termination="glimpses ran out")
    write_episode(root / "$x^/0", seed=2, path=HOVER, replies=[CRASH, *[MOVE] * 9, CLAIM])
    (write_episode(root / "$x^/1") / "object_bbox.txt").write_text("broken")
    wh = Warehouse(root / "wh.duckdb")
    wh.ingest(root)
    return wh


def legend(figure):
    return [text.get_text() for text in figure.legends[0].get_texts()]


def test_show_prints_the_verdict_and_the_dialogue_as_text(flown):
    text = cli("show", "v1.0/gpt4o/5", "--db", flown.path).stdout
    parts = ["seed 1", "CROWD", "Success", "7 m above its top", "Glimpse 0, at (10, 10, 50)"]
    parts += ["one\\x1b[2J", "two", "Glimpse 1, at (0, 0, 8)", CLAIM]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert "tasked with" not in text
    assert "tasked with" in flown.show("v1.0/gpt4o/5_r0", prompt=True)


@pytest.mark.parametrize(
    ("episode", "settings", "words"),
    [
        ("v1.1/gpt4o/5", {}, "too high, 29 m above its top (the limit is 10 m); it claimed"),
        ("v1.1/gpt4o/5", {"threshold": 29}, "Success"),
        ("old/6", {}, "out of view (30 m aside, and the view reaches 8 m)"),
        ("old/6_r1", {}, "it made no claim, and the glimpses ran out"),
        ("old/6_r1", {"criterion": "unclaimed"}, "no claim is needed"),
    ],
)
def test_show_gives_the_reason(flown, episode, settings, words):
    assert words in flown.show(episode, **settings)


@pytest.mark.parametrize(
    ("episode", "words"),
    [
        ("old", "RUN/EPISODE"),
        ("nobody/1", "no run nobody.*old"),
        ("gpt4o/5", "Several runs.*v1.0/gpt4o, v1.1/gpt4o"),
        ("old/7", "no episode 7.*6, 6_r1"),
        ("$x^/1", "(?s)cannot be scored.*object_bbox.txt"),
    ],
)
def test_a_wrong_episode_name_says_what_there_is(flown, episode, words):
    with pytest.raises(WarehouseError, match=words):
        flown.show(episode)


@pytest.mark.parametrize("view", ["3d", "above"])
def test_a_hovering_drone_gets_labels_that_do_not_overlap(flown, view):
    figure = flown.plot_trajectory("$x^/0", view=view)
    FigureCanvasAgg(figure).draw()
    labels = figure.axes[0].texts
    assert [label.get_text() for label in labels] == ["0", "1", "2\N{EN DASH}8", "9", "10"]
    boxes = [Text.get_window_extent(label) for label in labels]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert {"Remaining distance: 10.3 m", "Collisions: 1", "Target"} <= set(legend(figure))
    assert "claimed out of view" in figure.get_suptitle()


def test_flights_of_one_scenario_are_overlaid(flown):
    figure = flown.plot_trajectory("v1.0/gpt4o/5", "old/6", overlay="v1.1/*")
    assert [ax.name for ax in figure.axes] == ["3d", "rectilinear"]
    names = [text.partition(":")[0] for text in legend(figure)]
    assert names == ["v1.0/gpt4o/5", "old/6", "v1.1/gpt4o/5", "Target"]
    with pytest.raises(WarehouseError, match="different scenarios"):
        flown.plot_trajectory("old/6", "$x^/0")


def test_each_spot_shows_the_best_resolution_reached(logs):
    path = ((30, 30, 5), (20, 20, 50), (-20, 50, 0))
    figure = Figure()
    ax = figure.add_subplot()
    RunVisualiser(Run(write_episode(logs / "m/0", path=path))).plot_situation_awareness_chart(ax)
    ax.get_legend().remove()
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    pixels, squares = np.asarray(canvas.buffer_rgba())[::-1], ax.collections[0]

    def colour(x, y):
        column, row = ax.transData.transform((x, y)).astype(int)
        return pixels[row, column]

    for spot, resolution in {(33.5, 26.5): 50, (37, 26): 5, (68, -28): 5}.items():
        assert colour(*spot) == pytest.approx(np.array(squares.to_rgba(resolution)) * 255, abs=1)
    assert list(colour(73, 0)) == [255] * 4
    assert "pixels a metre" in figure.axes[1].get_ylabel()


def test_the_visualiser_draws_the_path_and_the_final_view_in_3d(logs):
    ax = Figure().add_subplot(projection="3d")
    RunVisualiser(Run(write_episode(logs / "m/0"))).plot(ax)
    lines = {line.get_label(): np.array(line.get_data_3d()).T.tolist() for line in ax.lines}
    assert lines["Path and glimpses"] == [[10, 10, 50], [0, 0, 8]]
    assert lines["Final 90° view"][:4] == [[-8, -8, 0], [8, -8, 0], [8, 8, 0], [-8, 8, 0]]
    assert "Success" in ax.get_title()
    ax.figure.savefig("path.png")


@pytest.mark.parametrize("kind", ["trajectory", "awareness"])
def test_the_plot_commands_write_a_picture(flown, kind):
    done = cli("plot", kind, "$x^/0", "--out", "chart.png", "--db", flown.path)
    assert not done.stderr
    assert len(Image.open("chart.png").getcolors(1 << 20)) > 100


def test_a_long_flight_has_few_dots_and_numbers_at_a_printed_width(wh, logs):
    write_episode(logs / "m-City" / "0", path=[(n % 40, n // 10, 50) for n in range(1000)])
    wh.ingest(logs)
    figure = wh.plot_trajectory("m-City/0", view="above", width="3.3in", font_size=7, title=False)
    [axes] = figure.axes
    assert (figure.get_figwidth(), figure.texts) == (3.3, [])
    assert axes.lines[0].get_markevery() == 17
    assert len(axes.texts) <= 11
    assert {text.get_fontsize() for text in axes.texts} == {7}


def test_stray_positions_are_not_drawn_as_flown(reference_wh):
    [axes] = reference_wh.plot_trajectory("GPT4o-ForestNew/200", view="above").axes
    points = {line.get_label(): len(line.get_xdata()) for line in axes.lines}
    assert (points["Path and glimpses"], points["Left by an earlier flight"]) == (2, 1)
