"""Synthetic results in the layouts of Harbor, SWE-bench, τ²-bench and lm-evaluation-harness."""

import json
from pathlib import Path

TIME = "2026-03-01T10-00-00.000001"


def write_json(path, value):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(json.dumps(value, indent=2))
    return Path(path)


def harbor_trial(task, reward, *, error=None, model="large", **fields):
    """A reward of None is a trial that was not verified."""
    rewards = reward if isinstance(reward, dict) else {"reward": reward}
    return {
        "task_name": task,
        "source": "terminal-bench",
        "config": {"agent": {"name": "helper", "model_name": "lab/large", "kwargs": {}}},
        "agent_info": {"name": "helper", "version": "1", "model_info": model and {"name": model}},
        "agent_result": {"cost_usd": 0.25, "n_input_tokens": 1000, "n_output_tokens": 50},
        "verifier_result": None if reward is None else {"rewards": rewards},
        "exception_info": error and {"exception_type": error, "exception_message": "It broke."},
    } | fields


def write_harbor(folder, trials, *, mean=None, planned=None):
    """The trials finish a minute apart, and their folders sort the other way round."""
    folder = Path(folder)
    for number, trial in enumerate(trials):
        name = f"{trial['task_name'].rpartition('/')[2]}__{999 - number}"
        times = {"started_at": f"2026-03-01T10:{number:02}:00Z"}
        times["finished_at"] = f"2026-03-01T10:{number:02}:30Z"
        write_json(folder / name / "result.json", {"id": f"{folder.name}-{number}"} | trial | times)
        write_json(folder / name / "agent/trajectory.json", [{"step": 1}])
    evals = {"helper__large__terminal-bench": {"metrics": [{"mean": mean}]}}
    job = {"n_total_trials": planned or len(trials), "stats": {"evals": evals}}
    write_json(folder / "result.json", job)
    write_json(folder / "config.json", {"datasets": [{"name": "terminal-bench", "version": "2.0"}]})
    return folder


def write_swe_bench(folder, model="lab__large-4.5", run="run.2", **lists):
    """Return the summary. By default 3 of 8 tasks are resolved, and 3 of the 4 that were tested."""
    lists = {
        "resolved": ["a", "b", "c"],
        "unresolved": ["d"],
        "empty_patch": ["e"],
        "error": ["f"],
        "incomplete": ["g", "h"],
    } | lists
    for task in (*lists["resolved"], *lists["unresolved"]):
        tests = {"FAIL_TO_PASS": {"failure": ["test_it"]}, "PASS_TO_PASS": {"failure": []}}
        report = {"patch_exists": True, "resolved": task in lists["resolved"]}
        place = Path(folder, "logs/run_evaluation", run, model, task, "report.json")
        write_json(place, {task: report | {"tests_status": tests}})
    summary = {"total_instances": 8, "resolved_instances": len(lists["resolved"])}
    summary |= {f"{kind}_ids": tasks for kind, tasks in lists.items()}
    return write_json(Path(folder, f"{model}.{run}.json"), summary)


def write_tau2(path, rewards, *, user="small", is_split=False):
    """Each task has two trials. A reward of None is an infrastructure error."""
    usage = {"prompt_tokens": 100, "completion_tokens": 10}
    simulations = [
        {
            "id": f"{user}-{number}",
            "task_id": str(number // 2),
            "trial": number % 2,
            "termination_reason": "infrastructure_error" if reward is None else "user_stop",
            "agent_cost": 0.5,
            "reward_info": {"reward": reward or 0.0, "reward_breakdown": {"DB": reward or 0.0}},
            "messages": [{"role": role, "usage": usage} for role in ("assistant", "user")],
        }
        for number, reward in enumerate(rewards)
    ]
    info = {
        "num_trials": 2,
        "user_info": {"implementation": "user_simulator", "llm": user},
        "agent_info": {"implementation": "llm_agent", "llm": "large", "llm_args": {"api_key": "k"}},
        "environment_info": {"domain_name": "airline"},
    }
    whole = {"info": info, "tasks": [{"id": str(n)} for n in range(len(rewards) // 2)]}
    for each in simulations if is_split else ():
        write_json(Path(path).with_name("simulations") / f"{each['id']}.json", each)
    return write_json(path, whole | ({} if is_split else {"simulations": simulations}))


def write_lm_eval(folder, tasks, groups=None, *, shots=0, time=TIME, names_filters=True):
    """`tasks` has each task's scores by filter. `groups` has each group's tasks and its figure."""
    figures = {}
    for task, by_filter in tasks.items():
        figures[task] = {"alias": task}
        lines = []
        for name, scores in by_filter.items():
            figures[task][f"exact_match,{name}"] = sum(scores) / len(scores)
            figures[task][f"exact_match_stderr,{name}"] = 0.1
            named = {"filter": name, "metrics": ["exact_match"]} if names_filters else {}
            lines += (
                {"doc_id": n, "target": "4", "filtered_resps": ["5"], "exact_match": score} | named
                for n, score in enumerate(scores)
            )
        Path(folder).mkdir(parents=True, exist_ok=True)
        text = "".join(json.dumps(line) + "\n" for line in lines)
        Path(folder, f"samples_{task}_{time}.jsonl").write_text(text)
    for group, (_, figure) in (groups or {}).items():
        figures[group] = {"alias": group} | ({"exact_match,none": figure} if figure else {})
    results = {
        "results": figures,
        "group_subtasks": {group: its for group, (its, _) in (groups or {}).items()},
        "versions": dict.fromkeys(tasks, 3.0),
        "n-shot": dict.fromkeys(tasks, shots),
        "config": {"model_args": "pretrained=lab/large,dtype=float16"},
        "date": time,
        "model_name": "lab/large",
    }
    return write_json(Path(folder, f"results_{time}.json"), results)
