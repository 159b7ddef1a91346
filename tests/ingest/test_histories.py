"""Random histories of a lab's log folder, in which no ingest may lose or relabel a result."""

import itertools
import json
import shutil
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule
from support import MOVE, file_state, payload, write_episode

from warehouse import Warehouse

NAMES = st.sampled_from(["a/m", "b/m", "a/other", "latest"])
KINDS = st.sampled_from(["", ".jsonl"])  # a folder of flights, or a file of payloads
NUMBERS = st.lists(st.integers(0, 3), min_size=1, max_size=3, unique=True)
MODELS = st.sampled_from(["X", "Y"])

# Each finished flight and each payload carries a serial number that no other has.
STORED_SERIALS = """
select run_id, end_x_m::int as serial from episodes where termination is not null
union all
select run_id, action_type::int from eval_results
inner join eval_extra_actions using (result_id) inner join eval_actions using (action_id)
"""


class LabHistory(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = Path(tempfile.mkdtemp())
        self.logs = self.scratch / "logs"
        self.wh = Warehouse(self.scratch / "wh.duckdb")
        self.serials = itertools.count(1)
        self.ingested = set()
        self.zipped = {}  # the serial numbers in each archive

    def teardown(self):
        shutil.rmtree(self.scratch)

    @initialize()
    def start(self):
        self.write("anchor", "", [0], is_finished=True)
        for name, kind in itertools.product(["a/m", "latest"], ["", ".jsonl"]):
            self.write(name, kind, [0, 1], is_finished=True)
        self.ingest(prune=False, model=None)

    @rule(name=NAMES, kind=KINDS, numbers=NUMBERS, is_finished=st.booleans())
    def write(self, name, kind, numbers, is_finished):
        """Write new episodes or payloads, or make those with these numbers again."""
        path = self.logs / f"{name}{kind}"
        path.parent.mkdir(parents=True, exist_ok=True)
        lines = path.read_text().splitlines() if kind and path.exists() else []
        for number in numbers:
            serial = next(self.serials)
            if kind:
                ids = {"session_id": f"s{serial}"} if is_finished else {}
                lines[number : number + 1] = [json.dumps(payload(1, extra=[str(serial)], **ids))]
            else:
                ending = "glimpses ran out" if is_finished else None
                flown = {"path": [(0, 0, 50), (serial, 0, 40)], "replies": [MOVE, MOVE]}
                write_episode(path / str(number), seed=number, termination=ending, **flown)
        if kind:
            path.write_text("".join(f"{line}\n" for line in lines))

    @rule(old=NAMES, new=NAMES, kind=KINDS, how=st.sampled_from(["copy", "half", "move", "join"]))
    def transfer(self, old, new, kind, how):
        old, new = self.logs / f"{old}{kind}", self.logs / f"{new}{kind}"
        if old == new or not old.exists():
            return
        if how != "join":
            self._delete(new)
        new.parent.mkdir(exist_ok=True)
        if how == "move":
            old.rename(new)
        elif kind:
            lines = old.read_text().splitlines(keepends=True)
            with new.open("a") as file:
                file.writelines(lines[: 2 if how == "half" else None])
        else:
            left_out = shutil.ignore_patterns("[23]", "*conversation.json" * (how == "half"))
            shutil.copytree(
                old, new, ignore=left_out if how == "half" else None, dirs_exist_ok=True
            )

    @rule(name=NAMES, kind=KINDS)
    def zip(self, name, kind):
        if (path := self.logs / f"{name}{kind}").exists():
            shutil.make_archive(self.logs / "backup", "zip", path.parent, path.name)
            self.zipped = {"backup": self._serials_in(path)}

    @rule(name=NAMES, part=st.sampled_from(["", ".jsonl", "/0", "/1/simple_conversation.json"]))
    def delete(self, name, part):
        self._delete(self.logs / f"{name}{part}")

    @precondition(lambda self: self.ingested)
    @rule(choice=st.integers(0, 9), model=MODELS)
    def label(self, choice, model):
        names = self.wh.runs().column("run")
        self.wh.label(names[choice % len(names)], model=model)

    @rule(prune=st.booleans(), model=st.none() | MODELS)
    def ingest(self, prune, model):
        before = self._runs() if self.ingested else {}
        held = self.wh.query(STORED_SERIALS).rows if self.ingested else []
        self.wh.ingest(self.logs, prune=prune, model=model)
        after, stored = self._runs(), self.wh.query(STORED_SERIALS).rows

        on_disk = self._serials_in(self.logs).union(*self.zipped.values())
        self.ingested |= on_disk
        assert {serial for _, serial in stored} == self.ingested, "a finished item was lost"
        assert {serial for run, serial in stored if not after[run][2]} >= on_disk

        for run, (name, label, _) in before.items():
            assert run not in after or after[run][0] == name, "a run was renamed"
            assert run not in after or label in (None, after[run][1]), "a label changed"
        labelled = {(after[run][1], serial) for run, serial in stored}
        assert {(before[run][1], serial) for run, serial in held if before[run][1]} <= labelled
        assert "relations" not in self.wh.check().column("check")

        state = file_state(self.wh.path)
        self.wh.ingest(self.logs, prune=prune, model=model)
        assert file_state(self.wh.path) == state, "a second ingest changed something"

    def _runs(self):
        rows = self.wh.query("select run_id, name, model_label, is_archived from runs").rows
        return {row[0]: row[1:] for row in rows}

    @staticmethod
    def _serials_in(path):
        files = [path] if path.is_file() else path.rglob("*.jsonl")
        lines = (line for file in files for line in file.read_text().splitlines())
        ends = (each.with_name("1_coords.txt") for each in path.rglob("termination.txt"))
        return {int(json.loads(line)["extra_actions"][0]["type"]) for line in lines} | {
            int(end.read_text()[1:].split(",")[0]) for end in ends
        }

    @staticmethod
    def _delete(path):
        if path.is_dir():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)


TestLabHistory = LabHistory.TestCase
TestLabHistory.settings = settings(max_examples=12, stateful_step_count=20)
