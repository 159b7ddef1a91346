"""Cron expressions, as crontab(5) reads them, and the same times as systemd writes them."""

import calendar
import re
from typing import NamedTuple

from warehouse.errors import UsageError

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("sun", "mon", "tue", "wed", "thu", "fri", "sat")
_NICKNAMES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_ITEM = re.compile(r"(?:\*|(\w+)-(\w+))(?:/0*([1-9]\d?))?|(\w+)", re.ASCII)


class _Field(NamedTuple):
    name: str
    first: int
    last: int
    words: tuple[str, ...] = ()

    def values(self, text: str) -> list[int]:
        found: set[int] = set()
        for item in text.lower().split(","):
            if not (match := _ITEM.fullmatch(item)):
                raise self._mistake(item)
            start, end, step, single = match.groups()
            low = self._number(single or start or str(self.first), item)
            high = self._number(single or end or str(self.last), item)
            if low > high:
                raise UsageError(f"--cron: the {self.name} range {item!r} runs backwards.")
            found.update(range(low, high + 1, int(step or 1)))
        return sorted(found)

    def _number(self, word: str, item: str) -> int:
        if word in self.words:
            return self.first + self.words.index(word)
        if word.isdigit() and len(word) < 5 and self.first <= int(word) <= self.last:
            return int(word)
        raise self._mistake(item)

    def _mistake(self, item: str) -> UsageError:
        return UsageError(
            f"--cron: expected a {self.name} from {self.first} to {self.last}, or a form such as "
            f"*, 1-5, */2 or 1-5/2; found {item!r}."
        )


_FIELDS = (
    _Field("minute", 0, 59),
    _Field("clock hour", 0, 23),
    _Field("day of the month", 1, 31),
    _Field("month", 1, 12, _MONTHS),
    _Field("day of the week", 0, 7, _WEEKDAYS),
)


class Cron(NamedTuple):
    text: str
    minutes: list[int]
    hours: list[int]
    days: list[int]
    months: list[int]
    weekdays: list[int]  # 0 is Sunday
    is_either_day: bool  # the day of the month or the day of the week is enough

    def on_calendar(self) -> list[str]:
        """Values for OnCalendar=. In one of them systemd wants both days, so "or" takes two."""
        time = f"{_listed(self.hours, 24)}:{_listed(self.minutes, 60)}:00"
        month, day = _listed(self.months, 12), _listed(self.days, 31)
        names = ",".join(_WEEKDAYS[number].title() for number in self.weekdays)
        weekday = f"{names} " if len(self.weekdays) < 7 else ""
        if self.is_either_day:
            return [f"*-{month}-{day} {time}", f"{weekday}*-{month}-* {time}"]
        return [f"{weekday}*-{month}-{day} {time}"]


def parse(expression: str) -> Cron:
    words = _NICKNAMES.get(expression.strip().lower(), expression).split()
    if len(words) != len(_FIELDS):
        raise UsageError(
            "--cron: expected minute, hour, day of the month, month and day of the week, as in "
            f'"0 6 * * *", or one of {", ".join(_NICKNAMES)}; found {expression!r}.'
        )
    minutes, hours, days, months, weekdays = map(_Field.values, _FIELDS, words)
    # Cron looks only at the first character, so */2 does not count as a restriction.
    is_either_day = not words[2].startswith("*") and not words[4].startswith("*")
    if not is_either_day and all(days[0] > calendar.monthrange(2000, m)[1] for m in months):
        raise UsageError(f"--cron: {expression!r} never comes: no such month has a day {days[0]}.")
    weekdays = sorted({number % 7 for number in weekdays})
    return Cron(" ".join(words), minutes, hours, days, months, weekdays, is_either_day)


def _listed(values: list[int], everything: int) -> str:
    return "*" if len(values) == everything else ",".join(f"{value:02}" for value in values)
