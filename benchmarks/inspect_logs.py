"""Synthetic logs in the `.eval` form of Inspect AI, which Inspect's own reader accepts."""

import json
import random
import zipfile
from pathlib import Path

_CREATED = "2026-01-01T00:00:00+00:00"


def write_inspect_logs(folder: Path, logs: int, samples: int) -> None:
    """Write one log for each of so many made-up models, all on the same samples."""
    folder.mkdir(parents=True)
    for number in range(logs):
        model, chance = f"synthetic/model-{number}", random.Random(number)
        spec = {
            **{name: f"{name[0]}{number:021d}" for name in ("eval_id", "run_id", "task_id")},
            "created": _CREATED,
            "task": "sums",
            "model": model,
            "dataset": {"samples": samples},
            "config": {"epochs": 1},
            "scorers": [{"name": "match"}],
        }
        start = {"version": 2, "eval": spec, "plan": {}}
        summaries = [_summary(sample, model, chance) for sample in range(samples)]
        members: dict[str, object] = {"_journal/start.json": start}
        for summary in summaries:
            messages = [
                {"role": "user", "content": summary["input"]},
                {"role": "assistant", "content": "Let me add these up. " * 100},
            ]
            members[f"samples/{summary['id']}_epoch_1.json"] = {**summary, "messages": messages}
        members |= {"summaries.json": summaries, "header.json": {**start, "status": "success"}}
        path = folder / f"2026-01-01T00-00-00+00-00_sums_{spec['task_id']}.eval"
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, json.dumps(content))


def _summary(sample: int, model: str, chance: random.Random) -> dict[str, object]:
    is_right = chance.random() < 0.6
    answer = str(2 * sample + (not is_right))
    return {
        "id": f"q{sample}",
        "epoch": 1,
        "input": f"What is {sample} + {sample}?",
        "target": str(2 * sample),
        "metadata": {"topic": "small" if sample < 100 else "large"},
        "scores": {"match": {"value": "IC"[is_right], "answer": answer, "explanation": answer}},
        "model_usage": {model: {"input_tokens": 60, "output_tokens": 500, "total_tokens": 560}},
        "total_time": round(chance.uniform(1, 9), 3),
        "working_time": 1.0,
        "uuid": f"{chance.getrandbits(88):022x}",
        "retries": 0,
        "completed": True,
    }
