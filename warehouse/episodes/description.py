"""Describing a flight in words: its facts, its verdict with the reason, and its dialogue."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from warehouse.output.escape import one_line, terminal
from warehouse.output.screen import Screen
from warehouse.trials.selection import Selection

if TYPE_CHECKING:
    from warehouse.episodes.flights import Flight, Position, Turn
    from warehouse.sources.flysearch.records import MessageRecord

_ENDINGS = {
    "unfinished": "the flight is unfinished",
    "out_of_glimpses": "the glimpses ran out",
    "out_of_corrections": "too many moves were rejected",
    "unparsable_reply": "a reply could not be parsed",
    "error": "an error ended the flight",
    "unknown": "the log does not say why the flight ended",
}
_ENDING_DETAILS = {
    "no_reply": "no reply was logged to the last message, which usually means that the model's "
    "service failed or its context was full",
    "decimals": "the last move has decimals, which that release of the benchmark could not parse",
}


def verdict_reason(row: Mapping[str, Any], selection: Selection) -> str:
    """Explain in one sentence why a row of `episode_outcomes` is a success or a failure."""
    height = row["end_z_m"] - row["object_top_m"]
    limit = f"the limit is {selection.threshold:g} m"
    level = f"{abs(height):g} m {'above' if height >= 0 else 'below'} its top ({limit})"
    if row["is_in_view"]:
        how = "" if row["is_low_enough"] else "but too high, "
        place = f"with the target in view{', ' if row['is_low_enough'] else ' '}{how}{level}"
    else:
        aside = max(abs(row["end_x_m"]), abs(row["end_y_m"]))
        reach = max(row["end_z_m"], 0)
        place = f"with the target out of view ({aside:g} m aside, and the view reaches {reach:g} m)"
        if not row["is_low_enough"]:
            place += f" and too high, {level}"
    if selection.criterion == "unclaimed":
        claim = "no claim is needed" if row["success"] else ""
    elif not row["is_claimed"] and row["ending"] == "claimed":
        claim = f"its last reply is no claim by the {selection.criterion} criterion"
    elif not row["is_claimed"]:
        claim = "it made no claim"
    elif row["ending"] == "claimed":
        claim = "it claimed the target"
    else:
        claim = f"its last reply counts as a claim by the {selection.criterion} criterion"
    ending = _ENDINGS.get(row["ending"], "")
    if row["ending_detail"]:
        ending = _ENDING_DETAILS[row["ending_detail"]]
    elif ending and row["is_outcome_inferred"] and row["ending"] != "unknown":
        ending += ", going by the dialogue"
    rest = ", and ".join(filter(None, (claim, ending)))
    return f"The drone ended {place}{'; ' if rest else ''}{rest}."


def position_text(position: "Position") -> str:
    return f"({', '.join(f'{value:g}' for value in position)})"


def verdict_text(flight: "Flight") -> str:
    """Return "Success", or "Failure" followed by the kind of failure."""
    from warehouse.results.explain.failures import OUTCOME_LABELS

    outcome = flight.verdict["outcome"]
    return "Success" if outcome == "success" else f"Failure: {OUTCOME_LABELS[outcome]}"


def fact_list(flight: "Flight", model: str | None = None) -> list[tuple[str, str]]:
    """Return (label, text) pairs that say who flew which scenario, and how the flight ended."""
    row, facts, selection = flight.verdict, flight.facts, flight.selection
    known = {key: value for key, value in row.items() if value not in (None, "unknown")}
    flown_by = [model or row["model"], "agent" in known and f"agent {row['agent']}"]
    flown_by += [facts.username and f"pilot {facts.username}", row["is_ablation"] and "an ablation"]
    scenario = [known.get("suite"), known.get("environment")]
    scenario.append("seed" in known and f"seed {row['seed']}")
    scenario.append("benchmark_version" in known and f"benchmark {row['benchmark_version']}")
    scenario.append(row["is_synthetic"] and "synthetic data")
    object_name = flight.parameters.get("passed_object_name")
    target = [row["object_type"], object_name and f"described as {object_name}"]
    target += [f"class {row['object_class']}", f"top at {row['object_top_m']:g} m"]
    first, last = map(position_text, (flight.path[0], flight.path[-1]))
    parts: dict[str, list[Any]] = {
        "Model": flown_by,
        "Scenario": scenario,
        "Target": target,
        "Flight": [f"from {first} to {last}", f"ending {flight.distance_m:.1f} m from the target"],
        "Counts": _counts(flight),
        "Verdict": [f"{verdict_text(flight)} ({selection.criterion} criterion)"],
        "Reason": [verdict_reason(row, selection)],
        "Caution": [" ".join(note.statement for note in flight.cautions)],
    }
    return [(label, ", ".join(filter(None, texts))) for label, texts in parts.items() if any(texts)]


def _counts(flight: "Flight") -> list[str]:
    facts = flight.facts
    counts = {"glimpse": facts.glimpses}
    if facts.stray_positions:
        counts = {"glimpse": facts.flown_glimpses or 0, "stray position": facts.stray_positions}
    if facts.collisions is None or facts.corrections is None:
        unknown = ["collisions and corrections not logged"]
    else:
        counts, unknown = (
            counts | {"collision": facts.collisions, "correction": facts.corrections},
            [],
        )
    return [*(f"{count} {noun}{'s' * (count != 1)}" for noun, count in counts.items()), *unknown]


def turn_title(turn: "Turn") -> str:
    place = f"at {position_text(turn.position)}" if turn.position else "position not logged"
    if turn.is_stray:
        return f"Stray position {turn.glimpse}, {place}"
    return f"Glimpse {turn.glimpse}, {place}"


def wrapped_lines(lead: str, text: str, screen: Screen | None) -> list[str]:
    """Return a text made safe to print, after `lead` and with its other lines indented as far.

    On a screen it is wrapped between words.
    """
    text = terminal(text)
    if screen:
        text = screen._replace(width=screen.width - len(lead)).wrapped(text)
    first, *rest = text.split("\n")
    return [f"{lead}{first}".rstrip(), *(f"{' ' * len(lead)}{line}".rstrip() for line in rest)]


def heading_lines(name: str, facts: Iterable[tuple[str, str]], screen: Screen | None) -> list[str]:
    """Return the lines with which `show` begins for anything: its name and its labelled facts."""
    lines = [*wrapped_lines("", one_line(name), screen), ""]
    facts = list(facts)
    width = max([10, *(len(label) + 1 for label, _ in facts)])
    for label, text in facts:
        lines += wrapped_lines(f"{label:<{width}}", one_line(text), screen)
    return lines


def dialogue_lines(flight: "Flight", screen: Screen | None, *, prompt: bool = False) -> list[str]:
    """Return a flight's dialogue as lines that are safe to print on a terminal."""
    lines = []
    for turn in flight.turns():
        lines += ["", "Before the flight" if turn.glimpse is None else turn_title(turn)]
        for message in turn.messages:
            speaker = {"assistant": "Agent", "user": "Benchmark"}.get(message.role, "System")
            text = _message_text(message, flight.prompt if prompt else None)
            lines += wrapped_lines(f"  {speaker:<11}", text, screen)
    if not flight.replies:
        lines += ["", "No replies were logged."]
    elif flight.facts.is_last_glimpse_answered is False:
        lines += ["", "No reply to the last message was logged."]
    return lines


def _message_text(message: "MessageRecord", prompt: str | None) -> str:
    if message.kind == "prompt":
        return (prompt or "[the prompt; --prompt prints it]").strip()
    if message.kind in ("image", "example_image"):
        return f"[{message.kind.replace('_', ' ')}]"
    return (message.text or "").strip() or "[empty]"
