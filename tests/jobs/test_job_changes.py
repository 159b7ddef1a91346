"""What a report says has changed since the last."""

import shutil

import pytest
from inspect_support import sample, write_log
from PIL import Image
from support import payload, write_episode, write_lines, write_run

from warehouse.reports.changes import Changes


@pytest.fixture
def changes(wh, logs, tmp_path, monkeypatch):
    """changes() runs a job, and gives the summary and the sections of its report."""
    written, markdown = [], Changes.markdown
    monkeypatch.setattr(
        Changes, "markdown", lambda its, *names: written.append(its) or markdown(its, *names)
    )

    def since(filters=""):
        job = f'logs = "logs"\nprune = true\n[tables]\n[filters]\n{filters}'
        (tmp_path / "job.toml").write_text(job)
        result = wh.run_job("job.toml")
        since.markdown = result.changes_file.read_text()
        return result.summary, dict(written[-1].sections) if result.is_new else {}

    return since


BEFORE = "Against the night before"


def test_scenarios_flown_again_are_paired(changes, logs):
    for model in ("alpha", "beta"):
        write_run(logs / f"{model}-City-1", [False] * 15 + [True] * 5)
    changes()
    write_run(logs / "alpha-City-2", [True] * 20)
    write_run(logs / "beta-City-2", [True] * 5 + [False] * 15)
    summary, sections = changes()
    alpha, beta = sections[BEFORE]
    assert (alpha["n"], alpha["difference"], alpha["outcome"]) == (20, 0.75, "higher")
    assert (beta["only_a"], beta["only_b"], beta["outcome"]) == (5, 5, "no clear change")
    assert summary.startswith("1 rate is better than the night before. alpha on FS-1 city is")


def test_an_ablation_or_another_version_does_not_move_a_models_rate(changes, logs, wh):
    write_run(logs / "alpha-City-1", [False] * 8)
    changes()
    wh.ingest(write_run(logs / "alpha-City-2", [True] * 8), ablation=True)
    wh.ingest(write_run(logs / "alpha-City-3", [True] * 8), benchmark_version="9")
    assert BEFORE not in changes()[1]


def test_an_episode_that_was_caught_in_flight_is_not_paired_with_itself(changes, logs):
    for number in range(8):
        write_episode(logs / f"alpha/{number}", seed=number, path=[(9, 9, 50)], termination=None)
    changes()
    write_run(logs / "alpha", [True] * 8)
    assert BEFORE not in changes()[1]


def test_a_move_without_new_flights_is_not_tested(changes, logs):
    write_run(logs / "alpha", [True] * 2 + [False] * 10)
    changes()
    summary, sections = changes("threshold = 50")
    assert "Changed: the job file." in summary
    assert not sections
    shutil.rmtree(logs / "alpha/0")
    summary, sections = changes("threshold = 50")
    assert BEFORE not in sections
    assert "1 replaced or dropped episode." in summary


def test_renaming_makes_no_episode_new(changes, logs, wh):
    write_run(logs / "beta", [True, False, True])
    changes()
    (logs / "beta").rename(logs / "gamma")
    wh.label("beta", name="gamma", model="gamma")
    summary, sections = changes()
    assert "no new runs" in summary
    assert sections["Runs and episodes"].column("change") == ["was named beta; model was beta"]


def test_only_new_problems_are_listed_and_names_stay_text(changes, logs):
    run = write_run(logs / "a|<b>", [True] * 3)
    (run / "0/object_bbox.txt").write_text("broken")
    changes()
    (run / "1/object_bbox.txt").write_text("broken")
    summary, sections = changes()
    assert sections["New problems"].column("where") == [f"{run.name}/1/object_bbox.txt"]
    assert "1 new problem" in summary
    assert r"a\|&lt;b&gt;" in changes.markdown
    assert "<b>" not in changes.markdown


def test_evaluations_that_repeat_their_tasks_are_a_new_night(changes, logs):
    earlier = [payload(True, session_id=f"s{n}") | {"task_id": f"t{n}"} for n in range(20)]
    write_lines(logs / "nightly.jsonl", *earlier)
    changes()
    later = [payload(False, session_id=f"t{n}") | {"task_id": f"t{n}"} for n in range(20)]
    write_lines(logs / "nightly.jsonl", *earlier, *later)
    summary, sections = changes()
    [row] = sections[BEFORE]
    assert (row["rate_b"], row["rate_a"], row["outcome"]) == (1, 0, "lower")
    assert "20 new evaluation results" in summary


def test_each_source_has_a_section_in_its_own_words(changes, logs):
    write_run(logs / "alpha", [True])
    changes()
    write_lines(logs / "nightly.jsonl", payload(True))
    write_log(logs / "log.eval", [sample("q1"), sample("q2")])
    summary, sections = changes()
    assert "2 new runs, 2 new samples, 1 new evaluation result." in summary
    assert sections["Runs and samples"].column("samples") == [2]
    assert sections["Runs and evaluation results"].column("results") == [1]


def test_a_run_with_nothing_scored_is_new_once(changes, logs):
    write_run(logs / "alpha", [True])
    changes()
    (write_episode(logs / "beta" / "0") / "object_bbox.txt").unlink()
    summary, sections = changes()
    assert "1 new run, 1 new problem." in summary
    assert sections["Runs and episodes"].column("change") == ["new, with nothing scored"]
    assert "Nothing is new" in changes()[0]
    write_episode(logs / "beta" / "0", seed=5)
    summary, sections = changes()
    assert ": 1 new episode." in summary
    assert sections["Runs and episodes"].column("change") == ["scored for the first time"]


def test_no_output_names_a_run_outside_the_filter_or_a_path(wh, logs, tmp_path):
    for run in ("Asecret-City", "Good-City"):  # the second is a copy of the first
        (write_run(logs / run, [True, False, True]) / "2" / "object_bbox.txt").unlink()
    (logs / "secret.tar.gz").write_text("damaged")
    outputs = '[site]\n[tables]\nnames = ["runs", "check", "success"]\n'
    for filters in ("", '[filters]\nmodel = ["G*"]\n'):
        (tmp_path / "job.toml").write_text(f'logs = ["logs"]\n{outputs}{filters}')
        (write_episode(logs / "Asecret-City" / str(len(filters) + 3)) / "0_coords.txt").write_text(
            ""
        )
        (write_episode(logs / "Good-City" / str(len(filters) + 3)) / "0_coords.txt").write_text("")
        report = wh.run_job("job.toml").report
    assert "Good-City" in (report / "changes.md").read_text()
    files = [path for path in report.rglob("*") if path.is_file()]
    for private in (b"secret", str(tmp_path).encode()):
        assert [path.name for path in files if private in path.read_bytes()] == []


def test_a_job_keeps_the_frames_of_its_last_report(wh, logs, tmp_path):
    Image.new("RGB", (50, 50)).save(write_episode(logs / "m-City" / "0") / "0.png")
    (tmp_path / "job.toml").write_text('logs = ["logs"]\nkeep = 1\n[site]\n')
    wh.run_job("job.toml")
    shutil.rmtree(logs / "m-City")
    write_run(logs / "n-City", [False])
    assert [path.name for path in wh.run_job("job.toml").report.glob("site/frames/*/*")] == [
        "0.jpg"
    ]
