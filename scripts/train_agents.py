"""Retrain the shipped agents, or those named, and write their cards."""

import argparse
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import cards

from harbor_gym.envs.batch import Batch
from harbor_gym.evaluation.scores import describe_rates
from harbor_gym.policies.network import Network, read_network
from harbor_gym.registry import find_task
from harbor_gym.specs.files import bundled
from harbor_gym.training.runs import RUNS, RunFolder
from harbor_gym.training.session import Session
from harbor_gym.training.train import train

# How far an agent's weights are moved from its run's best policy towards its last. agents/README.md says why.
SHARE_OF_LAST = {"docking-v1": 0.75}


def last_policy(run: RunFolder) -> Network:
    config = run.read_config()
    batch = Batch(find_task(config.task).task, 1, **config.env)
    return Session(config, run, batch, batch, print).network()


def blended_policy(name: str, run: RunFolder) -> Network | None:
    """`None` for an agent that is simply its run's best policy."""
    if not (share := SHARE_OF_LAST.get(name)):
        return None
    best, last = read_network(run.policy_file), last_policy(run)

    def blend(of_best: Any, of_last: Any) -> Any:
        return (1 - share) * of_best + share * of_last

    layers: Any = [tuple(map(blend, *pair)) for pair in zip(best.layers, last.layers, strict=True)]
    return Network(last.header, blend(best.mean, last.mean), blend(best.std, last.std), layers)


def ship(name: str, run: RunFolder) -> None:
    cards.ship(name, run)
    if blend := blended_policy(name, run):
        blend.save(RunFolder(bundled("agents", name)).policy_file)
        cards.rescore(name)


def print_validation(row: Mapping[str, Any]) -> None:
    if row["validation"]:
        print(f"  {row['steps']:>12,} steps: {describe_rates(row['validation'])}", flush=True)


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
            ship(name, RunFolder(arguments.from_run))
        else:
            RUNS.mkdir(exist_ok=True)
            run = RunFolder(Path(tempfile.mkdtemp(prefix=f"agent-{name}-", dir=RUNS)))
            print(f"training {name} in {run.path}", flush=True)
            train(configs[name], run, report=print_validation)
            ship(name, run)
        print(f"{name}: {describe_rates(cards.read_card(name)['score'])}")


if __name__ == "__main__":
    main()
