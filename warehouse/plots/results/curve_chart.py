"""The chart of success along training: a line for each entry, its replicates and the baseline."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from warehouse.plots.results.chart import Chart, ChartAxis, ChartMark, ChartPart, Look
from warehouse.plots.results.request import Request, Row
from warehouse.plots.style import model_colours
from warehouse.results.curve.wording import LearningCurve
from warehouse.trials.entries import BoardEntry, entry_names
from warehouse.trials.keys import sorted_groups

ALL_CHECKPOINTS = "All checkpoints"


def curve_chart(request: Request, curves: Sequence[tuple[ChartPart, LearningCurve]]) -> Chart:
    """Chart some curves over the same key, each in its panel."""
    first = curves[0][1]
    x = first.columns[0]
    quantity = first.quantity.with_suites({panel.suite: its.quantity for panel, its in curves})
    points = [
        (panel, table.entries[row["entry"]], row)
        for panel, table in curves
        for row in table
        if row["n"]
    ]
    rows = [row for *_, row in points]
    axis, caption = ChartAxis.of(quantity), f"The band gives {request.intervals}."
    if compared := [row for row in rows if row["baseline_rate"] is not None]:
        fullest = max(compared, key=lambda row: row["n_compared"])
        label = f"Baseline: {request.baseline}"
        axis = axis._replace(reference=fullest["baseline_rate"], reference_label=label)
    if any((row["replicates"] or 0) > 1 for row in rows):
        name = (request.selection.replicate or "replicate").removeprefix("tag.")
        caption += f" A faint line is one {name}."
    caption += f" {first.verdict}" * (len(curves) == 1 and bool(first.verdict))
    notes = list(dict.fromkeys(note for _, table in curves for note in table.notes))
    name = x.removeprefix("tag.")
    chart = request.chart("lines", f"{quantity.title} by {name}", axis, caption, notes)

    steps = [step for (step,) in sorted_groups({(row[x],) for row in rows}, [x])]
    numbers = _numbers(steps)
    chart.across = ChartAxis(name, kind="level" if numbers else "names")
    categories = {
        step: ChartPart(str(step), {x: step}, x=place)
        for step, place in zip(steps, numbers or range(len(steps)), strict=True)
    }
    series = _series(request, [(entry, row[x]) for _, entry, row in points])
    for panel, entry, row in points:
        chart.add(panel, series[entry], _mark(row), categories[row[x]])
    return chart


def _series(
    request: Request, points: Sequence[tuple[BoardEntry, object]]
) -> dict[BoardEntry, ChartPart]:
    """Return each entry's line. If no model has several steps, each checkpoint is a model of its
    own, and those that agree in all else make one line."""
    steps = defaultdict(set)
    for entry, step in points:
        steps[entry.model].add(step)
    are_own_models = max(map(len, steps.values())) == 1 and len({step for _, step in points}) > 1
    lines = {
        entry: entry._replace(model=ALL_CHECKPOINTS) if are_own_models else entry
        for entry, _ in points
    }
    series = request.series_of(entry_names(set(lines.values())))
    if any(its.look.variant for its in series.values()):  # lines cross, so dashes are not enough
        colours = model_colours(its.label for its in series.values())
        series = {line: replace(its, look=Look(colours[its.label])) for line, its in series.items()}
    members = defaultdict(list)
    for entry, line in lines.items():
        members[line].append(entry)
    parts = {
        line: replace(series[line], subject={"checkpoints": members[line]}) for line in members
    }
    return {entry: parts[line] for entry, line in lines.items()}


def _mark(row: Row) -> ChartMark:
    replicates = row["replicate_rates"] if (row["replicates"] or 0) > 1 else None
    figures = (row[name] for name in ("rate", "ci_low", "ci_high", "n", "successes"))
    return ChartMark(*figures)._replace(
        role="best" if row["is_best"] else "partial" if row["is_partial"] else "",
        replicates=replicates,
    )


def _numbers(steps: Sequence[str]) -> list[float] | None:
    """Return the steps as numbers, or None if some step is a name."""
    try:
        numbers = [float(step) for step in steps]
    except (TypeError, ValueError):
        return None
    return numbers if all(map(math.isfinite, numbers)) else None
