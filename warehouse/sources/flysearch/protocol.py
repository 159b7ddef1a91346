"""What the benchmark says and allows: its messages, endings and suites."""

from typing import NamedTuple

COLLISION = "Emergency stop;"
ALTITUDE = "Your current altitude is"
EXAMPLE = "The object you're looking for is similar to this"
DESCRIPTION = "Our specialised agent described the image as follows"
OUTLINE = "Object is outlined in red"  # in the description that the cheating agent is given
CORRECTIONS = {
    "too_high": "This command would cause you to fly too high",
    "out_of_bounds": "This command would cause you to fly out of the search area",
    "reckless": "This command would endanger the drone",
}
VERSION_1_1 = "You must return only one action per response"

FOUND = "found claimed"
OUT_OF_GLIMPSES = "glimpses ran out"
OUT_OF_CORRECTIONS = "validation forgiveness ran out"
PARSING_ERROR = "parsing error"
AGENT_ERROR = "unknown error during agent action sampling"
ENVIRONMENT_ERROR = "environment error"
_ERRORS = (PARSING_ERROR, AGENT_ERROR, ENVIRONMENT_ERROR)
# What termination.txt can hold, with today's spelling of it.
TERMINATIONS = {
    **{text.encode(): text for text in (FOUND, OUT_OF_GLIMPSES, OUT_OF_CORRECTIONS, *_ERRORS)},
    b"found": FOUND,
    b"error during agent action sampling": AGENT_ERROR,
}


class Suite(NamedTuple):
    name: str
    glimpses: int
    start_altitude_m: tuple[int, int]
    ceiling_m: int

    @property
    def ceiling_phrase(self) -> str:
        return f"cannot exceed {self.ceiling_m} meters"

    @property
    def moves_phrase(self) -> str:
        return f" {self.glimpses - 1} moves"


FS_1 = Suite("FS-1", 10, (30, 100), 120)
FS_ANOMALY_1 = FS_1._replace(name="FS-Anomaly-1")
FS_2 = Suite("FS-2", 20, (100, 125), 300)
SUITES = {suite.name: suite for suite in (FS_1, FS_ANOMALY_1, FS_2)}
UNKNOWN = "unknown"
