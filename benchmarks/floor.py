"""The baseline of an ingest: on one core, read and parse what scoring needs, and keep nothing.

Usage: floor.py LOG_ROOT, where episodes lie at LOG_ROOT/run/episode.
"""

import json
import os
import sys


def content(path: str) -> bytes:
    file = os.open(path, os.O_RDONLY)
    data = os.read(file, os.fstat(file).st_size)
    os.close(file)
    return data


def look_at(episode: str) -> None:
    files = os.listdir(episode)
    conversation = "simple_conversation.json"
    if conversation not in files:
        conversation = "conversation.json"
    for file in files:
        if file in (conversation, "scenario_params.json"):
            json.loads(content(f"{episode}/{file}"))
        elif file.endswith("_coords.txt") and file[0].isdigit():
            tuple(map(float, content(f"{episode}/{file}").strip()[1:-1].split(b",")))
        elif file == "object_bbox.txt":
            tuple(map(float, content(f"{episode}/{file}").split()))
        elif file == "termination.txt":
            content(f"{episode}/{file}")


if __name__ == "__main__":
    for run in os.listdir(sys.argv[1]):
        for name in os.listdir(f"{sys.argv[1]}/{run}"):
            look_at(f"{sys.argv[1]}/{run}/{name}")
