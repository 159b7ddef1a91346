"""Two decorators that shape how the methods of `Warehouse` can be called."""

import functools
import inspect
from collections.abc import Callable
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, get_args

from warehouse.errors import UsageError, suggestion
from warehouse.output.dataframes import is_dataframe

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
_Class = TypeVar("_Class", bound=type)


class also_on_class(Generic[_Arguments, _Result]):
    """Let a method be called on its class too. It then runs on an instance with the defaults."""

    def __init__(self, method: Callable[Concatenate[Any, _Arguments], _Result]) -> None:
        self._method = _checking_keywords(method)

    def __get__(self, instance: object, owner: type) -> Callable[_Arguments, _Result]:
        return MethodType(self._method, owner() if instance is None else instance)


def with_checked_keywords(cls: _Class) -> _Class:
    """Make the constructor and every public method refuse a keyword that they do not take.

    Python's own error would not name the right keyword, and for `**options` it raises none.
    A method with `**frames` also takes any keyword whose value is a DataFrame.
    """
    for name, member in list(vars(cls).items()):
        if inspect.isfunction(member) and (name == "__init__" or not name.startswith("_")):
            setattr(cls, name, _checking_keywords(member))
    return cls


def _checking_keywords(method: Callable[..., _Result]) -> Callable[..., _Result]:
    @functools.wraps(method)
    def checked(*arguments: Any, **keywords: Any) -> _Result:
        for keyword, value in keywords.items():
            is_frame = "frames" in method.__annotations__ and is_dataframe(value)
            if keyword not in _keywords_of(method) and not is_frame:
                raise _unknown_keyword(method, keyword)
        return method(*arguments, **keywords)

    return checked


@functools.cache
def _keywords_of(method: Callable[..., object]) -> list[str]:
    """List the named parameters, and the keys of the TypedDict that annotates `**options`."""
    keywords: list[str] = []
    for parameter in list(inspect.signature(method).parameters.values())[1:]:
        if parameter.kind is parameter.VAR_KEYWORD:
            for options in get_args(parameter.annotation):
                keywords += options.__annotations__
        elif parameter.kind is not parameter.VAR_POSITIONAL:
            keywords.append(parameter.name)
    return keywords


def _unknown_keyword(method: Callable[..., object], keyword: str) -> UsageError:
    known = _keywords_of(method)
    name = method.__qualname__.removesuffix(".__init__")
    sentences = [f"{name}() has no keyword {keyword}.", suggestion(keyword, known)]
    if known:
        sentences.append(f"Its keywords are: {', '.join(known)}.")
    if positional := inspect.getfullargspec(method).varargs:
        sentences.append(f"Give its {positional} as plain arguments, without a keyword.")
    if "frames" in method.__annotations__:
        sentences.append("Any other keyword must be a DataFrame.")
    return UsageError(" ".join(filter(None, sentences)))
