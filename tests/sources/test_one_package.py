"""A source is one package: code outside warehouse/sources asks for abilities, and names none."""

import ast
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from inspect_support import sample, write_log
from support import payload, write_lines

import warehouse
from warehouse.sources.registry import TRAITS
from warehouse.store.layout import COLUMN_TYPES

PACKAGE = Path(warehouse.__file__).parent

# The files and folders that may name a source, by the reason.
EXEMPT = {
    "The models describe every table, and the layout is generated from them.": (
        *("store/models/", "store/layout.py"),
    ),
    "These programs exist for FlySearch and Automata, and use the library as a user's would.": (
        *("agents/", "analysis/", "demo/"),
    ),
    "`evals` gives Automata's own metrics.": (
        *("results/rates/evaluations.py", "reports/site/evaluation_section.py"),
    ),
    "Only a flight has a path and frames. Callers get here by the ability `positions`.": (
        *("episodes/flights.py", "episodes/description.py", "episodes/frames.py"),
        *("episodes/scoring.py", "trials/position_notes.py", "reports/appendix/pictures.py"),
        *("reports/site/flight_views.py", "reports/site/frames.py"),
    ),
    "`submit` and --published check logs against the rules of FlySearch's public leaderboard.": (
        *("reports/submission.py", "results/leaderboard/logs_on_disk.py"),
    ),
}
# The package exports Automata's classes, so any file may import them.
PUBLIC_MODULE = "warehouse.sources.automata.payloads"

NAMES = "|".join(TRAITS)
LABELS = {label for source in TRAITS.values() for label in (source.name, *source.run_kinds)}
TABLES = COLUMN_TYPES.keys() - {
    *("runs", "run_tags", "sources", "source_files", "problems", "ingests"),
    *("installed_queries", "notes_on_trials", "note_history"),
    *("arrivals", "arrived_trials", "job_states"),
}
# "table" is also an output format and a kind of relation, so it counts only beside "source".
PLAIN = "|".join(sorted(LABELS - {"table"}))
IN_CODE = re.compile(rf"(^|_)(is|has|are)_({PLAIN}|flight)($|_)|^_?({PLAIN.upper()})$")
IN_TEXT = re.compile(
    rf"^({PLAIN}|{'|'.join(table for table in TABLES if '_' in table)})$"
    rf"|'({PLAIN})'|\bsource\W+'table'|\b({NAMES})_trials"
    rf"|\b(from|join|into|update) ({'|'.join(TABLES)})\b"
)
IN_IMPORT = re.compile(rf"(?!{PUBLIC_MODULE})warehouse\.sources\.({NAMES})\b")


def mentions(code):
    """Yield the line and the text of each place at which Python code names a source."""
    tree, lines = ast.parse(code), code.splitlines()
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            is_table = node.value == "table" and "source" in lines[node.lineno - 1]
            found = IN_TEXT.search(node.value) or IN_IMPORT.search(node.value) or is_table
            found = found and node not in docstrings
        elif isinstance(node, ast.Import | ast.ImportFrom):
            module = getattr(node, "module", "")
            found = any(IN_IMPORT.search(f"{module}.{each.name}") for each in node.names)
        else:
            names = (getattr(node, field, None) for field in ("id", "attr", "arg", "name"))
            found = any(isinstance(name, str) and IN_CODE.search(name) for name in names)
        if found:
            yield node.lineno, lines[node.lineno - 1].strip()


@pytest.fixture(scope="module")
def found():
    """The mentions in each file outside warehouse/sources that has any."""
    by_file = {
        path.relative_to(PACKAGE).as_posix(): sorted(set(mentions(path.read_text("utf-8"))))
        for path in sorted(PACKAGE.rglob("*.py"))
        if not path.is_relative_to(PACKAGE / "sources")
    }
    return {file: lines for file, lines in by_file.items() if lines}


def test_no_code_outside_the_sources_names_one(found):
    exempt = tuple(path for paths in EXEMPT.values() for path in paths)
    assert [
        f"{file}:{line}: {text}"
        for file, lines in found.items()
        if not file.startswith(exempt)
        for line, text in lines
    ] == []


def test_every_exemption_is_needed(found):
    paths = [path for paths in EXEMPT.values() for path in paths]
    assert [path for path in paths if not any(file.startswith(path) for file in found)] == []


def test_no_script_or_template_of_a_report_names_a_source():
    files = [*PACKAGE.glob("reports/**/*.js"), *PACKAGE.glob("reports/**/*.html")]
    named = re.compile(rf"""source\W+["']({NAMES})["']|\b(is|has)_flights""")
    assert len(files) > 10
    assert [file.name for file in files if named.search(file.read_text("utf-8"))] == []


@pytest.mark.parametrize(
    "code",
    [
        'FLIGHTS = "flysearch"',
        "word = 'episode' if trials.is_flights else 'trial'",
        "def fates(old, new, is_flysearch): ...",
        'is_row = trial["source"] == "table"',
        """sql = f"from {runs} where kind != 'scenario_set'" """,
        """sql = "from trial_parameters where source = 'table'" """,
        'sql = "select distinct scorer from inspect_scores"',
        'sql = "from automata_trials"',
        "from warehouse.sources.inspect.files import LogFile",
        "from warehouse.sources import table",
    ],
)
def test_each_way_of_naming_a_source_is_noticed(code):
    assert list(mentions(code))


def test_a_question_imports_the_traits_and_no_reader(demo_wh):
    program = (
        f"import sys, warehouse; wh = warehouse.Warehouse({str(demo_wh.path)!r}); "
        "wh.success(); wh.leaderboard(); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert {"msgspec", "sqlalchemy", "alembic"}.isdisjoint(modules)
    assert {name for name in modules if re.match(rf"warehouse\.sources\.({NAMES})\.", name)} == {
        f"warehouse.sources.{name}.traits" for name in TRAITS
    }


def test_show_and_the_site_tell_the_same_of_a_trial(wh, tmp_path):
    wh.ingest(
        write_log(tmp_path / "log.eval", [sample("q1", total_time=1.5)]),
        write_lines(tmp_path / "nightly.jsonl", payload(True, False, session_id="s7")),
        write_lines(tmp_path / "rows.csv", "model,task,success,size", "m,t1,1,large"),
    )
    [script] = wh.report(tmp_path / "site").parent.glob("data/episodes-*.js")
    pages = json.loads(re.search(r"\{.*\}", script.read_text("utf-8"))[0])["episodes"]
    told = []
    for name, page in pages.items():
        printed = wh.show(name)
        own = [text for label, text in page["facts"] if label != "Repeat"]
        own += [
            page["reason"] or "",
            *(line for _, text in page["passages"] for line in text.split("\n")),
        ]
        assert [text for text in own if text not in printed] == []
        told += own
    assert {'match "C" (decides)', "1.5 s", "2 + 2?", "s7", "size = large"} <= set(told)
    assert str(tmp_path) not in script.read_text("utf-8")
