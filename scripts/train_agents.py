"""Retrain the shipped agents, or those named, and write their cards."""

import argparse
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cards

from harbor_gym.evaluation.scores import describe_rates
from harbor_gym.specs.files import read_toml
from harbor_gym.training.config import resolve_config
from harbor_gym.training.runs import RUNS, RunFolder
from harbor_gym.training.train import train


def retrain(name: str) -> list[RunFolder]:
    RUNS.mkdir(exist_ok=True)
    runs: list[RunFolder] = []
    for file in cards.stages_of(name):
        config = resolve_config(read_toml(file)["task"], {"start_from": str(runs[-1].path)} if runs else {}, file)
        runs.append(RunFolder(Path(tempfile.mkdtemp(prefix=f"agent-{name}-", dir=RUNS))))
        print(f"training {name} in {runs[-1].path}", flush=True)
        train(config, runs[-1], report=print_validation)
    return runs


def print_validation(row: Mapping[str, Any]) -> None:
    if row["validation"]:
        print(f"  {row['steps']:>12,} steps: {describe_rates(row['validation'])}", flush=True)


def main() -> None:
    names = cards.agent_names()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--from-run", type=Path, nargs="+", metavar="RUN_DIR", help="ship this finished run, or these stages, as NAME"
    )
    parser.add_argument("--add", action="store_true", help="add the runs to the stages of the agent they started from")
    instead.add_argument("--rescore", action="store_true", help="keep the policies and renew the scores on the cards")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(names):
        parser.error(f"no agent is named {', '.join(unknown)}; choose from {', '.join(names)}")
    runs = [RunFolder(path) for path in arguments.from_run or ()]
    if runs and not (len(arguments.names) == 1 and all(run.is_finished for run in runs)):
        parser.error("--from-run takes one NAME and finished runs")
    if arguments.add and not (runs and len(cards.stages_of(arguments.names[0])) > 1):
        parser.error("--add takes --from-run, and an agent that was trained in stages")
    for name in arguments.names or names:
        if arguments.rescore:
            cards.rescore(name)
        else:
            cards.ship(name, runs or retrain(name), arguments.add)
        print(f"{name}: {describe_rates(cards.read_card(name)['score'])}")


if __name__ == "__main__":
    main()
