"""`failures --unscored fail`."""

import pytest
from support import write_run

from warehouse import WarehouseError


def test_unscored_flights_join_n_only_if_they_count_as_failures(wh, logs):
    write_run(logs / "run", [1, 0, 1])
    (logs / "run/2/object_bbox.txt").unlink()
    wh.ingest(logs)
    counts = [wh.failures(unscored=choice)[0] for choice in ("skip", "fail")]
    assert [(row["n"], row["success"], row["unscored"]) for row in counts] == [(2, 1, 1), (3, 1, 1)]
    with pytest.raises(WarehouseError, match="skip and fail"):
        wh.failures(unscored="pass")
