"""Positions, boxes and moves: the shortcut for the loggers' forms, against the long way."""

from hypothesis import example, given, settings
from hypothesis import strategies as st

from warehouse.errors import InputError
from warehouse.sources.flysearch.numbers import (
    parse_box,
    parse_move,
    parse_numbers,
    parse_position,
    plain_positions,
)

ODD = [
    "-0",
    "-0.0",
    "1e12",
    "-1e12",
    "1E3",
    "1e-400",
    "1e999",
    "007",
    "+1",
    "1.",
    "nan",
    "true",
    "",
]
words = st.one_of(
    st.sampled_from([*ODD, '"1"', "[1]", "(1)", "null", "9" * 30, "0." + "1" * 120]),
    st.integers(-(10**13), 10**13).map(str),
    st.floats(-1e6, 1e6).map(repr),
)
texts = st.builds(
    lambda opening, numbers, comma, closing: opening + comma.join(numbers) + closing,
    st.sampled_from(["(", "", "["]),
    st.sampled_from([2, 3, 3, 3, 6, 6]).flatmap(lambda n: st.lists(words, min_size=n, max_size=n)),
    st.sampled_from([", ", ",", " "]),
    st.sampled_from([")", "", "]"]),
)


def outcome(parse, *arguments):
    try:
        return repr(parse(*arguments))  # tells -0.0 from 0.0, and 1 from 1.0
    except InputError:
        return "refused"


@settings(max_examples=500)
@given(texts)
@example("(-0.0, 0, 5)")
@example("(1, 2, 3")
def test_the_shortcut_reads_what_the_long_way_does(text):
    detour = f"{text}\N{NO-BREAK SPACE}"  # white space that the shortcut does not know
    assert outcome(parse_position, text.encode()) == outcome(parse_numbers, detour, 3)
    assert outcome(parse_box, text.encode()) == outcome(parse_numbers, detour, 6)
    assert repr(parse_move(text)) == repr(parse_move(detour))


@settings(max_examples=300)
@given(st.lists(st.one_of(texts, st.sampled_from(["(1, 2, 3)", "(4, 5, 6)"])), min_size=1))
@example(["(1, 2", "3)", "(1, 2, 3],[4, 5, 6)"])
@example(["(1, 2, 3)\0(4, 5, 6)"])
@example(["(1, 2, 3)", "(-0.0, 0, 5)"])
def test_positions_read_together_are_those_read_one_by_one(files):
    files = [text.encode() for text in files]
    together = plain_positions(files)
    one_by_one = [outcome(parse_position, data) for data in files]
    assert together is None or list(map(repr, together)) == one_by_one


def test_the_loggers_forms():
    assert parse_position(b"(22, -17, 51.5)") == (22, -17, 51.5)
    assert plain_positions([b"(1, 2, 3)", b"(4, -5, 6.5)"]) == [(1, 2, 3), (4, -5, 6.5)]
    assert parse_box(b"-1.50 -2.00 0.00 1.50 2.00 3.25") == (-1.5, -2, 0, 1.5, 2, 3.25)
    assert parse_move("(0, 0, -10)") == (0, 0, -10)
