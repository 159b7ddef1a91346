"""The calls about single episodes."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Unpack

from warehouse.api.handle import Handle, PathLike
from warehouse.results.selection import Criterion, Options, Selection

if TYPE_CHECKING:
    from pathlib import Path

    from matplotlib.figure import Figure


class Episodes(Handle):
    def show(
        self,
        episode: str,
        *,
        prompt: bool = False,
        criterion: Criterion = "official",
        threshold: float = 10.0,
    ) -> str:
        """The scenario, the verdict with its reason and the dialogue of "RUN/EPISODE", as text."""
        from warehouse.episodes.description import describe
        from warehouse.episodes.flights import find_flight

        selection = Selection(criterion=criterion, threshold=threshold)
        with self._snapshot() as snapshot:
            return describe(find_flight(snapshot, selection, episode), prompt=prompt)

    def plot_trajectory(
        self,
        *episodes: str,
        out: PathLike | None = None,
        overlay: str | Sequence[str] = (),
        view: str | None = None,
        criterion: Criterion = "official",
        threshold: float = 10.0,
    ) -> "Figure":
        """The paths of episodes of one scenario, seen in "3d", from "above" or "both" ways.

        `overlay` adds that scenario's flights by these models or runs, which may be globs.
        """
        from warehouse.episodes.flights import flights_of_scenario
        from warehouse.plots import style
        from warehouse.plots.flights import trajectory

        selection = Selection(criterion=criterion, threshold=threshold)
        others = [overlay] if isinstance(overlay, str) else overlay
        with self._snapshot() as snapshot:
            flights = flights_of_scenario(snapshot, selection, episodes, others)
            models = style.stored_models(snapshot)
        return _saved(trajectory.chart(flights, view, models=models), out)

    def plot_awareness(self, episode: str, *, out: PathLike | None = None) -> "Figure":
        """The ground that "RUN/EPISODE" saw, coloured by the best resolution reached."""
        from warehouse.episodes.flights import find_flight
        from warehouse.plots.flights import awareness

        with self._snapshot() as snapshot:
            flight = find_flight(snapshot, Selection(), episode)
        return _saved(awareness.chart(flight), out)

    def appendix(
        self,
        out: PathLike,
        *,
        outcome: str | Sequence[str] = (),
        limit: int | None = 10,
        pdf: bool = False,
        on_note: Callable[[str], object] = lambda text: None,
        **options: Unpack[Options],
    ) -> "Path":
        """Write episodes as TeX into a folder, and give the path of main.tex, or of main.pdf."""
        from warehouse.reports.appendix import write_appendix

        selection = Selection.of(**options)
        with self._snapshot() as snapshot:
            return write_appendix(
                snapshot, selection, out, outcomes=outcome, limit=limit, pdf=pdf, on_note=on_note
            )


def _saved(figure: "Figure", out: PathLike | None) -> "Figure":
    from warehouse.plots.style import save

    if out is not None:
        save(figure, out)
    return figure
