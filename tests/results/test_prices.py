"""Prices give a cost to the trials that logged none."""

import json

import pytest
from inspect_support import sample, write_log
from support import cli, write_run
from table_support import write_rows

from warehouse import Warehouse
from warehouse.errors import UsageError
from warehouse.output.notes import of_kind

TOKENS = {"input_tokens": 2_000_000, "output_tokens": 100_000}


@pytest.fixture(scope="module")
def priced_wh(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prices")
    costs = {"lab/a": "", "lab/a-mini": "", "lab/b": "", "/home/me/secret/c": "", "logged": 7}
    rows = [
        {"model": model, "task": task, "success": task, "cost": cost, **TOKENS}
        for model, cost in costs.items()
        for task in (0, 1)
    ]
    wh = Warehouse(folder / "wh.duckdb")
    wh.ingest(write_rows(folder / "t.csv", rows))
    return wh


def per(input, output=0):
    return {"input": input, "output": output}


def costs_by_model(wh, **options):
    return {row["model"]: row["cost"] for row in wh.success("model,cost", **options)}


def test_a_logged_cost_wins_and_then_the_exact_name_and_then_the_longest_glob(priced_wh):
    prices = {"*": per(1), "lab/a*": per(2), "lab/a": per(3, 10), "l*": per(4)}
    assert costs_by_model(priced_wh, prices=prices) == {
        "lab/a": 7,
        "lab/a-mini": 4,
        "lab/b": 8,
        "/home/me/secret/c": 2,
        "logged": 7,
    }


def test_cached_tokens_have_their_own_price_or_else_that_of_input(wh, tmp_path):
    usage = {"input_tokens": 10**6, "output_tokens": 10**6}
    usage |= {"input_tokens_cache_read": 4 * 10**6, "input_tokens_cache_write": 2 * 10**6}
    wh.ingest(write_log(tmp_path / "a.eval", [sample(1, model_usage={"lab/m": usage})]))
    for more, cost in [({}, 24), ({"cached": 0.5}, 18), ({"cached": 0, "cache_write": 3}, 18)]:
        assert costs_by_model(wh, prices={"lab/m": per(2, 10) | more}) == {"lab/m": cost}


def test_a_flight_is_priced_by_its_glimpses(wh, logs, tmp_path):
    wh.ingest(write_run(logs / "eagle", [1]))
    (tmp_path / "prices.toml").write_text("[eagle]\nglimpse = 0.25\ninput = 1\noutput = 1")
    shown = cli("success", "--by", "glimpses,cost", "--prices", "prices.toml", "--format", "json")
    [row] = json.loads(shown.stdout)
    assert row["cost"] == row["glimpses"] / 4 > 0


def test_unused_prices_and_models_without_a_cost_are_named(priced_wh):
    notes = priced_wh.success(prices={"lab/a*": per(1), "lab/b": {"glimpse": 1}, "x": per(1)}).notes
    [unused], [unpriced] = of_kind(notes, "unused_prices"), of_kind(notes, "unpriced")
    assert unused.values["names"] == ["x"]
    assert set(unpriced.values["models"]) == {"lab/b", "/home/me/secret/c"}
    assert unused.severity == unpriced.severity == "warning"


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("[m]\ninptu = 1", "Did you mean input?"),
        ("[gpt-4.1]\nglimpse = 1", r'as in \["gpt-4.1"\]'),
        ("[lab/m]\nglimpse = 1", "not valid TOML"),
        ("glimpse = 1", "under a model's name"),
        ("[m]\ninput = 1", "both input and output"),
        ("[m]", "both input and output"),
        *((f"[m]\nglimpse = {x}", "from 0 up") for x in ("-1", "nan", "inf", "true", '"1"')),
        ("", "has no prices"),
        (None, "No such file"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(priced_wh, tmp_path, text, said):
    if text is not None:
        (tmp_path / "p.toml").write_text(text)
    with pytest.raises(UsageError, match=f"p.toml: .*{said}"):
        priced_wh.success(prices=tmp_path / "p.toml")


def test_a_paper_records_the_prices_of_its_own_models_under_masked_names(priced_wh, tmp_path):
    prices = {"/home/me/*": per(1), "lab/b": per(2), "lab/a-mini": per(3)}
    options = {"prices": prices, "model": ["*/c", "lab/b"]}
    priced_wh.paper(tmp_path / "paper", **options)
    texts = [
        (tmp_path / "paper" / name).read_text() for name in ("manifest.json", "prices-used.toml")
    ]
    assert not any(word in text for text in texts for word in ("/home/me", "mini"))
    manifest = json.loads(texts[0])
    assert sorted(its["input"] for its in manifest["options"]["prices"].values()) == [1, 2]
    assert "--prices prices-used.toml" in manifest["command"]
    for given in ({}, options, {**options, "prices": tmp_path / "paper" / "prices-used.toml"}):
        assert not priced_wh.check_paper(tmp_path / "paper", **given)
