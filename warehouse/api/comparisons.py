"""The calls that compare models, explain failures and plot both."""

from typing import TYPE_CHECKING, Unpack

from warehouse.api.handle import Handle, PathLike
from warehouse.output.table import Table
from warehouse.results.grouping import Keys
from warehouse.results.selection import Options, Selection

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from warehouse.results.compare_layout import Comparison


class Comparisons(Handle):
    def compare(
        self, a: str, b: str, by: Keys | None = None, **options: Unpack[Options]
    ) -> "Comparison":
        """A minus B, paired by scenario, per suite and environment or else per `by`.

        A side is a model, a run or a selector such as "model=GPT4o,benchmark_version=1.1".
        The table's `verdict` is one sentence on all its rows.
        """
        from warehouse.results.compare import compare

        with self._snapshot() as snapshot:
            return compare(snapshot, Selection.of(**options), a, b, by)

    def discordant(self, a: str, b: str, **options: Unpack[Options]) -> Table:
        """The scenarios that one side solved and the other did not."""
        from warehouse.results.compare import discordant

        with self._snapshot() as snapshot:
            return discordant(snapshot, Selection.of(**options), a, b)

    def leaderboard(self, *, everything: bool = False, **options: Unpack[Options]) -> Table:
        """Models by suite and environment. `everything` adds synthetic runs and ablations, apart.

        Its `render("published")` gives the JSON of FlySearch's public leaderboard.
        """
        from warehouse.results.leaderboard import leaderboard

        with self._snapshot() as snapshot:
            return leaderboard(snapshot, Selection.of(**options), everything)

    def pairwise(self, *, everything: bool = False, **options: Unpack[Options]) -> Table:
        """Every model against every other, per suite and environment."""
        from warehouse.results.pairwise import pairwise

        with self._snapshot() as snapshot:
            return pairwise(snapshot, Selection.of(**options), everything)

    def versions(self, *, everything: bool = False, **options: Unpack[Options]) -> Table:
        """Each model's change across benchmark versions and suites, and whether ranks hold."""
        from warehouse.results.versions import versions

        with self._snapshot() as snapshot:
            return versions(snapshot, Selection.of(**options), everything)

    def failures(self, by: Keys | None = None, **options: Unpack[Options]) -> Table:
        """How many episodes had each outcome, by default by model and suite."""
        from warehouse.results.failures import DEFAULT_KEYS, failures

        with self._snapshot() as snapshot:
            return failures(snapshot, Selection.of(**options), DEFAULT_KEYS if by is None else by)

    def plot(
        self,
        kind: str,
        out: PathLike | None = None,
        *,
        ax: "Axes | None" = None,
        by: Keys | None = None,
        a: str | None = None,
        b: str | None = None,
        everything: bool = False,
        **options: Unpack[Options],
    ) -> "Figure":
        """Draw on `ax`, or else on a new figure, and save the figure to `out` if given.

        The kinds are class, height, success, leaderboard, compare (of `a` and `b`), pairwise,
        versions, failures, budget and threshold. success, compare and failures take `by`.
        """
        from warehouse.plots.results.kinds import draw
        from warehouse.plots.style import image_format, save

        selection = Selection.of(**options)
        if out is not None:
            image_format(out)
        with self._snapshot() as snapshot:
            figure = draw(snapshot, selection, kind, ax=ax, by=by, a=a, b=b, everything=everything)
        if out is not None:
            save(figure, out)
        return figure
