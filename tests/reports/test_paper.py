"""`paper`: what it writes, that it compiles and fits, and `--check`."""

import json
import re
from pathlib import Path

import pytest
from support import cli, write_run
from tex_support import compiled, misfits, needs_tex

from warehouse import Warehouse, WarehouseError

ODD_NAMES = ["a_b & $5% \\x #1", "a_b & $5% \\x ~1", "通义 " + "Long-Model-Name-" * 5]


def numbers(folder):
    return json.loads(Path(folder, "manifest.json").read_text())["numbers"]


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


@pytest.fixture
def two_models(wh, logs):
    write_run(logs / "alpha-City", [True, True, True, False])
    write_run(logs / "beta-City", [True, False, False, False])
    wh.ingest(logs)
    return wh


@needs_tex
@pytest.mark.parametrize("layout", ["one-column", "two-column"])
def test_the_reference_logs_compile_and_fit(reference_wh, tmp_path, layout):
    reference_wh.paper("out", layout=layout, compare=[("Gemini", "Sonnet")])
    assert compiled(tmp_path / "out") == []
    for kind in ("main", "class", "height", "failures"):
        assert Path(f"out/tables/{kind}.tex").is_file()
        assert b"/Type3" not in Path(f"out/figures/{kind}.pdf").read_bytes()
    expected = {
        "Gemini/FS-1/total/rate": "42.0",
        "Gemini/FS-1/total/low": "37.1",
        "Gemini/FS-1/total/rank": "1\N{EN DASH}3",
        "FS-1/leader": "Gemini",
        "GPT4o/FS-2/city/class/car/n": "35",
        "GPT4o/FS-2/city/class/crowd/high": "16.9",
        "GPT4o/FS-2/outcome/success/count": "7",
        "Gemini/vs/Sonnet/FS-1/forest/difference": "-9.5",
        "trials": "4,600",
    }
    assert {key: numbers("out")[key] for key in expected} == expected
    assert "Phi/FS-1/city/sem" not in numbers("out")
    sentence = reference_wh.compare("Gemini", "Sonnet").sentence
    assert numbers("out")["Gemini/vs/Sonnet/sentence"] == sentence
    written = Path("out/comparisons.tex").read_text()
    assert written.replace("$-$", "-").replace("\\%", "%").startswith(f"{sentence}\n")


@needs_tex
def test_evaluations_alone_make_a_paper(wh, reference, tmp_path):
    wh.ingest(reference / "automata" / "eval_db.sqlite3")
    wh.paper("out", layout="two-column", compare=[("tuned", "baseline")])
    assert compiled(tmp_path / "out") == []
    assert numbers("out")["tuned/rate"] == "75.0"
    assert not re.search("camera|episode", Path("out/methods.tex").read_text())


@needs_tex
def test_odd_names_stay_text_and_get_keys_of_their_own(wh, logs, tmp_path):
    for number in range(3):
        write_run(logs / f"m{number}-City", [True] * number + [False])
    wh.ingest(logs)
    for number, name in enumerate(ODD_NAMES):
        wh.label(f"m{number}-City", model=name)
    wh.paper("out", layout="two-column", compare=[("m0-City", "m2-City")])
    assert compiled(tmp_path / "out") == []
    rates = [value for key, value in numbers("out").items() if "/FS-1/city/rate" in key]
    assert sorted(rates) == ["0.0", "50.0", "66.7"]


@needs_tex
def test_a_macro_gives_its_number_and_an_unknown_one_is_an_error(two_models, tmp_path):
    two_models.paper(tmp_path / "out")
    preamble = r"\input{out/numbers}"
    misfits(tmp_path, r"x\typeout{rate=\result{alpha/FS-1/city/rate}.}", preamble=preamble)
    assert "rate=75.0." in Path("main.log").read_text()
    with pytest.raises(AssertionError, match="There is no result gamma/rate"):
        misfits(tmp_path, r"\result{gamma/rate}", preamble=preamble)


@needs_tex
def test_the_same_data_give_the_same_bytes_in_any_order_and_place(two_models, logs):
    other = Warehouse("other.duckdb")
    other.ingest(logs / "beta-City")
    other.ingest(logs / "alpha-City")
    two_models.paper("one", pdf=True)
    assert other.paper("deep/two", pdf=True) == Path("deep/two/main.pdf")
    assert contents("one") == contents("deep/two")


def test_the_methods_follow_the_options(two_models):
    options = {"criterion": "unclaimed", "threshold": 20, "ci": "wilson", "confidence": 0.9}
    two_models.paper("out", model="alpha", **options)
    text = Path("out/methods.tex").read_text()
    for words in ("4 episodes of 1 model", "model alpha", "20 m", "whether or not", r"90\% Wilson"):
        assert words in text
    assert not re.search("Holm|Clopper|FOUND|total", text)
    assert (
        "Criterion: unclaimed, with a threshold of 20 m" in Path("out/tables/class.tex").read_text()
    )
    assert not two_models.check_paper("out")


def test_check_lists_what_changed_and_writes_nothing(two_models, logs):
    cli("paper", "--out", "out", "--compare", "alpha", "beta", "--suite", "FS-1")
    written = contents("out")
    assert "up to date" in cli("paper", "--out", "out", "--check").stderr
    write_run(logs / "beta-City", [True, False, False, False, True])
    two_models.ingest(logs)
    listing = cli("paper", "--out", "out", "--check", code=1).stdout
    assert re.search(r"beta/FS-1/city/rate +25\.0 +40\.0", listing)
    assert "alpha/FS-1/city/rate" not in listing
    assert contents("out") == written
    with pytest.raises(WarehouseError, match="these differ"):
        two_models.check_paper("out", model="alpha")


def test_check_notices_an_edit_and_explains_a_bad_manifest(two_models):
    with pytest.raises(WarehouseError, match="without --check writes it"):
        two_models.check_paper("out")
    two_models.paper("out")
    macros = Path("out/numbers.tex")
    macros.write_bytes(macros.read_bytes().replace(b"\n", b"\r\n"))
    assert not two_models.check_paper("out")
    macros.write_text(macros.read_text().replace("75.0", "95.0"))
    assert two_models.check_paper("out").column("number") == ["numbers.tex"]
    Path("out/manifest.json").write_text("[]")
    with pytest.raises(WarehouseError, match="not the manifest of a paper"):
        two_models.check_paper("out")


def test_a_job_writes_a_paper(two_models):
    Path("job.toml").write_text(
        'warehouse = "flysearch.duckdb"\nlogs = ["logs"]\nreports = "reports"\n'
        '[paper]\nlayout = "two-column"\ncompare = [["alpha", "beta"]]\n'
    )
    Warehouse.run_job("job.toml")
    assert numbers("reports/latest/paper")["alpha/vs/beta/FS-1/city/difference"] == "+50.0"
    assert not two_models.check_paper("reports/latest/paper")
