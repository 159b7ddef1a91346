"""Plots of results: their numbers, files, colours and text."""

from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from support import cli, write_run

from warehouse import Warehouse, WarehouseError
from warehouse.plots.results.kinds import KINDS
from warehouse.plots.style import model_colour

NAMES = [
    *(f"an-organisation/A-Very-Long-Vision-Language-Model-Instruct-{n}B-preview" for n in range(7)),
    *("通义千问-视觉语言模型", "Модель зрения", "نموذج", "_$\\frac{$ 100%", "x" * 200),
]


@pytest.fixture(scope="module")
def crowded_wh(tmp_path_factory):
    """Twelve models with awkward names, on two suites."""
    folder = tmp_path_factory.mktemp("crowded")
    for number in range(len(NAMES)):
        outcomes = [(seed * 5 + number) % 12 < number for seed in range(4)]
        write_run(folder / "logs" / f"m{number}-City", outcomes)
        write_run(folder / "logs" / f"m{number}-FS2", outcomes[::-1], difficulty="FS2")
    wh = Warehouse(folder / "wh.duckdb")
    wh.ingest(folder / "logs")
    for number, name in enumerate(NAMES):
        wh.label(f"m{number}-*", model=name)
    return wh


def sides(kind):
    return {"a": NAMES[0], "b": NAMES[7]} if kind == "compare" else {}


def drawn_texts(figure):
    """The box of every text that is really drawn."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    figure.draw(renderer)
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.texts)]
    for axes in figure.axes:
        texts += [*axes.texts, axes._left_title, axes.xaxis.label, axes.yaxis.label]
        for axis in (axes.xaxis, axes.yaxis):
            low, high = sorted(axis.get_view_interval())
            texts += [t.label1 for t in axis.get_major_ticks() if low <= t.get_loc() <= high]
    return [(t.get_text(), t.get_window_extent(renderer)) for t in texts if t.get_text()]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_no_text_collides_leaves_the_figure_or_lacks_a_glyph(crowded_wh, kind):
    figure = crowded_wh.plot(kind, **sides(kind))
    texts = drawn_texts(figure)
    assert len(texts) > 8
    assert [(a, b) for (a, one), (b, other) in combinations(texts, 2) if one.overlaps(other)] == []
    page = figure.bbox.padded(1)
    assert [text for text, box in texts if page.count_contains(box.corners()) < 4] == []


@pytest.mark.parametrize("kind", KINDS)
def test_each_kind_draws_on_a_given_axes(crowded_wh, kind):
    figure = Figure()
    ours, other = figure.subplots(2)
    assert crowded_wh.plot(kind, ax=ours, **sides(kind)) is figure
    assert (ours.has_data(), other.has_data(), len(figure.axes)) == (True, False, 2)


def test_points_and_intervals_are_those_of_success(reference_wh):
    run = "GPT4o-FS2-City-Reckless1"
    [axes] = reference_wh.plot("class", run=run).axes
    table = reference_wh.success(by="class", run=run)
    points = sorted(zip(*axes.lines[0].get_data(), strict=True))
    bars = sorted((a[0], a[1], b[1]) for a, b in axes.collections[0].get_segments())
    assert [y for _, y in points] == table.column("rate")
    assert [bar[1:] for bar in bars] == [(row["ci_low"], row["ci_high"]) for row in table]
    assert axes.get_xticklabels()[0].get_text() == "car\nn=35"


def test_curves_are_those_of_the_views(reference_wh):
    cell = {"run": "Qwen2-VL-72B-CityNew", "suite": "FS-1"}
    for kind, sql in {
        "budget": "select budget, rate from success_by_budget where true",
        "threshold": "select threshold_m, rate from success_by_threshold "
        "where criterion = 'official' and threshold_m in (0, 10, 20, 40)",
    }.items():
        curve = reference_wh.plot(kind, **cell).axes[0].lines[0]
        expected = reference_wh.query(f"{sql} and run = $run and suite = $suite", cell).rows
        assert len(expected) >= 4
        assert set(expected) <= set(zip(*curve.get_data(), strict=True))


def test_a_model_keeps_its_colour_and_twelve_differ(crowded_wh):
    legend = crowded_wh.plot("budget").legends[0]
    colours = {
        text.get_text(): line.get_color()
        for text, line in zip(legend.texts, legend.legend_handles, strict=True)
    }
    assert len(set(colours.values())) == 12
    alone = crowded_wh.plot("leaderboard", model=NAMES[8]).axes[0].lines[0]
    assert alone.get_color() == colours[NAMES[8]]
    assert model_colour(NAMES[3], NAMES) == model_colour(NAMES[3], [*NAMES, "newer"])


def test_the_command_writes_each_format(demo_wh, tmp_path):
    shared = ("--db", demo_wh.path, "--suite", "FS-2")
    done = cli("plot", "failures", *shared)
    assert done.stdout == "failures.png\n"
    assert "Synthetic" in done.stderr
    cli("plot", "compare", "synthetic-eagle", "synthetic-heron", "-o", "new/a.SVG", *shared)
    cli("plot", "success", "--by", "run", "--output", "a.pdf", *shared)
    assert (tmp_path / "failures.png").read_bytes().startswith(b"\x89PNG")
    assert "Synthetic runs are" in (tmp_path / "new" / "a.SVG").read_text().replace(" -->", " ")
    assert b"/Type3" not in (tmp_path / "a.pdf").read_bytes()


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("pie", {}, "The kinds are: class, height"),
        ("class", {"out": "a.gif"}, "ends in .png, .svg or .pdf"),
        ("class", {"by": "height"}, "takes no by"),
        ("compare", {}, "needs two sides"),
        ("class", {"model": "nobody"}, "No episode matches"),
        ("success", {"by": "episode_id"}, "too many to plot"),
        ("pairwise", {"model": "synthetic-sparrow"}, "results of two models"),
        ("versions", {"model": "synthetic-sparrow", "suite": "FS-1"}, "second suite"),
    ],
)
def test_what_cannot_be_drawn_is_explained(demo_wh, kind, options, message):
    with pytest.raises(WarehouseError, match=message):
        demo_wh.plot(kind, **options)
