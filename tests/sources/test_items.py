"""When a flight counts as finished, which decides whether it may replace a stored one."""

from support import write_episode


def test_a_legacy_folder_without_a_dialogue_does_not_replace_a_finished_flight(wh, logs):
    folder = logs / "run" / "1_r0"
    write_episode(folder, termination=None)
    wh.ingest(logs)
    again = {"path": ((10, 10, 50), (5, 5, 30)), "termination": None}
    (write_episode(folder, **again) / "simple_conversation.json").unlink()
    wh.ingest(logs)
    assert wh.query("select end_z_m from episodes").rows == [(8,)]
    write_episode(folder, **again)
    wh.ingest(logs)
    assert wh.query("select end_z_m from episode_outcomes").rows == [(30,)]
