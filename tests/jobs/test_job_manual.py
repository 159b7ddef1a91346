"""The examples of docs/scheduling.md work as they are printed."""

import os
import re
import subprocess
import sys
from pathlib import Path

import apprise
import pytest
import yaml
from support import PROJECT

from warehouse.jobs.config import load_job
from warehouse.jobs.schema import InputsSection, JobFile

PAGE = (PROJECT / "docs/scheduling.md").read_text()


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.S)


@pytest.mark.parametrize("text", blocks("toml"))
def test_each_job_file_is_valid(text, logs):
    Path("job.toml").write_text(text)
    assert load_job("job.toml").inputs


def test_every_key_is_in_the_manual():
    keys = {*JobFile.__struct_fields__, *InputsSection.__struct_fields__}
    assert keys <= set(re.findall(r"`\[*(\w+)\]*`", PAGE))


def test_apprise_understands_the_addresses():
    [text] = blocks("ini")
    addresses = [line for line in text.splitlines() if not line.startswith("#")]
    services = [
        apprise.Apprise.instantiate(each).service_name for each in addresses
    ]  # sends nothing
    assert list(map(str, services)) == ["E-Mail", "Slack"]


def test_the_step_for_ci_catches_a_regression_with_the_first_job(webhook):
    port, bodies = webhook
    Path("nightly.toml").write_text(blocks("toml")[0])
    Path("results").mkdir()
    steps = yaml.safe_load(blocks("yaml")[0])["jobs"]["nightly"]["steps"]
    [script] = [step["run"] for step in steps if step.get("name") == "Judge the results"]
    statuses = []
    for night, successes in (("2026-03-01", 36), ("2026-03-02", 10)):
        rows = "".join(f"t{n},{int(n < successes)}\n" for n in range(40))
        Path(f"results/{night}.csv").write_text(f"task_id,reward\n{rows}")
        environment = {
            "PATH": f"{Path(sys.executable).parent}:{os.defpath}",
            "PYTHONPATH": str(PROJECT),
            "HOME": os.getcwd(),
            "APPRISE_CONF": f"json://127.0.0.1:{port}",
            "GITHUB_STEP_SUMMARY": f"{night}.md",
        }
        statuses.append(subprocess.run(["bash", "-ec", script], env=environment).returncode)
    assert statuses == [0, 1]
    assert Path("2026-03-02.md").read_text() == Path("reports/latest/changes.md").read_text()
    [body] = bodies
    assert (body["title"], "my-agent" in body["message"]) == ("Nightly evaluation", True)
