"""The charts of one episode, on the caller's axes."""

from typing import TYPE_CHECKING

from warehouse.analysis.run import Run

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class RunVisualiser:
    def __init__(self, run: Run) -> None:
        self.run = run

    def plot(self, ax: "Axes") -> None:
        """Draw the path, in 3D if the axes have `projection="3d"` and otherwise from above."""
        from warehouse.plots.flights import trajectory

        trajectory.draw(ax, self.run._flight)

    def plot_situation_awareness_chart(self, ax: "Axes") -> None:
        """Draw the ground seen at each glimpse, coloured by the best resolution reached there."""
        from warehouse.plots.flights import awareness

        awareness.draw(ax, self.run._flight)
