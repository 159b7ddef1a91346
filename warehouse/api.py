"""The library's entry point: the class `Warehouse`, with one method for each command.

Each method imports what it needs when it is called, so that a simple query starts quickly.
"""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TextIO, Unpack

from warehouse.errors import UsageError
from warehouse.ingest.options import IngestOptions, RelabelOptions
from warehouse.methods import also_on_class, with_checked_keywords
from warehouse.output.table import Table
from warehouse.reports.options import PaperOptions
from warehouse.store import DEFAULT_WAIT_S
from warehouse.store.sql import Parameters, identifier
from warehouse.trials.options import Criterion, Filters, MetricName, Options, Patterns

if TYPE_CHECKING:
    import datetime

    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from sqlalchemy.orm import Session

    from warehouse.ingest.summary import IngestSummary
    from warehouse.jobs.reporting import JobResult
    from warehouse.output.screen import Screen
    from warehouse.results.compare.wording import Comparison
    from warehouse.results.curve.wording import LearningCurve
    from warehouse.results.plan.pending import TaskPlan
    from warehouse.results.watching import Look
    from warehouse.sources.automata.payloads import AgentEvalResult
    from warehouse.store.snapshot import Snapshot
    from warehouse.trials.selection import Selection

PathLike = str | os.PathLike[str]
GroupBy = str | Sequence[str]


def _selection(**options: Unpack[Options]) -> "Selection":
    from warehouse.trials.selection import Selection

    return Selection.of(**options)


@with_checked_keywords
class Warehouse:
    """A handle on a warehouse file.

    It holds no lock between calls, and each call sees the latest data. A call that writes is
    published whole or not at all.
    """

    def __init__(self, path: PathLike | None = None, *, wait: float = DEFAULT_WAIT_S) -> None:
        """`path` defaults to `FLYSEARCH_WH_DB`, or else to `flysearch.duckdb`. `wait` is how many
        seconds to wait for another program that has the file open for writing."""
        given = path or os.environ.get("FLYSEARCH_WH_DB") or "flysearch.duckdb"
        self.path = os.path.abspath(os.path.expanduser(given))
        self.wait = wait
        self._chosen_path = self.path if path else None  # None lets a job file choose

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.path!r})"

    def _snapshot(self, out: PathLike | TextIO | None = None) -> "Snapshot":
        """Open a snapshot. `out` is where the caller will write, and must not be an input."""
        from warehouse.store.inputs import require_not_input
        from warehouse.store.snapshot import open_snapshot

        with ExitStack() as on_error:
            snapshot = on_error.enter_context(open_snapshot(self.path, self.wait))
            if isinstance(out, str | os.PathLike):
                require_not_input(snapshot.connection, out)
            on_error.pop_all()
        return snapshot

    @contextmanager
    def _snapshot_for_statistics(self) -> Iterator["Snapshot"]:
        """Open a snapshot, and load SciPy meanwhile. DuckDB is imported before SciPy starts."""
        from warehouse.store.snapshot import open_snapshot
        from warehouse.trials.libraries import importing_libraries

        with importing_libraries(), open_snapshot(self.path, self.wait) as snapshot:
            yield snapshot

    # Changing the warehouse

    def ingest(self, *paths: PathLike, **options: Unpack[IngestOptions]) -> "IngestSummary":
        """Read log roots, runs, episodes, archives, files of results and other warehouses.

        "-" is standard input. Nothing is deleted: a result that is replaced is archived.
        Creates the warehouse if need be. A file that cannot be read is named in the summary, and
        the rest is still stored.
        """
        return self._ingest([os.fspath(path) for path in paths], options, is_watching=False)

    def watch(
        self, *paths: PathLike, interval: float = 2.0, **options: Unpack[IngestOptions]
    ) -> Iterator["IngestSummary"]:
        """Ingest again and again, `interval` seconds apart. No lock is held between passes."""
        places = [os.fspath(path) for path in paths]
        if "-" in places:
            raise UsageError("Standard input cannot be watched.")
        yield self._ingest(places, options, is_watching=True)
        while True:
            time.sleep(interval)
            if present := [path for path in places if os.path.exists(path)]:
                yield self._ingest(present, options, is_watching=True)

    def follow(
        self,
        *paths: PathLike,
        against: str | None = None,
        margin: float | None = None,
        until_settled: bool = False,
        interval: float = 2.0,
        metric: MetricName | None = None,
        replicate: str | None = None,
        cluster: str | None = None,
        confidence: float = 0.95,
        **options: Unpack[IngestOptions],
    ) -> Iterator["Look"]:
        """`watch` the paths, and yield a look at their runs whenever there is news.

        A look's `table` has their live rates, or their progress `against` a side as for `compare`.
        With `until_settled` the looks end once one `is_settled`. Its `failure` then says where the
        runs are worse, and is None if they are nowhere.
        """
        from warehouse.results.watching import looks

        return looks(
            self.watch(*paths, interval=interval, **options),
            self.path,
            self._snapshot_for_statistics,
            _selection(metric=metric, replicate=replicate, cluster=cluster, confidence=confidence),
            against=against,
            margin=margin,
            until_settled=until_settled,
        )

    def _ingest(
        self, paths: list[str], options: IngestOptions, *, is_watching: bool
    ) -> "IngestSummary":
        from warehouse.ingest.start import ingest

        return ingest(
            self.path, self.wait, paths, options, allow_empty=is_watching, is_watching=is_watching
        )

    def label(
        self, *runs: str, archived: bool = False, **labels: Unpack[RelabelOptions]
    ) -> list[str]:
        """Label runs, chosen by name or glob, and return their names.

        A glob matches the runs that count, or with `archived` the archived ones.
        """
        from warehouse import manage

        return manage.label(self.path, self.wait, runs, labels, archived=archived)

    def remove(
        self,
        *runs: str,
        archived: bool = False,
        confirm: Callable[[list[str]], bool] = lambda names: True,
    ) -> Table:
        """Delete runs, chosen as for `label`, if `confirm(names)` is true. Their logs stay."""
        from warehouse import manage

        removed = manage.remove(self.path, self.wait, runs, confirm, archived=archived)
        return Table(("run", "removed"), list(removed))

    def store_eval_results(
        self, results: Iterable["AgentEvalResult"], *, run: str | None = None
    ) -> int:
        """Add each result to the run that its `run_id` names, or else to `run`. Count them."""
        from warehouse.ingest.from_python import store_results

        return store_results(self.path, self.wait, results, run)

    # SQL

    def query(self, sql: str, parameters: Parameters = None, **frames: object) -> Table:
        """Run read-only SQL. `parameters` fill `?`, `$1` or `$name`.

        Each further keyword is a DataFrame, which the query can use as a table of that name:
        `wh.query("from trials join costs using (model)", costs=frame)`.
        """
        from warehouse.results.contents.adhoc import run_query

        with self._snapshot() as snapshot:
            return run_query(snapshot, sql, parameters, frames)

    def query_to_file(self, sql: str, file: PathLike | TextIO, format: str | None = None) -> None:
        """Stream a query's rows to an open file, or to a path, whose ending gives the format."""
        from warehouse.results.contents.adhoc import write_query

        with self._snapshot(file) as snapshot:
            write_query(snapshot, sql, file, format)

    def table(self, name: str) -> Table:
        """Return all rows of a table or view."""
        return self.query(f"from {identifier(name)}")

    def session(self) -> "AbstractContextManager[Session]":
        """Open a read-only SQLAlchemy session for a `with` block. See `warehouse.models`.

        It sees the data as they are when the block starts, and never blocks an ingest.
        """
        from warehouse.store.orm import read_only_session

        return read_only_session(self.path, self.wait)

    # Results

    def success(
        self,
        by: GroupBy | None = None,
        *,
        pivot: str | None = None,
        pass_at: int | None = None,
        pass_all: int | None = None,
        live: bool = False,
        **options: Unpack[Options],
    ) -> Table:
        """Return success rates with intervals, by default by run, suite and environment.

        `pivot` puts a key's values in columns. With `pass_at` or `pass_all`, the rate is pass@k or
        pass^k for that k. `live=True` gives intervals that hold however often they are asked.
        """
        from warehouse.results.rates.success import DEFAULT_KEYS, success

        selection, keys = _selection(**options), DEFAULT_KEYS if by is None else by
        with self._snapshot_for_statistics() as snapshot:
            return success(
                snapshot,
                selection,
                keys,
                pivot=pivot,
                pass_at=pass_at,
                pass_all=pass_all,
                live=live,
            )

    def runs(self, *, archived: bool = False) -> Table:
        """List the runs with their labels. `archived=True` lists the archived runs instead."""
        from warehouse.results.contents.inventory import runs

        with self._snapshot() as snapshot:
            return runs(snapshot, archived=archived)

    def schema(self, name: str | None = None) -> Table:
        """List the tables, views and macros, or the one named, with their columns and comments."""
        from warehouse.results.contents.schema import schema

        with self._snapshot() as snapshot:
            return schema(snapshot, name)

    def starting_views(self) -> Table:
        """List the dozen views that most queries start from, with a line about each."""
        from warehouse.results.contents.schema import starting_views

        with self._snapshot() as snapshot:
            return starting_views(snapshot)

    def check(self) -> Table:
        """List what could make a number wrong. All is well if no row has `is_finding`."""
        from warehouse.results.contents.health import check

        with self._snapshot() as snapshot:
            return check(snapshot)

    def evals(self, by: GroupBy = "run", **options: Unpack[Options]) -> Table:
        """Return the match rates of agent evaluations, by run, model or action_type."""
        from warehouse.results.rates.evaluations import evals

        with self._snapshot_for_statistics() as snapshot:
            return evals(snapshot, _selection(**options), by)

    def eval_actions(self, status: str, limit: int = 10, **options: Unpack[Options]) -> Table:
        """List the actions that were most often "missed", "extra" or "matched"."""
        from warehouse.results.rates.evaluations import frequent_actions

        with self._snapshot() as snapshot:
            return frequent_actions(snapshot, _selection(**options), status, limit)

    def eval_results(
        self, *, session_id: str | None = None, run: str | None = None
    ) -> list["AgentEvalResult"]:
        """Return stored evaluation results as objects, in the order in which they were stored."""
        from warehouse.results.rates.evaluations import read_results

        with self._snapshot() as snapshot:
            return read_results(snapshot, session_id, run)

    def compare(
        self,
        a: str,
        b: str,
        by: GroupBy | None = None,
        *,
        margin: float | None = None,
        live: bool = False,
        **options: Unpack[Options],
    ) -> "Comparison":
        """Test the difference A minus B on shared tasks, for each suite and environment or `by`.

        A side is a model, a run or a selector such as "model=GPT4o,benchmark_version=1.1".
        The table's `verdict` sums up all its rows in one sentence. `margin` tests whether A is no
        worse than B, and `gate_failure` says why A does not pass as a candidate, if it does not.
        `live=True` gives intervals and verdicts that hold however often they are asked.
        """
        if live:
            from warehouse.results.live.comparison import compare_live as compare
        else:
            from warehouse.results.compare.differences import compare

        with self._snapshot_for_statistics() as snapshot:
            return compare(snapshot, _selection(**options), a, b, by, margin=margin)

    def curve(
        self,
        x: str,
        *,
        baseline: str | None = None,
        **options: Unpack[Options],
    ) -> "LearningCurve":
        """Return the rate or mean score at each value of a key such as "tag.step", in order.

        The options choose the checkpoints, and `baseline` is a side as for `compare`. The table's
        `verdict` says in one sentence what the best step is worth.
        """
        from warehouse.results.curve.steps import curve

        with self._snapshot_for_statistics() as snapshot:
            return curve(snapshot, _selection(**options), x, baseline)

    def plan(
        self,
        side: str,
        *,
        like: str | None = None,
        out: PathLike | None = None,
        detect: float | None = None,
        **options: Unpack[Options],
    ) -> "TaskPlan":
        """Count the tasks of the baseline `like`, or else of the templates, that a side has yet to
        finish. The table's `tasks` lists them.

        With `out` they are written to that folder, and `commands` says how to run and ingest them.
        `detect` adds what would give an 80% chance of showing a difference such as 0.05.
        """
        from warehouse.reports.plan_files import write_plan
        from warehouse.results.plan.pending import pending_tasks

        selection = _selection(**options)
        with self._snapshot(out) as snapshot:
            pending = pending_tasks(snapshot, selection, side, like, detect)
            return pending.plan if out is None else write_plan(snapshot, pending, out)

    def costs(self, *, everything: bool = False, **options: Unpack[Options]) -> Table:
        """Return each entry's total, mean and amount per success in each suite and environment.

        `metric` names the amount. By default it is cost, or else the best one that is logged.
        """
        from warehouse.results.costs.table import costs

        with self._snapshot_for_statistics() as snapshot:
            return costs(snapshot, _selection(**options), everything)

    def discordant(self, a: str, b: str, **options: Unpack[Options]) -> Table:
        """List the tasks that one side solved and the other did not."""
        from warehouse.results.compare.discordant import discordant

        with self._snapshot_for_statistics() as snapshot:
            return discordant(snapshot, _selection(**options), a, b)

    def leaderboard(
        self,
        *,
        everything: bool = False,
        by: str | None = None,
        uncertainty: str = "interval",
        published: bool = False,
        **options: Unpack[Options],
    ) -> Table:
        """Rank the models in each suite and environment, or with `by="suite"` in each total.

        `uncertainty` is "interval", "sem" or "none", and changes only the formats for people.
        `everything` adds synthetic runs and ablations, in sections of their own.
        The table's `render("published")` gives the JSON of FlySearch's public leaderboard, and
        `published=True` adds a warning to the notes for each gap that `submit` would refuse.
        """
        from warehouse.results.leaderboard.table import leaderboard

        with self._snapshot_for_statistics() as snapshot:
            return leaderboard(
                snapshot, _selection(**options), everything, by, uncertainty, published
            )

    def pairwise(
        self, *, everything: bool = False, by: str | None = None, **options: Unpack[Options]
    ) -> Table:
        """Compare every model with every other, in each suite and environment, or `by` suite."""
        from warehouse.results.leaderboard.pairwise import pairwise

        with self._snapshot_for_statistics() as snapshot:
            return pairwise(snapshot, _selection(**options), everything, by)

    def versions(
        self, *, everything: bool = False, scenarios: bool = False, **options: Unpack[Options]
    ) -> Table:
        """Show how each model, and the ranking, changes across benchmark versions and suites.

        `scenarios=True` instead says which scenarios each version kept, changed, added and removed.
        """
        from warehouse.results.versions.changes import versions
        from warehouse.results.versions.scenarios import version_scenarios

        answer = version_scenarios if scenarios else versions
        with self._snapshot_for_statistics() as snapshot:
            return answer(snapshot, _selection(**options), everything)

    def failures(self, by: GroupBy | None = None, **options: Unpack[Options]) -> Table:
        """Count the episodes with each outcome, by default by entry and suite.

        With a key such as "note.cause", give each cause's share of the labelled failures.
        """
        from warehouse.results.explain.causes import failure_causes, note_keys
        from warehouse.results.explain.failures import failures

        with self._snapshot() as snapshot:
            if by and note_keys(by):
                return failure_causes(snapshot, _selection(**options), by)
            return failures(snapshot, _selection(**options), by)

    def tasks(
        self,
        *,
        solved_by: str | None = None,
        moved: bool = False,
        pool_versions: bool = False,
        everything: bool = False,
        sort: GroupBy = (),
        limit: int | None = None,
        **options: Unpack[Options],
    ) -> Table:
        """List the tasks with their rates, hardest first. A `sort` key such as "-rate" descends.

        `solved_by` is "none", "some" or "all" of the entries. `moved=True` instead lists each
        task's change from one benchmark version to the next.
        """
        from warehouse.results.tasks.moves import moved_tasks
        from warehouse.results.tasks.rates import tasks

        if moved and (solved_by or pool_versions):
            raise UsageError("--moved takes neither --solved-by nor --pool-versions.")
        selection = _selection(**options)
        with self._snapshot_for_statistics() as snapshot:
            if moved:
                return moved_tasks(snapshot, selection, everything, sort, limit)
            return tasks(
                snapshot,
                selection,
                everything,
                sort,
                limit,
                solved_by=solved_by,
                pool_versions=pool_versions,
            )

    def behaviour(self, by: GroupBy | None = None, **options: Unpack[Options]) -> Table:
        """Summarise how flights were flown, by default by entry and suite, with successes and
        failures apart."""
        from warehouse.results.explain.behaviour import behaviour

        with self._snapshot_for_statistics() as snapshot:
            return behaviour(snapshot, _selection(**options), by)

    def factors(self, terms: GroupBy | None = None, **options: Unpack[Options]) -> Table:
        """Return the odds ratios of a logistic regression of success on `terms`, which are keys.

        The default terms are model, environment, class, height and start_offset_m.
        """
        from warehouse.results.explain.factors import factors

        with self._snapshot_for_statistics() as snapshot:
            return factors(snapshot, _selection(**options), terms)

    def plot(
        self,
        kind: str,
        out: PathLike | None = None,
        *,
        ax: "Axes | None" = None,
        by: GroupBy | None = None,
        a: str | None = None,
        b: str | None = None,
        terms: GroupBy | None = None,
        everything: bool = False,
        x: str | None = None,
        baseline: str | None = None,
        width: str | float | None = None,
        font_size: float | None = None,
        title: bool = True,
        **options: Unpack[Options],
    ) -> "Figure":
        """Draw on `ax`, or else on a new figure, and save the figure to `out` if given.

        The kinds are class, height, success, leaderboard, compare (of `a` and `b`), pairwise,
        versions, pareto, failures, budget and threshold. success, compare and failures take `by`.
        The kinds funnel and descent take `by` too, and factors takes `terms`.
        The kind curve takes `x` and `baseline`, as the method `curve` does.
        `width` is in inches, or text such as "8.4cm". `title=False` omits title and caption.
        """
        from warehouse.plots.kinds import draw
        from warehouse.plots.page import Page
        from warehouse.plots.style import image_format, save

        selection = _selection(**options)
        page = Page.of(width, font_size, title)
        if out is not None:
            image_format(out)
        with self._snapshot(out) as snapshot:
            figure = draw(
                snapshot,
                selection,
                kind,
                ax,
                page,
                by=by,
                a=a,
                b=b,
                terms=terms,
                everything=everything,
                x=x,
                baseline=baseline,
            )
        if out is not None:
            save(figure, out)
        return figure

    # Single episodes

    def episodes(
        self,
        *,
        outcome: str | Sequence[str] = (),
        sort: GroupBy = (),
        limit: int | None = None,
        sample: int | None = None,
        seed: int = 0,
        **options: Unpack[Options],
    ) -> Table:
        """List the selected trials with their notes. A `sort` key such as "-path_m" descends."""
        from warehouse.episodes.listing import list_episodes

        selection = _selection(**options)
        with self._snapshot() as snapshot:
            return list_episodes(snapshot, selection, outcome, sort, limit, sample, seed)

    def annotate(
        self,
        episode: str | None = None,
        notes: Mapping[str, object] | None = None,
        *,
        file: PathLike | None = None,
        revert: bool = False,
    ) -> Table:
        """Put notes on "RUN/EPISODE", or store those of a CSV file, and count the changes.

        A key that is given None or an empty text is removed, but a blank cell changes nothing.
        A cell with a text that was replaced or removed is stored only with `revert`.
        """
        from warehouse.episodes.annotating import annotate, annotate_from

        if episode is not None and file is None:
            return annotate(self.path, self.wait, episode, notes or {})
        if file is not None and episode is None and not notes:
            return annotate_from(self.path, self.wait, os.path.expanduser(file), revert=revert)
        raise UsageError("Give either RUN/EPISODE with notes as KEY=VALUE, or --from FILE.")

    def show(
        self,
        episode: str,
        *others: str,
        task: bool = False,
        prompt: bool = False,
        criterion: Criterion = "official",
        threshold: float = 10.0,
        screen: "Screen | None" = None,
    ) -> str:
        """Describe each trial called "RUN/EPISODE", with its verdict, as text.

        Given a task's name, list every trial of that task. With `task=True`, all names are tasks.
        """
        from warehouse.episodes.show import show

        selection = _selection(criterion=criterion, threshold=threshold)
        names = [str(name) for name in (episode, *others)]
        with self._snapshot() as snapshot:
            return show(snapshot, selection, names, screen, are_tasks=task, prompt=prompt)

    def plot_trajectory(
        self,
        *episodes: str,
        out: PathLike | None = None,
        overlay: str | Sequence[str] = (),
        view: str | None = None,
        criterion: Criterion = "official",
        threshold: float = 10.0,
        width: str | float | None = None,
        font_size: float | None = None,
        title: bool = True,
    ) -> "Figure":
        """Draw the paths of episodes of one scenario, seen in "3d", from "above" or "both" ways.

        `overlay` adds that scenario's flights by these models or runs, which may be globs.
        """
        from warehouse.episodes.flights import flights_of_scenario
        from warehouse.plots import style
        from warehouse.plots.flights import trajectory
        from warehouse.plots.page import Page

        selection = _selection(criterion=criterion, threshold=threshold)
        others = [overlay] if isinstance(overlay, str) else overlay
        with self._snapshot(out) as snapshot:
            flights = flights_of_scenario(snapshot, selection, episodes, others)
            models = style.stored_models(snapshot)
        page = Page.of(width, font_size, title)
        return _saved(trajectory.chart(flights, view, models=models, page=page), out)

    def plot_awareness(
        self,
        episode: str,
        *,
        out: PathLike | None = None,
        width: str | float | None = None,
        font_size: float | None = None,
        title: bool = True,
    ) -> "Figure":
        """Draw the ground that "RUN/EPISODE" saw, coloured by the best resolution reached."""
        from warehouse.episodes.flights import find_flight
        from warehouse.plots.flights import awareness
        from warehouse.plots.page import Page

        with self._snapshot(out) as snapshot:
            flight = find_flight(snapshot, _selection(), episode)
        return _saved(awareness.chart(flight, Page.of(width, font_size, title)), out)

    def appendix(
        self,
        out: PathLike,
        *,
        outcome: str | Sequence[str] = (),
        limit: int | None = 10,
        pdf: bool = False,
        on_note: Callable[[str], object] = lambda text: None,
        **options: Unpack[Options],
    ) -> Path:
        """Write episodes as TeX into a folder, and return the path of main.tex, or of main.pdf."""
        from warehouse.reports.appendix import write_appendix

        selection = _selection(**options)
        with self._snapshot(out) as snapshot:
            return write_appendix(
                snapshot, selection, out, outcomes=outcome, limit=limit, pdf=pdf, on_note=on_note
            )

    # Files to share

    def report(
        self,
        out: PathLike,
        *,
        episodes: bool = True,
        images: bool = True,
        on_note: Callable[[str], object] = lambda text: None,
        **options: Unpack[Options],
    ) -> Path:
        """Write a static site into the folder `out`, and return the path of its index.html.

        `episodes=False` leaves out the episode browser, and `images=False` its frames. Files in
        `out` that no earlier report wrote are left alone. `on_note` is told of frames that the
        logs no longer have.
        """
        from warehouse.reports.site import write_site

        selection = _selection(**options)
        with self._snapshot(out) as snapshot:
            return write_site(
                snapshot, selection, out, episodes=episodes, images=images, on_note=on_note
            )

    def paper(
        self,
        out: PathLike,
        *,
        on_note: Callable[[str], object] = lambda text: None,
        **options: Unpack[PaperOptions],
    ) -> Path:
        """Write a results section and its appendix, and return the path of main.tex or main.pdf.

        `layout` is "one-column" or "two-column", and `parts` are names such as "main,class".
        `uncertainty`, `by` and `everything` are as for `leaderboard`. Each pair in `compare` gets
        a paragraph, and `curve` is the key of a learning curve, such as "tag.step". `pdf`
        compiles the two documents.
        """
        from warehouse.reports.paper import write_paper
        from warehouse.reports.paper.request import PaperRequest

        request = PaperRequest.of_options(options)
        with self._snapshot(out) as snapshot:
            return write_paper(snapshot, request, out, on_note=on_note)

    def check_paper(
        self,
        out: PathLike,
        *,
        used_in: PathLike | Sequence[PathLike] = (),
        **options: Unpack[PaperOptions],
    ) -> Table:
        """List the numbers and files that have changed since `paper` wrote this folder, if any.

        `used_in` names your TeX files, and limits the numbers to those that they quote. The options
        come from the folder's manifest. Any of those of `paper` that are given must be the same.
        """
        from warehouse.reports.paper.checking import check_paper
        from warehouse.reports.paper.request import PaperRequest

        given = PaperRequest.of_options(options)
        texts = (
            used_in if isinstance(used_in, Sequence) and not isinstance(used_in, str) else [used_in]
        )
        paths = [Path(text).expanduser() for text in texts]
        with self._snapshot() as snapshot:
            return check_paper(snapshot, Path(out).expanduser(), given, paths)

    def submit(
        self,
        model: str,
        out: PathLike,
        *,
        name: str,
        oss: bool,
        site: str | None = None,
        date: "str | datetime.date | None" = None,
        logs: str | None = None,
        reproduce: PathLike | None = None,
        force: bool = False,
        on_note: Callable[[str], object] = lambda text: None,
        run: Patterns = (),
        agent: Patterns = (),
        suite: Patterns = (),
        environment: Patterns = (),
        benchmark_version: Patterns = (),
    ) -> Path:
        """Write a submission for FlySearch's leaderboard, and return the path of its text.

        `date` is the day of the experiment, `logs` a link to the zip, and `reproduce` a file that
        says how to get the results again. The text has a TODO for each of those that is not given.
        Gaps in the model's runs are an error, unless `force` is set. Nothing is sent anywhere.
        """
        from warehouse.reports.submission import Submitter, read_instructions, write_submission

        selection = _selection(
            run=run,
            agent=agent,
            suite=suite,
            environment=environment,
            benchmark_version=benchmark_version,
        )
        submitter = Submitter(name, oss, site, date, logs, read_instructions(reproduce))
        with self._snapshot(out) as snapshot:
            return write_submission(
                snapshot, selection, model, out, submitter, force=force, on_note=on_note
            )

    def export(
        self,
        out: PathLike,
        *names: str,
        format: str = "parquet",
        force: bool = False,
        **filters: Unpack[Filters],
    ) -> Table:
        """Write the tables and views named, or all, with a manifest. Return one row per file.

        Without filters the files are exact and private, and all of them as Parquet are a backup.
        With filters they hold only the chosen trials, and no credential or absolute path.
        `format` is parquet, csv, jsonl or jsonl-safe. Other files in `out` are left alone, and
        only `force` lets a backup there be replaced by something that holds less.
        """
        from warehouse.reports.backup import export_warehouse

        with self._snapshot(out) as snapshot:
            return export_warehouse(snapshot, out, format, names, filters, self.wait, force=force)

    # Scheduled jobs. A job file names its warehouse, so these can also be called on the class.

    @also_on_class
    def init_job(self, config: PathLike = "job.toml") -> Path:
        """Write a commented job file for this warehouse. An existing file is never overwritten."""
        from warehouse.jobs.config import write_template

        return write_template(config, self._chosen_path)

    @also_on_class
    def run_job(
        self,
        config: PathLike,
        *,
        accept: bool = False,
        on_note: Callable[[str], object] = lambda text: None,
    ) -> "JobResult":
        """Ingest the job's logs, and write a report if anything is new.

        If this handle was given a path, the job runs on it, and a job file that names another
        warehouse is refused. A failed gate or command raises nothing: see the result's
        `failed_gates` and `failed_commands`. With `accept`, the newest nights become the level
        that later ones are compared with.
        """
        from warehouse.jobs.messages import with_messages
        from warehouse.jobs.running import run_job

        path = self._chosen_path
        return with_messages(config, lambda: run_job(config, path, on_note, accept=accept), on_note)

    @also_on_class
    def schedule_job(
        self, config: PathLike, cron: str = "0 6 * * *", *, systemd: bool = False
    ) -> str:
        """Return a crontab line, or a systemd service and timer, for the job. Installs nothing."""
        from warehouse.jobs.schedule import schedule

        return schedule(config, self._chosen_path, cron, systemd=systemd)


def _saved(figure: "Figure", out: PathLike | None) -> "Figure":
    from warehouse.plots.style import save

    if out is not None:
        save(figure, out)
    return figure
