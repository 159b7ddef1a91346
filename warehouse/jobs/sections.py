"""Reading a TOML table into a msgspec struct, and naming every mistake in it.

msgspec checks each value, but it stops at the first mistake and words it for programmers. So we
convert one key at a time, and take the wording from the `description` of the key's type.
"""

import json
from collections.abc import Callable, Collection
from typing import Annotated, Any, TypeVar, get_args, get_origin

import msgspec
from msgspec import Meta

from warehouse.errors import suggestion
from warehouse.files.decoding import excerpt

_NO_ZERO_CHARACTER = r"\A[^\x00]*\Z"

Text = Annotated[str, Meta(pattern=_NO_ZERO_CHARACTER, description="text in quotes")]
Texts = Annotated[
    tuple[Annotated[str, Meta(pattern=_NO_ZERO_CHARACTER, min_length=1)], ...],
    Meta(description='text in quotes, or a list such as ["a", "b"]'),
]
Words = Annotated[
    list[Text], Meta(min_length=1, description='a list of words such as ["mail", "-s", "Nightly"]')
]
Pairs = Annotated[
    tuple[tuple[Text, Text], ...], Meta(description='a list of pairs such as [["a", "b"]]')
]
Tags = Annotated[dict[str, Text], Meta(description='a form such as { name = "value" }')]
Flag = Annotated[bool, Meta(description="true or false")]
Number = Annotated[float, Meta(description="a number")]
Count = Annotated[int, Meta(ge=1, description="a whole number, 1 or more")]
Seconds = Annotated[float, Meta(ge=0, description="seconds, from 0 up")]
Duration = Annotated[
    str,
    Meta(pattern=r"\A\d{1,6}(\.\d+)? ?[smhd]\Z", description='a time such as "90m", "36h" or "2d"'),
]
TimeLimit = Annotated[float, Meta(gt=0, le=86_400, description="seconds, over 0 and up to a day")]


def one_of(choices: Callable[[], Collection[str]]) -> Meta:
    """Limit a `Text` or `Texts` to some choices. They are only looked up if the key is used."""
    return Meta(extra={"choices": choices})


class JobSection(msgspec.Struct, frozen=True):
    """The base of each table of a job file. A field without a default is a required key."""


_Section = TypeVar("_Section", bound=JobSection)


class SectionReader:
    """Reads sections and collects their mistakes. A wrong value is replaced by its default."""

    def __init__(self, top: type[JobSection]) -> None:
        self._top_keys = top.__struct_fields__
        self.mistakes: list[str] = []

    def mistake(self, key: str, cause: str) -> None:
        self.mistakes.append(f"{key}: {cause}" + ("" if cause.endswith((".", "?")) else "."))

    def read(self, section: type[_Section], values: dict[str, Any], prefix: str = "") -> _Section:
        known = section.__struct_fields__
        for key in values:
            if key not in known:
                self.mistake(prefix + key, f"unknown key. {self._hint(key, known)}")
        read: dict[str, Any] = {}
        for field in msgspec.structs.fields(section):
            key, value = prefix + field.name, values.get(field.name)
            if field.required:
                read[field.name] = ""  # it stands in for a missing value, so that reading goes on
            if field.required and value in (None, "", []):
                self.mistake(key, "is required")
            elif value == [] and isinstance(field.default, tuple) and field.default:
                self.mistake(key, "is empty; name at least one, or leave the key out")
            elif value is not None and (value := self._value(key, value, field.type)) is not None:
                read[field.name] = value
        return section(**read)

    def _value(self, key: str, value: object, kind: Any) -> Any:
        if type(None) in get_args(kind):  # `X | None` only means that the key may be left out
            kind = get_args(kind)[0]
        if get_origin(kind) is Annotated:
            return self._setting(key, value, kind)
        if get_origin(kind) is list:
            tables = _as_list(value)
            if not all(isinstance(table, dict) for table in tables):
                return self._expected(key, f"sections [[{key}]]", value)
            [section] = get_args(kind)
            return [self.read(section, t, f"{key}[{n}].") for n, t in enumerate(tables, 1)]
        if not isinstance(value, dict):
            return self._expected(key, f"a section [{key}]", value)
        return self.read(kind, value, f"{key}.")

    def _setting(self, key: str, value: object, kind: Any) -> Any:
        plain_type, described, *limits = get_args(kind)
        if kind == Tags and isinstance(value, dict):
            return {
                name: self._setting(f"{key}.{name}", v, Text) or "" for name, v in value.items()
            }
        is_list = get_origin(plain_type) is tuple
        try:
            setting = msgspec.convert(_as_list(value) if is_list else value, kind)
        except msgspec.ValidationError:
            return self._expected(key, described.description, value)
        items = tuple(dict.fromkeys(setting)) if is_list else (setting,)
        for limit in limits:
            choices = limit.extra["choices"]()
            for item in items:
                if item not in choices:
                    self.mistake(
                        key, f"expected one of {', '.join(choices)}; found {excerpt(item)}"
                    )
        return items if is_list else setting

    def _expected(self, key: str, expected: str, value: object) -> Any:
        found = json.dumps(value, default=str, ensure_ascii=False)
        self.mistake(key, f"expected {expected}, found {found[:60]}")

    def _hint(self, key: str, known: Collection[str]) -> str:
        if key in self._top_keys:
            return "It belongs at the top of the file, above every section."
        return suggestion(key, known) or f"The keys here are: {', '.join(known)}."


def _as_list(value: object) -> list[Any]:
    """In a job file, a single value can stand for a list of one."""
    return value if isinstance(value, list) else [value]
