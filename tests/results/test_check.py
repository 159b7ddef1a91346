"""`check`."""

import shutil

from support import cli_rows, counts, write_episode, write_run


def test_check_reports_coverage_and_findings(wh, logs):
    for folder in write_run(logs / "official", [1] * 4).iterdir():
        for file in folder.iterdir():
            if file.name != "scenario_params.json":
                file.unlink()
    write_run(logs / "full", [1] * 4)
    assert counts(wh.ingest(logs)) == (4, 0, 0, 0, 0)
    [row] = cli_rows("check")
    assert row["detail"] == "4 of 4 in official: 0 missing, 0 extra, 0 repeated"
    run = write_run(logs / "partial", [1, 1])
    write_episode(run / "2", seed=1, prompt="Other words. It cannot exceed 120 meters.")
    write_episode(run / "3", seed=99, termination=None)
    shutil.copytree(logs / "official" / "3", run / "4")
    wh.ingest(logs)
    found = {row["check"]: row for row in cli_rows("check", code=1) if row["is_finding"]}
    assert {row["run"] for row in found.values()} == {"partial"}
    assert found["coverage"]["detail"] == "2 of 4 in official: 2 missing, 1 extra, 1 repeated"
    assert (found["unfinished"]["detail"], found["unscored"]["detail"]) == (
        "episode 3",
        "episode 4",
    )
    assert found["mixed_prompts"]["count"] == 2


def test_reference_runs_cover_the_official_sets(wh, reference_wh, reference_extras):
    shutil.copy(reference_wh.path, wh.path)
    wh.ingest(reference_extras / "templates")
    findings = [(row["check"], row["is_finding"]) for row in wh.check()]
    assert findings == [("stray_positions", True)] * 4 + [("coverage", False)] * 16
