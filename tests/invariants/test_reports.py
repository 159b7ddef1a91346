"""Any warehouse gets a report, also where models agree exactly or a fit has nothing to go on."""

import random
import tempfile
from pathlib import Path

import pytest
from invariants.test_no_traceback import OPTIONS, assert_answers_or_explains
from invariants.worlds import for_random_worlds
from support import write_run


@for_random_worlds()
def test_a_report_with_any_options(worlds, kind, number):
    wh, rng = worlds(kind, number, is_tiny=True).wh, random.Random(f"{kind} {number}")
    with tempfile.TemporaryDirectory() as folder:
        assert_answers_or_explains(wh.report, out=Path(folder, "site"), **rng.choice(OPTIONS[:7]))


@pytest.mark.parametrize("seed", [1, 2])
def test_twelve_models_of_which_two_have_the_same_results(wh, logs, tmp_path, seed):
    rng = random.Random(seed)
    outcomes = [[rng.random() < 0.2 + model / 20 for _ in range(10)] for model in range(11)]
    twin = outcomes[0] if seed == 1 else max(outcomes, key=sum)
    for model, its in enumerate([*outcomes, twin]):
        write_run(logs / f"m{model}-City", its, prompt=f"Fly as m{model}.")
    wh.ingest(logs)
    page = wh.report(tmp_path / "site", episodes=False).read_text()
    assert page.count("Model: m") == 11
