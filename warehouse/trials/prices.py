"""The user's prices: reading and checking them, and the SQL for a trial's cost."""

import json
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from warehouse.errors import InputError, UsageError, suggestion
from warehouse.store.sql import literal
from warehouse.trials.options import Prices

# The prices of a million tokens of each kind, and the price of one glimpse.
PRICE_KEYS = ("input", "output", "cached", "cache_write", "glimpse")

_HIGHEST_PRICE = 1e12


def checked_prices(given: Prices | str | os.PathLike[str]) -> dict[str, dict[str, float]]:
    """Return the prices of a mapping or of a TOML file. A mistake in them is an error."""
    is_file = isinstance(given, str | os.PathLike)
    try:
        models = _read(Path(given).expanduser()) if isinstance(given, str | os.PathLike) else given
        if not isinstance(models, Mapping):
            raise InputError(f"expected a path or a mapping of models, found {models!r}")
        return {str(model): _checked(str(model), its) for model, its in models.items()}
    except InputError as error:
        raise UsageError(f"{given if is_file else 'prices'}: {error}.") from None


def _read(path: Path) -> dict[str, Any]:
    import tomllib

    from warehouse.files.decoding import decode_text

    try:
        models = tomllib.loads(decode_text(path.read_bytes()))
    except OSError as error:
        raise InputError(error.strerror or str(error)) from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f'is not valid TOML: {error}. A model\'s name goes in quotes, as in ["lab/model-1.5"]'
        ) from None
    if not models:
        raise InputError("has no prices")
    return models


def _checked(model: str, prices: object) -> dict[str, float]:
    if not isinstance(prices, Mapping):
        raise InputError(f'{model} must stand under a model\'s name, such as ["my-model"]')
    for key, price in prices.items():
        if key not in PRICE_KEYS:
            hint = suggestion(str(key), PRICE_KEYS)
            if isinstance(price, Mapping):
                hint = f'A name with a dot goes in quotes, as in ["{model}.{key}"].'
            problem = f"{model} has the unknown key {key!r}. {hint}".strip()
            raise InputError(f"{problem} The keys are: {', '.join(PRICE_KEYS)}")
        is_number = isinstance(price, int | float) and not isinstance(price, bool)
        if not (is_number and 0 <= price <= _HIGHEST_PRICE):
            raise InputError(f"{model}: expected a price from 0 up as {key}, found {price!r}")
    if prices.keys() != {"glimpse"} and not {"input", "output"} <= prices.keys():
        raise InputError(f"{model} needs both input and output, or only glimpse")
    return {key: math.fabs(prices[key]) for key in PRICE_KEYS if key in prices}


def prices_toml(prices: Prices) -> str:
    """Return the text of a file that has these prices."""
    return "\n".join(
        f"[{json.dumps(model, ensure_ascii=False)}]\n".replace("\x7f", "\\u007f")
        + "".join(f"{key} = {price!r}\n" for key, price in its.items())
        for model, its in sorted(prices.items())
    )


def by_model_sql(values: Mapping[str, str]) -> str:
    """Return the SQL that picks one of these SQL values, whose keys are names or globs of models.

    A model's exact name comes first, and then the longest glob that fits.
    """
    patterns = sorted(values, key=lambda pattern: (-len(pattern), pattern))
    cases = (
        f"when model {test} {literal(pattern)} then {values[pattern]}"
        for test in ("=", "glob")
        for pattern in patterns
        if test == "=" or not set(pattern).isdisjoint("*?[")
    )
    return f"case {' '.join(cases)} end"


def with_costs(trials: str, prices: Prices, *, has_tokens: bool) -> str:
    """Fill in the cost of the trials of a relation whose source logged none."""
    priced = {model: _cost_sql(its, has_tokens) for model, its in prices.items()}
    return f"(select * replace (coalesce(cost, {by_model_sql(priced)}) as cost) from {trials})"


def _cost_sql(prices: Mapping[str, float], has_tokens: bool) -> str:
    """Tokens of a cache are among the input tokens, and cost the same unless they have a price."""
    price = {key: f"{value!r}::double" for key, value in prices.items()}
    choices = [f"glimpses * {price['glimpse']}"] if "glimpse" in price else ["null::double"]
    if has_tokens and "input" in price:
        of_cache = [key for key in ("cached", "cache_write") if key in price]
        counts: dict[str, str] = {key: f"coalesce({key}_tokens, 0)" for key in of_cache}
        counts["input"] = f"({' - '.join(['input_tokens', *counts.values()])})"
        counts["output"] = "output_tokens"
        terms = (f"{count} * {price[key]}" for key, count in counts.items())
        choices.insert(0, f"({' + '.join(terms)}) / 1e6")
    return f"coalesce({', '.join(choices)})"
