"""Retrain the shipped agents, or those named, and write their cards."""

import argparse
import tempfile
from collections.abc import Mapping
from pathlib import Path

from harbor_gym.evaluation.scores import describe_success
from harbor_gym.training import cards
from harbor_gym.training.runs import RUNS, RunFolder
from harbor_gym.training.train import train


def print_validation(row: Mapping[str, float]) -> None:
    if "validation_success_rate" in row:
        print(f"  {row['steps']:>12,} steps: {100 * row['validation_success_rate']:.1f} %", flush=True)


def main() -> None:
    configs = cards.agent_configs()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(configs))
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--from-run", type=Path, metavar="RUN_DIR", help="ship this finished run as the one NAME")
    instead.add_argument("--rescore", action="store_true", help="keep the policies and renew the scores on the cards")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - configs.keys():
        parser.error(f"no agent is named {', '.join(unknown)}; choose from {', '.join(configs)}")
    if arguments.from_run and not (len(arguments.names) == 1 and RunFolder(arguments.from_run).is_finished):
        parser.error("--from-run takes one NAME and a finished run")
    for name in arguments.names or configs:
        if arguments.rescore:
            cards.rescore(name)
        elif arguments.from_run:
            cards.ship(name, RunFolder(arguments.from_run))
        else:
            RUNS.mkdir(exist_ok=True)
            run = RunFolder(Path(tempfile.mkdtemp(prefix=f"agent-{name}-", dir=RUNS)))
            print(f"training {name} in {run.path}", flush=True)
            train(configs[name], run, report=print_validation)
            cards.ship(name, run)
        print(f"{name}: {describe_success(cards.read_card(name)['score'])}")


if __name__ == "__main__":
    main()
