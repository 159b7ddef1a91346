"""The verdict on one episode, from the same SQL macros as the warehouse's."""

import math

from warehouse.analysis.run import Run
from warehouse.episodes.scoring import macro


class RunAnalyser:
    def __init__(self, run: Run) -> None:
        self.run = run

    def success_criterion_satisfied(
        self, threshold: float = 10, check_claimed: bool = True
    ) -> bool:
        """Whether the episode is a success. With `check_claimed=False`, no claim is needed."""
        return (
            (not check_claimed or self.claimed())
            and self.drone_within_altitude_threshold(threshold)
            and self.object_visible()
        )

    def object_visible(self) -> bool:
        """Whether the target is in view at the last glimpse."""
        return bool(macro("is_in_view", *map(float, self.run.end_position)))

    def drone_within_altitude_threshold(self, threshold: float = 10) -> bool:
        """Whether the last glimpse is at most `threshold` metres above the target's top."""
        top = macro("object_top_m", self.run.object_type, float(self.run.object_bbox[5]))
        altitude = float(self.run.end_position[2])
        return bool(macro("is_low_enough", altitude, float(top), threshold=float(threshold)))

    def claimed(self) -> bool:
        return self.run.model_claimed

    def get_euclidean_distance(self) -> float:
        """Return the distance from the last glimpse to the target, in metres."""
        return math.hypot(*self.run.end_position)
