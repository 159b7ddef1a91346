"""What a paper is asked to show. The manifest records it, so that it can be checked later."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, Self

from warehouse.errors import UsageError
from warehouse.reports.sharing import SharedSnapshot
from warehouse.reports.sharing.sides import masked_side
from warehouse.trials.keys import Keys, split_keys
from warehouse.trials.selection import Selection

PRICES_FILE = "prices-used.toml"  # a paper's copy of the prices, which its command names


class PaperLayout(NamedTuple):
    """The widths of the text and of one column, in inches."""

    text_in: float
    column_in: float

    @property
    def has_columns(self) -> bool:
        return self.column_in < self.text_in


LAYOUTS = {"one-column": PaperLayout(5.5, 5.5), "two-column": PaperLayout(6.75, 3.25)}


@dataclass(frozen=True)
class PaperRequest:
    """The selection, and the other options of `paper` under their names in the library."""

    selection: Selection
    layout: str = "one-column"
    parts: tuple[str, ...] = ()  # by default, all that the data allow
    uncertainty: str = "interval"
    by: str = "environment"
    everything: bool = False
    compare: tuple[tuple[str, str], ...] = ()
    margin: float | None = None
    curve: str | None = None
    baseline: str | None = None
    pdf: bool = False

    @classmethod
    def of(
        cls,
        selection: Selection,
        *,
        parts: Keys = (),
        compare: Sequence[Sequence[str]] = (),
        **choices: Any,
    ) -> Self:
        """Build a request from a user's keywords. One that is None keeps its default."""
        if any(isinstance(pair, str) or len(pair) != 2 for pair in compare):
            raise UsageError('Each comparison is a pair of sides, as in [["GPT4o", "Gemini"]].')
        request = cls(
            selection,
            parts=tuple(sorted(split_keys(parts))),
            compare=tuple(dict.fromkeys((str(a), str(b)) for a, b in compare)),
            **{name: value for name, value in choices.items() if value is not None},
        )
        if request.layout not in LAYOUTS:
            raise UsageError(f"The layout is {' or '.join(LAYOUTS)}, not {request.layout}.")
        if request.margin is not None and not request.compare:
            raise UsageError("--margin is that of a comparison, so it needs --compare A B.")
        if request.baseline is not None and request.curve is None:
            raise UsageError("--baseline is that of a learning curve, so it needs --curve KEY.")
        return request

    @classmethod
    def of_options(cls, options: Mapping[str, Any]) -> Self:
        """Build a request from `PaperOptions`, which also hold the keywords of the selection."""
        own = {each.name for each in fields(cls)}
        selection = Selection.of(**{k: v for k, v in options.items() if k not in own})
        return cls.of(selection, **{k: v for k, v in options.items() if k in own})

    def masked(self, shared: SharedSnapshot) -> Self:
        """Return the request for a shareable snapshot that was made with this selection."""
        return replace(
            self,
            selection=shared.selection,
            compare=tuple(
                (masked_side(shared, a), masked_side(shared, b)) for a, b in self.compare
            ),
            curve=self.curve and shared.masker.text(self.curve),
            baseline=self.baseline and masked_side(shared, self.baseline),
        )

    @property
    def choices(self) -> dict[str, Any]:
        """The options besides the selection that are not at their defaults."""
        given = ((each, getattr(self, each.name)) for each in fields(self)[1:])
        return {each.name: value for each, value in given if value != each.default}

    @property
    def options(self) -> dict[str, Any]:
        """The filters and settings that are not at their defaults."""
        given = ((each.name, getattr(self.selection, each.name)) for each in fields(Selection))
        options = {name: value for name, value in given if value != getattr(Selection(), name)}
        if "threshold" in options:
            options["threshold"] = float(options["threshold"])
        return options

    def command(self, out: str = ".", database: str | None = None) -> str:
        """Return the command that writes this paper. By default it names no folder or warehouse."""
        words = ["flysearch-wh", "paper", "--out", out, *(["--db", database] if database else [])]
        for name, value in self.choices.items():
            if name == "compare":
                words += [word for pair in value for word in ("--compare", *pair)]
            elif value is True:
                words.append("--all" if name == "everything" else f"--{name}")
            else:
                words += [f"--{name}", ",".join(value) if name == "parts" else str(value)]
        for name, value in self.options.items():
            flag, values = name.replace("_", "-"), value if isinstance(value, tuple) else [value]
            if name == "prices":
                values = [PRICES_FILE]
            if name == "tags":
                flag, values = "tag", [f"{key}={text}" for key, text in sorted(value.items())]
            words += [word for each in values for word in (f"--{flag}", str(each))]
        return shlex.join(words)
