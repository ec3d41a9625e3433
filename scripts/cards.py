"""The shipped agents: one for each bundled PPO config of a task, with a card saying how it was made and scored."""

import json
import shlex
import shutil
from pathlib import Path
from typing import Any

from harbor_gym.evaluation.episodes import evaluate, evaluation_seeds
from harbor_gym.evaluation.scores import summarise
from harbor_gym.specs.files import bundled, bundled_names, read_toml
from harbor_gym.storage import write_atomically
from harbor_gym.training.config import TrainConfig, resolve_config
from harbor_gym.training.runs import RunFolder

FORMAT = 2
CARD_FILE = "card.json"
CARD_EPISODES = 1000


def agent_configs() -> dict[str, TrainConfig]:
    """An agent that is shipped has its own config, which may train for longer than the recipe of its name."""
    tables = {name: read_toml(bundled("configs", "train", f"{name}.toml")) for name in bundled_names("train")}
    return {
        name: resolve_config(
            table["task"], {}, own if (own := RunFolder(bundled("agents", name)).config_file).exists() else name
        )
        for name, table in tables.items()
        if "task" in table and table.get("algo", "ppo") == "ppo" and "device" not in table
    }


def read_card(name: str) -> dict[str, Any]:
    return json.loads(bundled("agents", name, CARD_FILE).read_bytes())


def ship(name: str, run: RunFolder) -> None:
    """Copy a finished run's policy, config and log to agents/<name>, and write its card."""
    agent, config, record = RunFolder(bundled("agents", name)), run.read_config(), run.read_record()
    agent.path.mkdir(exist_ok=True)
    for file in (run.policy_file, run.config_file, run.progress_file):
        shutil.copy(file, agent.path)
    config_file = Path("agents", name, agent.config_file.name).as_posix()
    card = {
        "format": FORMAT,
        "command": shlex.join(["harbor-gym", "train", config.task, "--config", config_file]),
        **{key: record[key] for key in ("task", "algo", "seed", "steps", "cpu_s", "versions")},
        "options": config.env,
    }
    _write_card(name, card, record["score"] if record["score"]["episodes"] == CARD_EPISODES else None)


def rescore(name: str) -> None:
    _write_card(name, read_card(name), None)


def _write_card(name: str, card: dict[str, Any], score: dict[str, Any] | None) -> None:
    if score is None:
        score = summarise(evaluate(card["task"], name, evaluation_seeds(0, CARD_EPISODES), card["options"]))
    write_atomically(bundled("agents", name, CARD_FILE), json.dumps(card | {"score": score}, indent=2) + "\n")
