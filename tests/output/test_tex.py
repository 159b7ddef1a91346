"""Any text becomes TeX that compiles without packages."""

import subprocess
from pathlib import Path

import pytest
from tex_support import needs_tex

from warehouse.output.escape import tex


@pytest.mark.parametrize(
    ("text", "command"),
    [
        ("\N{GREEK SMALL LETTER ALPHA}", r"\alpha"),
        ("ą", r"\k{a}"),
        ("a\N{COMBINING OGONEK}", r"\k{a}"),
        ("ș", r"\textcommabelow{s}"),
        ("≤", r"\leq"),
        ("中", "[U+4E2D]"),
        ("Ж", "[U+0416]"),
    ],
)
def test_a_character_gets_its_command_or_its_code_point(text, command):
    assert command in tex(text)


@needs_tex
@pytest.mark.parametrize("preamble", ["", r"\usepackage[T1]{fontenc}"])
def test_every_character_compiles_in_a_table(preamble):
    pieces = [piece for piece in map(tex, map(chr, range(0x10000))) if "[U+" not in piece]
    assert len(pieces) > 700
    body = "".join(f"\\begin{{tabular}}{{l}}x\\\\{p}x\\end{{tabular}}\n" for p in pieces)
    document = f"\\documentclass{{article}}{preamble}\\begin{{document}}\n{body}\\end{{document}}"
    Path("all.tex").write_text(document, encoding="ascii")
    done = subprocess.run(["pdflatex", "-interaction=nonstopmode", "all"], capture_output=True)
    assert done.returncode == 0, done.stdout.decode(errors="replace")
    assert b"Missing character" not in Path("all.log").read_bytes()
