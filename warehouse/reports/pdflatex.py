"""Compiling a document with pdflatex."""

import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from warehouse.reports.sharing.masking import Masker

_HOW_TO_INSTALL_TEX = (
    "On Debian or Ubuntu: apt install texlive-latex-extra texlive-humanities lmodern. "
    "Elsewhere install TeX Live (tug.org/texlive) with dramatist and enumitem, "
    "or upload the folder to Overleaf."
)


def compile_pdf(folder: Path, passes: int = 1, name: str = "main") -> str | None:
    """Compile NAME.tex in `folder` to NAME.pdf. Return None, or the reason why that failed.

    A document with references takes two passes. The PDF has a fixed date, so that it can be the
    same file each time.
    """
    if not (pdflatex := shutil.which("pdflatex")):
        return f"pdflatex is not installed. {_HOW_TO_INSTALL_TEX}"
    flags = ["-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error"]
    with tempfile.TemporaryDirectory() as scratch:
        for _ in range(passes):
            done = subprocess.run(
                [os.path.abspath(pdflatex), *flags, f"-output-directory={scratch}", f"{name}.tex"],
                cwd=folder,
                # The log is masked, and so no path in it may be broken over two lines.
                env={"SOURCE_DATE_EPOCH": "0", **os.environ, "max_print_line": "10000"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                errors="replace",
            )
        if done.returncode == 0 and (pdf := Path(scratch, f"{name}.pdf")).is_file():
            shutil.move(pdf, folder / pdf.name)
            return None
    if missing := re.search(r"File `(\S+\.(?:sty|cls))' not found", done.stdout):
        return f"TeX lacks {missing[1]}. {_HOW_TO_INSTALL_TEX}"
    (folder / "pdflatex.log").write_text(Masker().text(done.stdout), encoding="utf-8")
    error = re.search(r"^! ?(.*)", done.stdout, re.MULTILINE)
    cause = error[1].rstrip(".") if error else f"exit status {done.returncode}"
    return f"pdflatex failed: {cause}. Its output is in pdflatex.log there."


def is_installed_with_tex(name: str) -> bool:
    """Whether TeX finds a file in its own folders, as it does glyphtounicode."""
    try:
        command = ["kpsewhich", "--", name]
        return not subprocess.run(command, capture_output=True, check=False).returncode
    except OSError:
        return False
