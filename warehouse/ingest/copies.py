"""Warning of duplicates, towards which the identity rule errs."""

from collections.abc import Iterator

from warehouse.ingest.stored import StoredCatalog
from warehouse.output.notes import listed


def copy_warnings(stored: StoredCatalog, grown_runs: set[int]) -> Iterator[str]:
    """Yield a warning for each duplicate that one of the runs that have grown is part of."""
    runs = stored.catalog.runs
    grown = {runs[id].name for id in grown_runs & runs.keys()}
    query = (
        "select original_run, is_identical, list(run order by run_id) from run_copies "
        "group by all order by all"
    )
    for original, is_identical, copies in stored.fetch(query) if grown else ():
        if not grown.isdisjoint([original, *copies]):
            looks = "look like copies" if copies[1:] else "looks like a copy"
            every = "every" if is_identical else "nearly every"
            yield (
                f"Warning: {', '.join(copies)} {looks} of {original}: {every} result is "
                "the same. All are kept; `remove RUN` drops one."
            )
    query = "select containing_run, list(run) from contained_eval_runs group by all order by 1"
    has_payloads = any(runs[id].kind == "evaluations" for id in grown_runs & runs.keys())
    for whole, parts in stored.fetch(query) if has_payloads and len(runs) > 1 else ():
        if not grown.isdisjoint([whole, *parts]):
            yield (
                f"Warning: {whole} holds every result of {listed(parts)} too, and both count. "
                "`remove RUN` drops a run."
            )
