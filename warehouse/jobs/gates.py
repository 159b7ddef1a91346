"""A job's gates, which fail when a candidate is worse than its baseline, or may be."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from warehouse.errors import WarehouseError
from warehouse.jobs.config import Gate
from warehouse.jobs.memory import JobMemory
from warehouse.jobs.named_gates import judge_named
from warehouse.jobs.nightly_gates import NightlyGate
from warehouse.jobs.nights import Nights
from warehouse.jobs.silence import empty_file_findings, silence_findings
from warehouse.jobs.verdicts import GateFinding, JudgedGate, key_of
from warehouse.reports.sharing import SharedSnapshot


def judge_gates(
    gates: Sequence[Gate],
    shared: SharedSnapshot,
    nights: Nights,
    memory: JobMemory,
    now: datetime,
    empty_files: Sequence[str],
    *,
    accept: bool,
) -> list[JudgedGate]:
    """Judge each gate, and put the nights' verdicts into `memory`.

    A gate that cannot be judged fails, so that a misspelt name does not pass for ever. The first
    nightly gate also fails for the `empty_files`, which are inputs that gave no results.
    """
    uses: Counter[str] = Counter()
    first_nightly = next((gate for gate in gates if gate.is_nightly), None)
    all_judged = []
    for gate in gates:
        sides = " against ".join(filter(None, (gate.candidate, gate.baseline)))
        name = shared.masker.text(sides) or "the gate on silence"
        uses[sides] += 1
        # The margin is no part of the key, so that a gate keeps its level when that is changed.
        judged = JudgedGate(key_of((sides, uses[sides])), name)
        try:
            if gate.is_nightly:
                NightlyGate(gate, judged, nights, memory, accept=accept).judge()
            elif gate.baseline:
                judge_named(gate, judged, shared)
            if gate.max_silence:
                judged.findings += silence_findings(gate, nights, memory, now, accept=accept)
        except WarehouseError as error:
            # The rest of the message can name runs outside the job's filters, and is not published.
            cause = str(error).splitlines()[0].split(". ")[0].rstrip(".")
            judged.findings.append(GateFinding(f"{name} cannot be judged. {cause}.", "failed"))
        if gate is first_nightly:
            judged.findings += empty_file_findings(
                empty_files, nights, memory, may_name=not shared.is_filtered, accept=accept
            )
        all_judged.append(judged)
    return all_judged
