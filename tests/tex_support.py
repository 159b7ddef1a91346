"""Compiling LaTeX in tests."""

import os
import re
import shutil
import subprocess

import pytest

needs_tex = pytest.mark.skipif(
    not (shutil.which("pdflatex") or os.environ.get("CI")), reason="pdflatex is not installed"
)


def compiled(folder, name="main"):
    """Compile NAME.tex, and return the lines of its log that say that something does not fit."""
    done = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", name],
        cwd=folder,
        capture_output=True,
        text=True,
        errors="replace",
    )
    assert done.returncode == 0, done.stdout[-2000:]
    return re.findall(r"Overfull.*|Float too large.*|Missing character.*", done.stdout)


def misfits(folder, body, options="", preamble=""):
    """Compile a document that loads only booktabs, and return what does not fit."""
    (folder / "main.tex").write_text(
        f"\\documentclass[{options}]{{article}}\\usepackage{{booktabs}}{preamble}\n"
        f"\\begin{{document}}\n{body}\n\\end{{document}}\n"
    )
    return compiled(folder)
