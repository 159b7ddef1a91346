"""Plots of results: their numbers, files, colours and text."""

from itertools import combinations

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.text import Text
from support import cli, write_episode, write_lines, write_run

from warehouse import Warehouse, WarehouseError
from warehouse.plots.kinds import KINDS
from warehouse.plots.style import model_colours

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
        wh.label(f"m{number}-*", model=name, tags={"step": str(100 * number)})
    return wh


def sides(kind):
    if kind == "curve":
        return {"x": "tag.step", "replicate": "suite", "baseline": NAMES[0]}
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
            ticks = [tick for tick in axis.get_major_ticks() if low <= tick.get_loc() <= high]
            texts += [t for tick in ticks for t in (tick.label1, tick.label2) if t.get_visible()]
    return [(t.get_text(), t.get_window_extent(renderer)) for t in texts if t.get_text()]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", KINDS)
def test_no_text_collides_leaves_the_figure_or_lacks_a_glyph(crowded_wh, kind):
    assert_legible(crowded_wh.plot(kind, **sides(kind)))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("width", "font_size"), [("3.3in", None), ("17cm", 7)])
@pytest.mark.parametrize("kind", KINDS)
def test_a_plot_lays_itself_out_for_a_printed_width(reference_wh, kind, width, font_size):
    pair = {"a": "GPT4o", "b": "Gemini"} if kind == "compare" else {}
    pair = {"x": "height", "baseline": "Phi"} if kind == "curve" else pair
    figure = reference_wh.plot(kind, width=width, font_size=font_size, **pair)
    assert figure.get_figwidth() == pytest.approx(3.3 if width == "3.3in" else 17 / 2.54)
    assert_legible(figure)
    assert min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text()) >= 7
    assert all(axes.has_data() for axes in figure.axes)
    if kind in ("class", "height"):
        assert figure.get_figheight() < (10 if width == "3.3in" else 6)
        for axes in figure.axes:  # no block is mostly empty
            figures = [text for text in axes.texts if text.get_ha() == "center"]
            assert len(figures) > len(axes.get_xticks()) * len(axes.get_yticks()) / 2


@pytest.mark.parametrize("kind", ["class", "leaderboard", "failures", "budget"])
def test_long_names_fit_a_column(crowded_wh, kind):
    assert_legible(crowded_wh.plot(kind, width="3.3in", title=False))


def test_a_heat_map_shows_the_rates_of_success(reference_wh):
    cell = {"suite": "FS-1", "environment": "city"}
    [axes] = reference_wh.plot("class", **cell).axes
    models = {t.get_position()[0]: t.get_text().replace("\n", "") for t in axes.get_xticklabels()}
    classes = {t.get_position()[1]: t.get_text() for t in axes.get_yticklabels()}
    places = {text.get_position(): text.get_text() for text in axes.texts}
    assert {(models[x], classes[y]): places[x, y] for x in models for y in classes} == {
        (row["model"], row["class"].replace("_", " ")): (
            "{:.0f}" if row["n"] >= 10 else "({:.0f})"
        ).format(row["rate"] * 100)
        for row in reference_wh.success("model,class", **cell)
    }


def test_a_bin_of_few_flights_has_no_colour_and_does_not_set_the_scale(wh, logs):
    for number in range(4):
        run = write_run(logs / f"m{number}-City", [n <= number for n in range(10)])
        write_episode(run / "10", seed=10, path=((10, 10, 90), (0, 0, 8)))
    wh.ingest(logs)
    figure = wh.plot("height")
    [axes] = figure.axes
    assert [text.get_text() for text in axes.texts if text.get_ha() == "center"] == [
        *("40", "30", "20", "10"),
        *["(100)"] * 4,
    ]
    _, usual, small = axes.collections[0].get_array()[:, :, 3].tolist()
    assert (usual[0], small) == (pytest.approx(0.72), [0] * 4)
    assert "in brackets has n under 10" in figure.caption


def test_each_entry_has_a_named_curve_at_its_own_steps(wh, tmp_path):
    steps = {"plain": (100, 200), "wise": (300, 1000)}
    rows = [
        f"tuned,{agent},{step},t{task},{int(task < step / 100)}"
        for agent, its in steps.items()
        for step in its
        for task in range(12)
    ]
    wh.ingest(write_lines(tmp_path / "sweep.csv", "model,agent,step,task,success", *rows))
    figure = wh.plot("curve", x="tag.step")
    names = [text.get_text() for text in figure.legends[0].texts]
    assert names == ["tuned (plain)", "tuned (wise)", "Best"]
    drawn = [tuple(line.get_xdata()) for line in figure.axes[0].lines]
    assert drawn == [*steps.values(), (1000,)]
    assert "of tuned (wise)" in figure.caption


def test_without_a_title_only_the_warning_of_made_up_data_stays(demo_wh):
    figure = demo_wh.plot("leaderboard", title=False, font_size=12)
    assert [text.get_text()[:14] for text in figure.texts] == ["Synthetic runs"]
    assert "95% intervals" in figure.caption
    assert figure.axes[0].get_yticklabels()[0].get_fontsize() == 12


def assert_legible(figure):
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
    bars = sorted((a[1], a[0], b[0]) for a, b in axes.collections[0].get_segments())
    assert list(axes.lines[0].get_xdata()) == table.column("rate")
    assert [bar[1:] for bar in bars] == [(row["ci_low"], row["ci_high"]) for row in table]
    assert (axes.get_yticklabels()[0].get_text(), axes.texts[0].get_text()) == ("car", "n=35")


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
    assert model_colours(NAMES).items() < model_colours([*NAMES, "newer"]).items()


def test_the_command_writes_each_format(demo_wh, tmp_path):
    shared = ("--db", demo_wh.path, "--suite", "FS-2")
    done = cli("plot", "failures", *shared)
    assert done.stdout == "failures.png\n"
    assert "Synthetic" in done.stderr
    cli("plot", "compare", "synthetic-eagle", "synthetic-heron", "-o", "new/a.SVG", *shared)
    cli(
        "plot",
        "success",
        "--by",
        "run",
        "--output",
        "a.pdf",
        "--width",
        "3.3in",
        "--no-title",
        *shared,
    )
    assert (tmp_path / "failures.png").read_bytes().startswith(b"\x89PNG")
    assert "Synthetic runs are" in (tmp_path / "new" / "a.SVG").read_text().replace(" -->", " ")
    assert b"/Type3" not in (tmp_path / "a.pdf").read_bytes()


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        ("pie", {}, "The kinds are: class, height"),
        ("class", {"out": "a.gif"}, "ends in .png, .svg or .pdf"),
        ("class", {"by": "height"}, "takes no by"),
        ("class", {"width": "wide"}, "such as 3.3in"),
        ("class", {"width": 0.5}, "from 2in"),
        ("class", {"font_size": 5}, "from 7 to"),
        ("leaderboard", {"width": 2, "font_size": 24}, "does not fit 2in"),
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
