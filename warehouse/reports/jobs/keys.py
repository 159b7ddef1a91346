"""Reading the keys of a TOML file, and collecting every mistake under its key."""

import difflib
import json
from collections.abc import Collection, Iterator
from typing import Any, TypeVar

from warehouse.files.decoding import excerpt

T = TypeVar("T")

_EXPECTED = {str: "text in quotes", bool: "true or false", int: "a whole number", float: "a number"}


class Keys:
    """One TOML table. A getter notes a mistake and gives the default, so that reading goes on."""

    def __init__(self, values: dict[str, Any], prefix: str = "", top: "Keys | None" = None) -> None:
        self.values = values
        self.prefix = prefix
        self._known: list[str] = []
        self._mistakes: list[str] = top._mistakes if top else []
        self._tables: list[Keys] = top._tables if top else []
        self._tables.append(self)

    def mistake(self, key: str, cause: str) -> None:
        self._mistakes.append(f"{self.prefix}{key}".rstrip(".") + f": {cause.rstrip('.')}.")

    def mistakes(self) -> list[str]:
        """All mistakes in the file. A key that no getter asked for is one."""
        return [each for table in self._tables for each in table._unknown()] + self._mistakes

    def require(self, *keys: str) -> None:
        for key in keys:
            if self.values.get(key, "") in ("", []):
                self.mistake(key, "is required")

    def get(self, key: str, kind: type[T], default: Any = None) -> Any:
        value = self._take(key)
        if value is None:
            return default
        if not (type(value) is kind or (kind is float and type(value) is int)):
            self._expected(key, _EXPECTED[kind], value)
        elif isinstance(value, str) and "\0" in value:
            self._expected(key, "text without a zero character", value)
        else:
            return value
        return default

    def count(self, key: str, default: int | None) -> Any:
        value = self.get(key, int, default)
        if value is not None and value < 1:
            self._expected(key, "1 or more", value)
        return value

    def choice(self, key: str, choices: Collection[str], default: str) -> str:
        value: str = self.get(key, str, default)
        return value if self._is_among(key, value, choices) else default

    def texts(
        self, key: str, default: Collection[str] = (), choices: Collection[str] = ()
    ) -> tuple[str, ...]:
        """A list of texts. One text stands for a list of one."""
        value = self._take(key)
        if value is None:
            return tuple(default)
        items = value if isinstance(value, list) else [value]
        if not all(isinstance(item, str) and item and "\0" not in item for item in items):
            self._expected(key, 'text in quotes, or a list such as ["a", "b"]', value)
            return tuple(default)
        if default and not items:
            self.mistake(key, "is empty; name at least one, or leave the key out")
        return tuple(
            item
            for item in dict.fromkeys(items)
            if not choices or self._is_among(key, item, choices)
        )

    def pairs(self, key: str) -> dict[str, str]:
        """A table of texts under names of the user's choosing."""
        table = self.table(key)
        return {name: table.get(name, str, "") for name in table.values} if table else {}

    def table(self, key: str) -> "Keys | None":
        value = self._take(key)
        if isinstance(value, dict):
            return Keys(value, f"{self.prefix}{key}.", self)
        if value is not None:
            form = f'{key} = {{ name = "value" }}' if self.prefix else f"a section [{key}]"
            self._expected(key, form, value)
        return None

    def tables(self, key: str) -> list["Keys"]:
        """Repeated sections, which messages count from 1."""
        value = self._take(key)
        items = [] if value is None else value if isinstance(value, list) else [value]
        if not all(isinstance(item, dict) for item in items):
            self._expected(key, f"sections [[{key}]]", value)
            return []
        return [Keys(item, f"{key}[{number}].", self) for number, item in enumerate(items, 1)]

    def _take(self, key: str) -> Any:
        self._known.append(key)
        return self.values.get(key)

    def _expected(self, key: str, expected: str, value: object) -> None:
        found = json.dumps(value, default=str, ensure_ascii=False)
        self.mistake(key, f"expected {expected}, found {found[:60]}")

    def _is_among(self, key: str, value: str, choices: Collection[str]) -> bool:
        if value not in choices:
            self.mistake(key, f"expected one of {', '.join(choices)}; found {excerpt(value)}")
        return value in choices

    def _unknown(self) -> Iterator[str]:
        for key in self.values:
            if key in self._known:
                continue
            if self.prefix and key in self._tables[0]._known:
                hint = "It belongs at the top of the file, above every section."
            elif close := difflib.get_close_matches(key.lower(), self._known, 1):
                hint = f"Did you mean {close[0]}?"
            else:
                hint = f"The keys here are: {', '.join(dict.fromkeys(self._known))}."
            yield f"{self.prefix}{key}: unknown key. {hint}"
