"""What `report` writes, read as files."""

import csv
import html
import io
import re
import shutil
import tarfile

import pytest
from PIL import Image
from support import cli, write_episode, write_lines, write_run

from warehouse import WarehouseError
from warehouse.output.table import Table
from warehouse.reports.changes import Changes
from warehouse.reports.site import write_site
from warehouse.reports.site.draft import read_script
from warehouse.store.snapshot import open_snapshot
from warehouse.trials.selection import Selection

PAYLOAD = (
    '{"match_results": {"{\\"type\\": \\"read\\"}": "False"}, "extra_actions": [], '
    '"run_id": "tuned"}\n'
)


def sections(index):
    """By anchor, the text of each section."""
    found = re.findall(r'<section id="(\w+)">(.*?)</section>', index.read_text(), re.DOTALL)
    return {
        name: " ".join(html.unescape(re.sub(r"<.*?>", " ", body)).split()) for name, body in found
    }


def rows(index, name):
    return list(csv.DictReader(io.StringIO((index.parent / "tables" / f"{name}.csv").read_text())))


def holding(index, text):
    """The files of a site that have this text."""
    files = (path for path in index.parent.rglob("*") if path.is_file())
    return [path.name for path in files if text.encode() in path.read_bytes()]


def test_every_table_and_plot_can_be_downloaded(demo_site, demo_wh):
    page = demo_site.read_text()
    assert list(sections(demo_site)) == [
        *("leaderboard", "class", "height", "failures", "funnel", "behaviour", "factors"),
        *("costs", "pairwise", "versions", "health", "method"),
    ]
    links = set(re.findall(r'(?:href|src)="([^#"][^"]*)"', page))
    assert len({link.partition("?v=")[2] for link in links}) == 1
    files = [demo_site.parent / link.partition("?v=")[0] for link in links]
    assert [file for file in files if not file.is_file()] == []
    endings = [file.suffix for file in files]
    assert endings.count(".csv") == endings.count(".tex") == page.count("<table") >= 8
    plots = {file.stem for file in files if file.read_bytes().startswith(b"%PDF")}
    assert plots >= {"class", "height", "failures", "pairwise", "versions"}
    for ending, format in (("csv", "csv"), ("tex", "latex")):
        written = (demo_site.parent / f"tables/leaderboard.{ending}").read_text()
        assert written == demo_wh.leaderboard().render(format)


def test_the_page_has_no_words_of_the_terminal(demo_site):
    text = " ".join(sections(demo_site).values())
    assert re.findall(r"`|--\w+|\*|\b(?:ci low|is finding|true|false|p_adjusted)\b", text) == []
    assert "Claimed out of view The model said that it had found the target" in text


def test_no_rate_pools_benchmark_versions(demo_site):
    for name in ("class", "height", "failures"):
        eagle = [row for row in rows(demo_site, name) if row["model"] == "synthetic-eagle"]
        assert {row["benchmark_version"] for row in eagle} == {"1.0", "1.1"}


def test_filters_and_criterion_hold_everywhere(wh, logs, tmp_path):
    write_run(logs / "kept-City", [True, True, False], replies=["no", "no"], termination=None)
    write_run(logs / "secret-City", [True], termination=None)
    (logs / "evals.jsonl").write_text(PAYLOAD.replace("tuned", "secret-evals"))
    wh.ingest(logs, logs / "evals.jsonl")
    index = wh.report(tmp_path / "site", model="kept", criterion="unclaimed", confidence=0.9)
    assert holding(index, "secret") == []
    assert "index.js" in holding(index, "kept-City")
    for name in ("leaderboard", "class", "height"):
        assert [(row["n"], row["successes"]) for row in rows(index, name)] == [("3", "2")]
    assert [row["success"] for row in rows(index, "failures")] == ["2"]
    assert [(row["check"], row["count"]) for row in rows(index, "health")] == [("unfinished", "3")]
    for words in ("unclaimed", "90% Clopper-Pearson", "model kept", "10 m"):
        assert words in sections(index)["method"]


def test_filters_that_match_nothing_are_an_error(demo_wh, tmp_path):
    with pytest.raises(WarehouseError, match="No episode matches model nobody"):
        demo_wh.report(tmp_path / "site", model="nobody")
    with pytest.raises(WarehouseError, match="no_such_column"):
        demo_wh.report(tmp_path / "site", where="no_such_column")
    assert not (tmp_path / "site").exists()


def test_one_episode(wh, logs, tmp_path):
    write_episode(logs / "m-City" / "0")
    wh.ingest(logs)
    text = sections(wh.report(tmp_path / "site", environment="city"))
    assert "100.0 2.5\N{EN DASH}100.0" in text["leaderboard"]
    assert not {"pairwise", "versions", "factors", "evaluations", "health"} & set(text)
    assert "Nothing was found" in (tmp_path / "site/index.html").read_text()


def test_only_agent_evaluations(wh, tmp_path):
    (tmp_path / "evals.jsonl").write_text(PAYLOAD)
    wh.ingest(tmp_path / "evals.jsonl")
    index = wh.report(tmp_path / "site")
    assert list(sections(index)) == ["leaderboard", "evaluations", "method"]
    assert [(row["model"], row["n"]) for row in rows(index, "leaderboard")] == [("tuned", "1")]
    assert [(row["run"], row["results"]) for row in rows(index, "evaluations")] == [("tuned", "1")]
    assert rows(index, "missed-actions")[0]["action_type"] == "read"


def test_only_unscored_episodes_and_no_path_of_this_machine(wh, logs, tmp_path):
    (write_episode(logs / "m-City" / "0") / "object_bbox.txt").write_text("damaged")
    wh.ingest(logs)
    [(path,)] = wh.query("select path from ingest_problems").rows
    assert path.startswith(str(logs))
    changes = Changes(f"See {path}.", [("New <b>problems</b>", Table(("path",), [(path,)]))])
    with open_snapshot(wh.path) as snapshot:
        index = write_site(snapshot, Selection(), tmp_path / "site", changes=changes)
    text = sections(index)
    assert next(iter(text)) == "changes"
    assert re.search(r"See path-\w+/object_bbox.txt. New <b>problems</b>", text["changes"])
    assert "leaderboard" not in text and "no scored episode" in index.read_text()
    assert {"health.csv", "episodes-0.js"} <= set(holding(index, "m-City/0/object_bbox.txt"))
    assert holding(index, tmp_path.name) == []


def test_frames_and_episodes_can_be_left_out(wh, logs, tmp_path):
    folder = write_episode(logs / "m-City" / "0")
    Image.new("RGB", (50, 50), "red").save(folder / "0.png")
    (folder / "1.png").write_bytes((folder / "0.png").read_bytes()[:60])
    wh.ingest(logs)
    site = tmp_path / "site"
    wh.report(site)
    assert [path.name for path in site.glob("frames/*/*")] == ["0.jpg"]
    (site / "paper.pdf").write_text("mine")

    index = wh.report(site, images=False)
    assert not (site / "frames").exists() and holding(index, ".jpg") == []
    assert (site / "data/index.js").is_file()

    wh.report(site, episodes=False)
    assert not (site / "data").exists() and 'href="#episodes' not in index.read_text()
    assert (site / "paper.pdf").read_text() == "mine"


def test_the_reference_first_page_is_under_2_mb(reference_wh, tmp_path):
    index = reference_wh.report(tmp_path / "site")
    loaded = re.findall(r'(?:src|<link [^>]*href)="([^"?]+)', index.read_text())
    loaded.append("overview/charts.js")
    assert sum((index.parent / name).stat().st_size for name in {*loaded, index.name}) < 2e6
    assert sum(int(row["successes"]) for row in rows(index, "leaderboard")) == 793
    chunks = "".join(path.read_text() for path in index.parent.glob("data/episodes-*.js"))
    assert (chunks.count('"reason":'), chunks.count('"position":[')) == (4600, 28102)
    summary = " ".join(re.sub("<.*?>", " ", index.read_text().partition("<section")[0]).split())
    assert (
        "Leader of FS-1 Gemini 42.0% 95% interval 37.1\N{EN DASH}47.0, n=400 "
        "Sonnet and GPT4o cannot be told from it."
    ) in summary
    assert "Episodes with stray positions: 13." in summary


def test_evaluations_beside_flights_get_their_own_leaderboard(wh, logs, tmp_path):
    write_run(logs / "m-City", [True, False])
    (logs / "evals.jsonl").write_text(PAYLOAD)
    wh.ingest(logs)
    index = wh.report(tmp_path / "site")
    assert [row["model"] for row in rows(index, "leaderboard")] == ["m"]
    assert [row["model"] for row in rows(index, "leaderboard-automata")] == ["tuned"]
    index = wh.report(tmp_path / "site", where="glimpses > 0")
    assert holding(index, "tuned") == []


def test_frames_outlive_their_logs_and_missing_ones_are_reported(wh, logs, tmp_path):
    run = write_run(logs / "m-City", [True, False])
    for folder, colour in (("0", "red"), ("1", "blue")):
        Image.new("RGB", (50, 50), colour).save(run / folder / "0.png")
    wh.ingest(logs)
    site = wh.report(tmp_path / "site").parent
    frames = {path: path.read_bytes() for path in sorted(site.glob("frames/*/*"))}
    assert len(set(frames.values())) == 2

    shutil.move(logs, tmp_path / "moved")
    assert "frames of 2 flights were kept" in cli("report", "--out", site).stderr
    assert {path: path.read_bytes() for path in site.glob("frames/*/*")} == frames
    assert (site / "data/episodes-0.js").read_text().count("/0.jpg") == 2

    notes = []
    index = wh.report(tmp_path / "another", on_note=notes.append)
    assert [(note.kind, note.values) for note in notes] == [("frames_missing", {"count": 2})]
    assert "The frames of 2 flights are missing" in index.read_text()

    write_episode(logs / "m-City" / "1", seed=1, path=((10, 10, 50), (1, 1, 7)))
    wh.ingest(logs)
    wh.report(site)
    assert list(site.glob("frames/*/*")) == list(frames)[:1]  # the other flight is a new one


def test_samples_and_rows_are_described_without_their_paths(wh, reference, tmp_path):
    with tarfile.open(reference / "inspect-logs.tar.xz") as archive:
        archive.extractall(tmp_path / "inspect", filter="data")
    write_lines(tmp_path / "rows.csv", "model,task,success,size", "m,t1,1,large")
    wh.ingest(*(tmp_path / "inspect").rglob("scripted"), tmp_path / "rows.csv")
    index = wh.report(tmp_path / "site")
    shown = [
        trial
        for script in index.parent.glob("data/episodes-*.js")
        for trial in read_script(script)["episodes"].values()
    ]
    assert len(shown) == len(wh.table("trials"))
    [(asked, target)] = wh.query("select input, target from inspect_samples limit 1").rows
    assert [["Input", asked], ["Target", target]] in [trial["passages"][:2] for trial in shown]
    assert [["Parameters", "size = large"]] in [trial["passages"] for trial in shown]
    assert holding(index, str(tmp_path)) == []


def test_unscored_episodes_can_count_as_failures(wh, logs, tmp_path):
    (write_run(logs / "m-City", [True, False, True]) / "2" / "object_bbox.txt").unlink()
    wh.ingest(logs)
    index = wh.report(tmp_path / "site", unscored="fail", episodes=False)
    assert "33.3" in sections(index)["leaderboard"]
    assert "unscored 33.3% 1 of 3" in sections(index)["failures"]
    assert "as a failure" in sections(index)["method"]
