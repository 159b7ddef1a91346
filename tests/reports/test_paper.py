"""`paper`: what it writes, that it compiles and fits, and `--check`."""

import json
import re
import shlex
from pathlib import Path

import pytest
from support import cli, write_episode, write_run
from tex_support import compiled, misfits, needs_tex

from warehouse import Warehouse, WarehouseError

ODD_NAMES = ["a_b & $5% \\x #1", "a_b & $5% \\x ~1", "通义 " + "Long-Model-Name-" * 5]


def numbers(folder):
    return json.loads(Path(folder, "manifest.json").read_text())["numbers"]


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def pages(folder):
    return int(re.search(r"\((\d+) pages?,", Path(folder, "main.log").read_text("latin-1"))[1])


def exhibits(path):
    return re.findall(r"\\label\{(.*?)\}", Path(path).read_text())


def changes(table):
    return {row["number"]: row["now"] for row in table}


@pytest.fixture
def two_models(wh, logs):
    write_run(logs / "alpha-City", [True, True, True, False])
    write_run(logs / "beta-City", [True, False, False, False])
    wh.ingest(logs)
    return wh


@needs_tex
@pytest.mark.parametrize("layout", ["one-column", "two-column"])
def test_the_reference_logs_compile_and_fit(reference_wh, tmp_path, layout):
    reference_wh.paper("out", layout=layout, compare=[("GPT4o", "Gemini")])
    assert compiled(tmp_path / "out") == compiled(tmp_path / "out", "supplement") == []
    assert pages("out") <= 3
    assert sorted(exhibits("out/section.tex")) == ["fig:failures", "fig:main", "tab:main"]
    page_of = dict(
        re.findall(r"label\{(.*?)\}\{\{.*?\}\{(\d+)", Path("out/supplement.aux").read_text())
    )
    assert page_of["tab:failures"] == "1"
    assert int(page_of["tab:class"]) <= int(page_of["fig:class"]) <= int(page_of["tab:height"])
    assert {"tab:class", "fig:height", "tab:compare-1"} < set(exhibits("out/appendix.tex"))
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
        "GPT4o/vs/Gemini/FS-1/forest/difference": "+3.0",
        "GPT4o/vs/Gemini/FS-Anomaly-1/total/difference": "-8.5",
        "GPT4o/vs/Gemini/FS-Anomaly-1/total/p": "0.035",
        "trials": "4,600",
    }
    assert {key: numbers("out")[key] for key in expected} == expected
    assert "Phi/FS-1/city/sem" not in numbers("out")
    verdict = "GPT4o is significantly worse than Gemini on FS-Anomaly-1;"
    assert numbers("out")["GPT4o/vs/Gemini/verdict"].startswith(verdict)
    written = Path("out/comparisons.tex").read_text()
    assert written.startswith(verdict)
    assert "in the ranking above it covers all pairs of models" in written
    assert "$-$8.5 points on FS-Anomaly-1 (" in written and "p = 0.035, n = 200" in written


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
    assert len({key.split("/")[0] for key in numbers("out") if key.startswith("a_b")}) == 2


@needs_tex
def test_a_paper_in_another_folder_can_input_the_section_and_its_numbers(two_models, tmp_path):
    two_models.paper(tmp_path / "out")
    preamble = r"\usepackage{graphicx}\input{out/numbers}"
    body = r"\input{out/section}\input{out/appendix}\typeout{rate=\result{alpha/FS-1/city/rate}.}"
    misfits(tmp_path, body, preamble=preamble)
    assert "out/figures/height.pdf" in Path("main.log").read_text().replace("\n", "")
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
    advice = two_models.check_paper("out").notes[0].advice
    cli(*shlex.split(advice.partition("flysearch-wh ")[2]))
    assert not two_models.check_paper("out")


def test_check_notices_an_edit_and_explains_a_bad_manifest(two_models):
    with pytest.raises(WarehouseError, match="without --check writes it"):
        two_models.check_paper("out")
    two_models.paper("out")
    macros = Path("out/numbers.tex")
    macros.write_bytes(macros.read_bytes().replace(b"\n", b"\r\n"))
    assert not two_models.check_paper("out")
    macros.write_text(macros.read_text().replace("75.0", "95.0"))
    Path("out/tables/main.tex").write_text("95.0")
    Path("out/figures/main.pdf").unlink()
    assert changes(two_models.check_paper("out")) == {
        "figures/main.pdf": "missing",
        "numbers.tex": "edited",
        "tables/main.tex": "edited",
    }
    manifest = json.loads(Path("out/manifest.json").read_text())
    del manifest["files"], manifest["choices"]  # as an earlier release wrote it
    Path("out/manifest.json").write_text(json.dumps(manifest))
    assert changes(two_models.check_paper("out")) == {"manifest.json": "lists no files"}
    Path("out/manifest.json").write_text("[]")
    with pytest.raises(WarehouseError, match="not the manifest of a paper"):
        two_models.check_paper("out")


def test_a_job_writes_a_paper(two_models):
    Path("job.toml").write_text(
        'warehouse = "flysearch.duckdb"\nlogs = ["logs"]\nreports = "reports"\n'
        '[paper]\nlayout = "two-column"\ncompare = [["alpha", "beta"]]\n'
        'parts = "main"\nuncertainty = "sem"\nmargin = 0.05\n'
    )
    Warehouse.run_job("job.toml")
    assert numbers("reports/latest/paper")["alpha/vs/beta/FS-1/city/difference"] == "+50.0"
    assert not two_models.check_paper("reports/latest/paper", parts="main", uncertainty="sem")
    assert "Within a margin of 5 points" in Path("reports/latest/paper/comparisons.tex").read_text()


def test_used_in_lists_only_what_the_text_uses(two_models, logs):
    two_models.paper("out", parts="main")
    write_run(logs / "beta-City", [True, False, False, False, True])
    two_models.ingest(logs)
    assert changes(two_models.check_paper("out"))["tables/main.tex"] == "out of date"
    Path("paper.tex").write_text(
        "\\input{out/numbers}\\input{own}\\input{paper}\n"
        "\\result{alpha/FS-1/city/rate} % \\result{old} \\input{old}\n"
        " % \\result{trials}\n"
        r"\iffalse \result{older} \fi \begin{verbatim}\result{KEY}\end{verbatim}"
    )
    with pytest.raises(WarehouseError, match=r"paper\.tex inputs own, which does not exist"):
        two_models.check_paper("out", used_in="paper.tex")
    Path("own.tex").write_text(r"\input{\chapters/one}")
    checked = two_models.check_paper("out", used_in="paper.tex")
    assert not checked and r"not read: \chapters/one" in checked.notes[-1]
    Path("own.tex").write_text(
        r"5\% \url{x.org/a%20b} \result{beta/FS-1/city/rate}"
        "\n"
        r"\newcommand{\n}[1]{\result{#1/FS-1/total/n}}"
        r"\result{gamma/rate} \includegraphics[width=3in]{out/figures/main}"
    )
    assert changes(two_models.check_paper("out", used_in=["paper.tex"])) == {
        "beta/FS-1/city/rate": "40.0",
        "beta/FS-1/total/n": "5",
        "gamma/rate": "no such result",
        "figures/main.pdf": "out of date",
    }
    Path("own.tex").write_text(r"\input{out/section}")
    listing = cli("paper", "--out", "out", "--check", "--used-in", "paper.tex", code=1).stdout
    assert "tables/main.tex" in listing and "beta/" not in listing
    for text in ("", r"\input{out/numbers} No figure is quoted."):
        Path("own.tex").write_text(text)
        with pytest.raises(WarehouseError, match=r"own\.tex quotes no \\result and inputs no"):
            two_models.check_paper("out", used_in="own.tex")
    with pytest.raises(WarehouseError, match=r"lost\.tex cannot be read"):
        two_models.check_paper("out", used_in="lost.tex")


def test_parts_and_the_style_choose_what_is_written(two_models):
    cli("paper", "--out", "out", "--parts", "main,class", "--uncertainty", "sem", "--by", "suite")
    assert {path.stem for path in Path("out").glob("[tf]*/*")} == {"main", "class"}
    for name in ("main", "class"):
        table = Path(f"out/tables/{name}.tex").read_text()
        assert " 25.0}" in table and "[19.4" not in table
    written = contents("out")
    command = json.loads(written["manifest.json"])["command"].split()[1:]
    cli(*command, "--db", Path(two_models.path).absolute(), cwd="out")
    assert contents("out") == written
    with pytest.raises(WarehouseError, match="these differ"):
        two_models.check_paper("out", uncertainty="none")
    two_models.paper("out", parts=["failures"])
    assert exhibits("out/section.tex") == ["tab:failures", "fig:failures"]
    assert not Path("out/appendix.tex").exists()
    for options, message in (
        ({"parts": "mian"}, "no part 'mian'"),
        ({"parts": "curve"}, "needs --curve"),
        ({"baseline": "alpha"}, "needs --curve"),
        ({"margin": 0.1}, "needs --compare"),
    ):
        with pytest.raises(WarehouseError, match=message):
            two_models.paper("out", **options)


def test_ablations_and_unscored_failures_reach_every_table(two_models, logs):
    (write_episode(logs / "alpha-City" / "4", seed=4) / "object_bbox.txt").write_text("?")
    two_models.ingest(logs)
    two_models.label("beta-City", ablation=True)
    two_models.paper("out", everything=True, unscored="fail")
    found = numbers("out")
    assert found["alpha/FS-1/city/rate"] == found["alpha/FS-1/outcome/success/share"]
    assert found["alpha/FS-1/outcome/unscored/count"] == "1"
    for name in ("main", "class", "height", "failures"):
        assert "beta" in Path(f"out/tables/{name}.tex").read_text()
    assert not two_models.check_paper("out")


@needs_tex
def test_a_sweep_gets_its_curve_and_a_short_table_that_keeps_the_baseline(wh, tmp_path):
    rows = [f"tuned,{step},t{n},{int(n <= step)}" for step in range(1, 37) for n in range(40)]
    rows += [f"base,,t{n},{int(n < 1)}" for n in range(40)]
    Path("sweep.csv").write_text("\n".join(["model,step,task,success", *rows]))
    wh.ingest("sweep.csv")
    wh.paper("out", curve="tag.step", baseline="base", uncertainty="none")
    assert compiled(tmp_path / "out") == compiled(tmp_path / "out", "supplement") == []
    assert pages("out") <= 2
    assert exhibits("out/section.tex") == ["tab:top", "fig:curve"]
    top = Path("out/tables/top.tex").read_text()
    assert "12 of 37 rows" in top and "base &" in top and "step=36" in top
    expected = {
        "curve/best/step": "36",
        "curve/best/rate": "92.5",
        "curve/9/rate": "25.0",
        "curve/9/baseline/difference": "+22.5",
    }
    assert {key: numbers("out")[key] for key in expected} == expected
    assert "is step 36, with 92.5" in Path("out/curve.tex").read_text()
    assert not wh.check_paper("out")


def test_a_paper_says_what_it_leaves_out_and_which_methods_it_used(wh):
    rows = [
        f"tuned-{step}-{seed},tuned,{step},{seed},s,{place},t{n},{int(n < 9 * step + seed)}"
        for step in (0, 1, 2)
        for seed in (1, 2, 3)
        for place in ("web", "shell", "")
        for n in range(24)
    ]
    rows += [f"base,base,,,s,{place},t{n},0" for place in ("web", "shell", "") for n in range(24)]
    rows += ["base,base,,,s,web,lost,"]
    Path("s.csv").write_text(
        "\n".join(["run,model,step,seed,suite,environment,task,success", *rows])
    )
    wh.ingest("s.csv")
    assert wh.check()[0]["detail"] == "result lost"
    wh.paper("out", parts="main", compare=[("tuned", "base")])
    methods, compared = (Path(f"out/{name}.tex").read_text() for name in ("methods", "comparisons"))
    assert "counted in no total: s (no environment), with 240 trials." in methods
    assert r"Rates with replicates have 95\% t intervals over replicates and tasks" in methods
    assert r"Rates without replicates have 95\% Clopper-Pearson intervals." in methods
    assert "+83.3 points on s (no environment) for tuned (step=2)" in compared
    assert "step=0" not in compared
    assert numbers("out")["base/s/no-environment/n"] == "24" and "base/s/n" not in numbers("out")
    wh.paper("out", parts="curve", model="tuned", curve="tag.step", baseline="base")
    assert "baseline is not among the trials counted" in Path("out/methods.tex").read_text()
    assert not [key for key in numbers("out") if key.startswith("base/")]
