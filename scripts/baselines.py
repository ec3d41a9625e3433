"""Regenerate docs/baselines.md and its pictures.

Finished runs and scores in runs/baselines are reused, so the script can be stopped and started again. After
changing the physics or a task, delete that folder to train again, or only its .json files to score again.
"""

import argparse
import json
import platform
import time
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from harbor_gym.evaluation.envelope import ELEMENTS, measure_envelope
from harbor_gym.evaluation.episodes import evaluate
from harbor_gym.evaluation.plots import plot_envelope, plot_learning_curves
from harbor_gym.evaluation.scores import describe_success, summarise
from harbor_gym.specs.files import bundled
from harbor_gym.storage import write_atomically, write_csv
from harbor_gym.training.cards import CARD_EPISODES, agent_configs, read_card
from harbor_gym.training.config import resolve_config
from harbor_gym.training.curves import logs_by_setting
from harbor_gym.training.runs import RunFolder
from harbor_gym.training.sweep import Job

ROOT = Path(__file__).parents[1]
DOCS, WORK = ROOT / "docs", ROOT / "runs" / "baselines"
TASKS = ("docking", "crosswind", "seakeeping", "sailing")
SEEDS = (0, 1, 2)
SAC_SEEDS = (0,)
SHORTER_RUNS = {"crosswind": {"steps": 6_000_000}, "seakeeping": {"steps": 1_000_000}, "sailing": {"steps": 1_000_000}}
"""For the seeds other than the shipped one, where full runs would take too long."""
EPISODES = dict.fromkeys(TASKS, CARD_EPISODES) | {"sailing": 200}
MPC_EPISODES = 100
ENVELOPE_SECTORS, ENVELOPE_EPISODES = 12, 200
HEADING = ("policy", "success (95 % interval)", "episodes", "mean return", "time to success", "steps", "CPU minutes")

PAGE = """# Baselines

`python scripts/baselines.py` writes this page. Every policy runs the task's default options on the evaluation seeds
from 0 up, as `harbor-gym evaluate TASK --policy POLICY` does. Intervals are Wilson's. Steps and CPU minutes are
those of training, validation included, on one core ({processor}); for the other policies the minutes, in brackets,
are those of the evaluation. PPO uses the `config.toml` of the task's shipped agent and SAC
`configs/train/docking-sac.toml`, and a run's policy is its best in validation. The shipped agent is one of
the PPO seeds, and its settings were tuned on that seed. Where the other seeds show fewer steps, they were given
shorter runs to save CPU time. Scores are those of the present physics, but some policies were trained before its last
small changes, so training them again gives slightly different ones.

{tables}

## Other shipped agents

One training seed each.

{variants}

## Learning curves

Training episodes have exploration noise and the config's `[train_env]` options; validation has neither.

{curves}

## The Crosswind agent's envelope

![Success by wind speed and direction](images/crosswind_envelope.png)

The agent was trained in 4 to 8 m/s within 30 degrees of square to the slip. These are its success rates with the
wind from anywhere, over {envelope_episodes:,} episodes for each speed, with the task's gusts and current. A start is
into the wind when the wind comes from forward of the beam. [crosswind_envelope.csv](crosswind_envelope.csv) has
every cell, with its interval.

{envelope}

```
harbor-gym envelope crosswind --episodes {envelope_cell} --csv envelope.csv --plot envelope.png
```
"""


def remembered(name: str, compute: Callable[[], Any]) -> Any:
    path = WORK / f"{name}.json"
    if not path.exists():
        print(f"measuring {name}", flush=True)
        write_atomically(path, json.dumps(compute()))
    return json.loads(path.read_bytes())


def timed_score(task: str, policy: str, episodes: int) -> dict[str, Any]:
    evaluate(task, "random", range(1), {})  # so that compiling is not counted
    began_s = time.process_time()
    score = summarise(evaluate(task, policy, range(episodes), {}))
    return {"score": score, "cpu_s": time.process_time() - began_s}


def trained(task: str, algo: str, seed: int) -> tuple[Path, Mapping[str, Any]]:
    """The folder and record of that run: the shipped agent's if it has this seed, and trained now if need be."""
    if algo == "ppo" and (card := read_card(task))["seed"] == seed:
        return bundled("agents", task), card
    shipped_config = RunFolder(bundled("agents", task)).config_file if algo == "ppo" else None
    config = resolve_config(task, {"algo": algo, "seed": seed, **SHORTER_RUNS.get(task, {})}, shipped_config)
    job = Job(config, RunFolder(WORK / f"{task}-{algo}-seed{seed}"))
    if job.needs_training():
        print(f"training {job.folder.path.name}", flush=True)
        job.run()
    scored = remembered(job.folder.path.name, partial(timed_score, task, str(job.folder.path), EPISODES[task]))
    return job.folder.path, {**job.folder.read_record(), "score": scored["score"]}


def runs_of(task: str) -> Iterator[tuple[str, Path, Mapping[str, Any]]]:
    for algo, seeds in {"ppo": SEEDS, "sac": SAC_SEEDS if task == "docking" else ()}.items():
        for seed in seeds:
            path, record = trained(task, algo, seed)
            yield f"{algo.upper()}, seed {seed}" + ("" if path.parent == WORK else " (shipped)"), path, record


def row(label: str, record: Mapping[str, Any]) -> tuple[str, ...]:
    score, minutes = record["score"], record["cpu_s"] / 60
    time_s = score["mean_time_to_success_s"]
    cost = (f"{record['steps']:,}", f"{minutes:.1f}") if "steps" in record else ("", f"({minutes:.2f})")
    figures = (f"{score['episodes']:,}", f"{score['mean_return']:.2f}", "" if time_s is None else f"{time_s:.0f} s")
    return label, describe_success(score), *figures, *cost


def table(heading: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [heading, ("---",) * len(heading), *rows])


def task_section(task: str) -> str:
    policies = dict.fromkeys(("random", "pilot"), EPISODES[task])
    policies |= {"mpc": MPC_EPISODES} if task in ("docking", "crosswind") else {}
    records = {
        policy: remembered(f"{task}-{policy}", partial(timed_score, task, policy, episodes))
        for policy, episodes in policies.items()
    }
    records |= {label: record for label, _, record in runs_of(task)}
    rates = [100 * record["score"]["success_rate"] for label, record in records.items() if label.startswith("PPO")]
    seeds = f"{len(rates)} seeds" + (", in runs of unequal length" if task in SHORTER_RUNS else "")
    spread = f"PPO over {seeds}: mean {mean(rates):.1f} %, from {min(rates):.1f} to {max(rates):.1f} %."
    return f"## {task.capitalize()}\n\n{table(HEADING, [row(*entry) for entry in records.items()])}\n\n{spread}"


def publish_curves(task: str) -> str:
    picture = f"images/{task}_learning.png"
    plot_learning_curves(logs_by_setting(path for _, path, _ in runs_of(task)), DOCS / picture)
    return f"![{task.capitalize()}: success and return against training steps]({picture})"


def publish_envelope() -> str:
    wind = ELEMENTS["wind"]
    measure = partial(measure_envelope, "crosswind", "pretrained", wind, wind.levels)
    cells = remembered("crosswind-envelope", lambda: measure(ENVELOPE_SECTORS, ENVELOPE_EPISODES, 0, {}))
    write_csv(DOCS / "crosswind_envelope.csv", list(cells[0]), cells)
    plot_envelope(cells, wind, "The shipped Crosswind agent", DOCS / "images" / "crosswind_envelope.png")
    rows: list[tuple[str, ...]] = []
    for start in wind.starts:
        rates = []
        for level in wind.levels:
            ring = [
                cell for cell in cells if (cell["start"], cell[wind.level_key]) == (start, level) and cell["episodes"]
            ]
            successes = sum(cell["success_rate"] * cell["episodes"] for cell in ring)
            rates.append(f"{100 * successes / sum(cell['episodes'] for cell in ring):.0f} %")
        rows.append((start.replace("_", " the "), *rates))
    return table(("starts", *(f"{level:g} m/s" for level in wind.levels)), rows)


def processor() -> str:
    description = Path("/proc/cpuinfo")
    lines = description.read_text().splitlines() if description.exists() else []
    return next((line.partition(": ")[2] for line in lines if line.startswith("model name")), platform.machine())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=TASKS, help="measure this task and print its section, leaving the page alone")
    only = parser.parse_args().only
    for folder in (WORK, DOCS / "images"):
        folder.mkdir(parents=True, exist_ok=True)
    if only:
        print(task_section(only))
        return
    page = PAGE.format(
        processor=processor(),
        tables="\n\n".join(map(task_section, TASKS)),
        variants=table(HEADING, [row(name, read_card(name)) for name in agent_configs() if name not in TASKS]),
        curves="\n".join(map(publish_curves, TASKS)),
        envelope=publish_envelope(),
        envelope_episodes=ENVELOPE_SECTORS * ENVELOPE_EPISODES,
        envelope_cell=ENVELOPE_EPISODES,
    )
    write_atomically(DOCS / "baselines.md", page)


if __name__ == "__main__":
    main()
