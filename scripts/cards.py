"""The shipped agents: one for each bundled PPO config of a task, with a card saying how it was made and scored."""

import json
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tomli_w

from harbor_gym.evaluation.episodes import evaluate, evaluation_seeds
from harbor_gym.evaluation.scores import summarise
from harbor_gym.policies.header import CONFIG_FILE
from harbor_gym.policies.loading import SKIPPER
from harbor_gym.specs.files import bundled, bundled_names, read_toml
from harbor_gym.storage import write_atomically
from harbor_gym.training.runs import RunFolder

FORMAT = 2
CARD_FILE = "card.json"
CARD_EPISODES = 1000
LEFT_TO_THE_SKIPPER = ("docking-v1-trawler", "docking-v1-pod_cruiser")  # recipes whose agents are no better than it


def agent_names() -> list[str]:
    tables = {name: read_toml(bundled("configs", "train", f"{name}.toml")) for name in bundled_names("train")}
    recipes = [name for name, table in tables.items() if "task" in table and table.get("algo", "ppo") == "ppo"]
    own = (name for name in recipes if not tables[name].keys() & {"device", "start_from"})
    return [SKIPPER if name == "fleet" else name for name in own if name not in LEFT_TO_THE_SKIPPER]


def stages_of(name: str) -> list[Path]:
    """The configs that train it, each from the policy of the one before. A new agent has only its recipe."""
    folder = bundled("agents", name)
    return sorted([*folder.glob("stage-*.toml"), *folder.glob(CONFIG_FILE)]) or [
        bundled("configs", "train", f"{name}.toml")
    ]


def read_card(name: str) -> dict[str, Any]:
    return json.loads(bundled("agents", name, CARD_FILE).read_bytes())


def ship(name: str, runs: Sequence[RunFolder], goes_on: bool = False) -> None:
    """Copy the last run's policy, and every run's config and log, to agents/<name>, and write its card.

    With `goes_on`, the runs started from the shipped agent, and are added to its stages.
    """
    agent, earlier = RunFolder(bundled("agents", name)), [read_card(name)] if goes_on else []
    commands = [card["command"] for card in earlier]
    agent.path.mkdir(exist_ok=True)
    shutil.copy(runs[-1].policy_file, agent.path)
    for number, run in enumerate(runs, 1 + goes_on * len(stages_of(name))):
        config, is_staged = run.read_config(), goes_on or len(runs) > 1
        file, log = (
            (f"stage-{number}.toml", f"stage-{number}.csv") if is_staged else (CONFIG_FILE, run.progress_file.name)
        )
        table = {key: value for key, value in config.as_table().items() if key != "start_from"}
        write_atomically(agent.path / file, tomli_w.dumps(table))
        shutil.copy(run.progress_file, agent.path / log)
        words = ["harbor-gym", "train", config.task, "--config", f"agents/{name}/{file}"]
        words += ["--from", f"runs/{name}-{number - 1}"] * (number > 1) + ["--out", f"runs/{name}-{number}"] * is_staged
        commands.append(shlex.join(words))
    records = earlier + [run.read_record() for run in runs]
    card = {
        "format": FORMAT,
        "command": " && ".join(commands),
        **{key: records[-1][key] for key in ("task", "algo", "seed", "versions")},
        **{key: round(sum(record[key] for record in records)) for key in ("steps", "cpu_s")},
        "options": {key: value for key, value in config.env.items() if key not in ("threads", "any_boat")},
    }
    score = records[-1]["score"]
    if name == SKIPPER:  # wherever its last stage was trained
        card["task"], card["options"], score = "fleet", {}, None
    _write_card(name, card, score if score and score["episodes"] == CARD_EPISODES else None)


def rescore(name: str) -> None:
    _write_card(name, read_card(name), None)


def _write_card(name: str, card: dict[str, Any], score: dict[str, Any] | None) -> None:
    if score is None:
        score = summarise(evaluate(card["task"], name, evaluation_seeds(0, CARD_EPISODES), card["options"]))
    score.pop("boats", None)  # each has too few episodes to say anything
    write_atomically(bundled("agents", name, CARD_FILE), json.dumps(card | {"score": score}, indent=2) + "\n")
