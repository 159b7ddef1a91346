"""The TeX appendix, compiled with real pdflatex."""

import io
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image
from support import CLAIM, cli, write_episode, write_run

from warehouse import WarehouseError
from warehouse.analysis import RunAnalyser, generate_report
from warehouse.output.escape import tex

needs_tex = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")) and os.environ.get("CI") != "true",
    reason="pdflatex or pdftotext is not installed",
)

PAPER = r"""\documentclass{article}
\usepackage{dramatist,graphicx,enumitem}
\begin{document}\input{fragment}\end{document}
"""
HOSTILE = [
    "[first] *star & # $ % \\ { } ^ ~ _ ^^5cbye }}} ]",
    r"\input{secret} \end{drama} \end{document} \write18{touch ran}",
    "```python\ndef f():\n\treturn {'a': \"b\"}  # --- <x> | y\n```",
    "\N{HELICOPTER} 我找到了 é e\u0301 \x00 \x1b[2J \u202e \x0c \ud800",
    "W" * 5000 + "\n\n\n\n" + "漢" * 1000,
    "",
    "x" * 250_000,
    "last words " + CLAIM,
]
COLOURS = ["red", "green", "blue"]


def pdf_text(path):
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, text=True).stdout


def compile_fragment(fragment):
    """The text of the fragment in a paper that loads only the three packages."""
    Path("paper.tex").write_text(PAPER)
    Path("fragment.tex").write_text(fragment)
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"]
    done = subprocess.run([*command, "paper"], capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    log = Path("paper.log").read_text(errors="replace")
    assert not re.findall(r"Overfull \\hbox.*|Missing character.*", log)
    return pdf_text("paper.pdf")


def report(*arguments, **keywords):
    generate_report(*arguments, file=(file := io.StringIO()), **keywords)
    return file.getvalue()


def frames_in(fragment):
    return re.findall(r"keepaspectratio\]\{(.*)\}\}", fragment)


def with_example(folder):
    """An episode of two glimpses: the example picture is red, and the frames green and blue."""
    file = write_episode(folder) / "simple_conversation.json"
    example = '["user", "The object you\'re looking for is similar to this."], ["user", "image"], '
    file.write_text(file.read_text().replace('["user", "image"]', example + '["user", "image"]', 1))
    for number, colour in enumerate(COLOURS):
        Image.new("RGB", (8, 8), colour).save(folder / f"{number}.png")
    return folder


def test_dashes_and_quotes_do_not_merge():
    assert tex("a---b {--x} ''") == r"a-{}-{}-b \{-{}-x\} '{}'"


def test_a_report_skips_folders_before_it_filters(logs, capsys):
    write_run(logs / "m", [True, False, True, False, True, True])

    def passes(run):
        return RunAnalyser(run).success_criterion_satisfied()

    generate_report("My model", logs, passes, "m", startfrom=2)
    assert re.findall(r"My model: m/(\d)", capsys.readouterr().out) == ["2", "4"]
    chart, *others = sorted(Path("images/m").iterdir())
    assert len(others) == 3
    chart.write_text("retouched")
    report("M", logs, passes, "m", 1, startfrom=1)
    assert chart.read_text() == "retouched"
    report("M", logs, passes, "m", 1, True, startfrom=1)
    assert Image.open(chart).format == "PNG"


def test_each_turn_has_its_own_frame_and_a_damaged_one_a_note(logs):
    folder = with_example(logs / "m" / "0")
    fragment = report("M", str(logs), lambda run: True, "m")
    shown = [Image.open(path).getpixel((0, 0)) for path in frames_in(fragment)]
    assert shown == [(255, 0, 0), (0, 128, 0), (0, 0, 255)]
    assert [len(frames_in(part)) for part in fragment.split("Glimpse ")] == [1, 1, 1]
    (folder / "1.png").write_bytes((folder / "1.png").read_bytes()[:45])
    parts = report("M", logs, None, "m").split("Glimpse ")
    assert [len(frames_in(part)) for part in parts] == [1, 0, 1]
    assert "frame is damaged" in parts[1]


def test_frames_of_another_flight_or_of_vanished_logs_are_left_out(logs, wh):
    folder = with_example(logs / "m" / "0")
    wh.ingest(logs)
    (folder / "1_coords.txt").write_text("(7, 7, 7)")
    fragment = wh.appendix("out").with_name("appendix.tex")
    assert len(frames_in(fragment.read_text())) == 2
    shutil.rmtree(logs)
    wh.appendix("out")
    assert "not in the logs" in fragment.read_text()
    assert len(list(Path("out/images/m").iterdir())) == 2


def test_the_command_filters_and_says_how_to_get_tex(logs, wh, tmp_path):
    wh.ingest(write_run(logs / "m", [True, False, False]))
    arguments = ("appendix", "--out", "out", "--outcome", "claimed_too_high", "--limit", 1, "--pdf")
    done = cli(*arguments, code=1, env={**os.environ, "PATH": str(tmp_path)})
    assert "first 1 of 2" in done.stderr
    assert "apt install texlive" in done.stderr
    assert re.findall(r"m: m/(\d)", Path("out/appendix.tex").read_text()) == ["1"]
    with pytest.raises(WarehouseError, match="outcomes are: claimed_too_high, success"):
        wh.appendix("out", outcome="crashed")


def test_a_users_own_main_file_is_not_overwritten(logs, wh):
    wh.ingest(write_run(logs / "m", [True]))
    Path("main.tex").write_text("my paper")
    with pytest.raises(WarehouseError, match=r"main\.tex"):
        wh.appendix(".")
    assert Path("main.tex").read_text() == "my paper"


@needs_tex
def test_any_text_compiles_and_stays_text(logs):
    run = "v1.0 (new)_é/a%b #{c}"
    path = [(0, 0, 50 - number) for number in range(len(HOSTILE))]
    write_episode(logs / run / "0", path=path, replies=HOSTILE, passed_object_name=HOSTILE[1])
    with_example(logs / run / "1")
    Path("secret.tex").write_text("LEAKED")
    fragment = report(r"[A&B] \x_1 " + "m" * 80, logs, None, run)
    assert max(map(len, fragment.splitlines())) < 300
    text = compile_fragment(fragment)
    joined = "".join(text.split())
    assert "LEAKED" not in text
    for words in (
        r"\input{secret}\end{drama}",
        "[U+1F681][U+6211]",
        "lastwords",
        "#---<x>|y",
        "&#$%\\{}",
    ):
        assert words in joined
    assert sum(map(len, re.findall("x{4,}", text))) == 250_000
    assert joined.count("[U+6F22]") == 1000


@needs_tex
def test_real_episodes_with_images_compile(extras_wh):
    where = "episode_id in (select episode_id from episode_locations where image_count > 0)"
    done = cli("appendix", "--out", "out", "--where", where, "--pdf", "--db", extras_wh.path)
    assert done.stdout == "out/main.pdf\n"
    text, fragment = pdf_text("out/main.pdf"), Path("out/appendix.tex").read_text()
    rows = extras_wh.query(f"select run, episode, glimpses from episode_outcomes where {where}")
    assert len(rows) == 5
    assert all(f"{run}/{episode}" in text for run, episode, _ in rows.rows)
    assert len(frames_in(fragment)) == sum(rows.column("glimpses")) + 5


@needs_tex
def test_real_replies_with_code_fences_and_markdown_compile(reference_logs):
    def is_chosen(run):
        return run.path.name.partition("_")[0] in ("50", "105")

    text = compile_fragment(report("InternVL", reference_logs, is_chosen, "InternVL-ForestNew"))
    assert "InternVL-ForestNew/50" in text
    assert "InternVL-ForestNew/105" in text
    assert "### Action" in text
    assert "$schema" in text
