"""The overview's section on learning curves, for runs that are tagged with a training step."""

from collections import defaultdict
from dataclasses import replace

from warehouse.output.columns import key_columns
from warehouse.output.notes import listed, of_kind, without_kind
from warehouse.output.rounding import Quantity
from warehouse.output.table import Table
from warehouse.plots.results.chart import ChartPart
from warehouse.plots.results.curve_chart import ALL_CHECKPOINTS, curve_chart
from warehouse.reports.site.blocks import Section
from warehouse.reports.site.figures import Figures
from warehouse.results.curve.steps import curve
from warehouse.results.curve.wording import LearningCurve
from warehouse.trials.entries import Cell
from warehouse.trials.outcomes import IS_SCORED

STEP_TAGS = ("step", "checkpoint", "epoch", "iteration")  # the first that has two values is used
_MOST_CURVES = 6

Curves = list[tuple[str, ChartPart, LearningCurve]]  # each with its model and its suite's panel


def learning_section(figures: Figures) -> Section | None:
    """Draw a curve for each entry of the models that have several steps.

    If no model has, each checkpoint is a model of its own, and all of them make one curve.
    """
    standings = figures.board.standings
    trials = standings.trials
    tagged = trials.snapshot.table(
        f"select distinct key, value, model, suite from {trials.copied} join all_run_tags "
        f"using (run_id) where {IS_SCORED} and value != '' and key in {STEP_TAGS}"
    )
    values = defaultdict(set)
    for row in tagged:
        values[row["key"]].add(row["value"])
    if not (tag := next((tag for tag in STEP_TAGS if len(values[tag]) > 1), None)):
        return None
    steps_of_model, models_of_suite = defaultdict(set), defaultdict(set)
    for row in (row for row in tagged if row["key"] == tag):
        steps_of_model[row["model"]].add(row["value"])
        models_of_suite[row["suite"]].add(row["model"])
    in_order = dict.fromkeys(entry.model for entry in standings.entries)
    trained = [model for model in in_order if len(steps_of_model[model]) > 1]

    x, curves = f"tag.{tag}", Curves()
    for suite, total in zip(standings.suites, standings.totals, strict=True):
        selection = replace(trials.selection, suite=(suite,), source=trials.sources)
        shown = filter(models_of_suite[suite].__contains__, trained[:_MOST_CURVES])
        selections = {model: replace(selection, model=(model,)) for model in shown}
        if not trained and models_of_suite[suite]:
            selections = {ALL_CHECKPOINTS: selection}
        for name, its in selections.items():
            table = curve(trials.snapshot, its, x, totals=[total])
            is_total = total.keys() == set(table.cells)
            places = listed(standings.labels.name(*cell) for cell in table.cells)
            label = str(Cell(suite, None)) if is_total else places
            curves.append((name, ChartPart(label, {"cells": table.cells}, suite=suite), table))
    sentences = [
        f"{name}, {panel.label}: {its.verdict.replace(x, tag)}" for name, panel, its in curves
    ]
    if any(of_kind(table.notes, "replicates") for *_, table in curves):
        sentences.append("Intervals allow for the spread between seeds or runs.")
    if len(trained) > _MOST_CURVES:
        sentences.append(f"These are the {_MOST_CURVES} leading models of {len(trained):,}.")
    chart = curve_chart(figures.request, [(panel, table) for _, panel, table in curves])
    headings = (tag.capitalize(), chart.axis.quantity.title)
    blocks = (
        figures.chart_block("curve", chart),
        figures.numbers_block("curve", chart, _together(curves, chart.axis.quantity), headings),
    )
    return Section("curve", "Learning curves", "\n".join(sentences), blocks)


def _together(curves: Curves, quantity: Quantity) -> Table:
    """Join the curves into one table, with the name and the suite of each."""
    first = curves[0][2]
    rows = [(name, panel.suite, *row) for name, panel, its in curves for row in its.rows]
    notes = (
        note
        for *_, table in curves
        for note in without_kind(table.notes, "no_step", "pooled_cells")
    )
    shown = {"n", "rate", "ci_low", "ci_high", first.columns[0]}
    shown |= {"entry" for *_, table in curves if table.has_entries}
    columns = [
        replace(its, visibility="default" if its.name in shown else "for_programs")
        for its in first.declared
    ]
    keys = key_columns(["curve", "suite"])
    basis = first.basis and first.basis._replace(quantity=quantity)
    return Table.of([*keys, *columns], rows, dict.fromkeys(notes), basis=basis)
