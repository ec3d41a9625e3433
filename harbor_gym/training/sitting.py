"""One sitting of a run: logging, validating and checkpointing between the learner's updates."""

import io
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

import torch
from stable_baselines3.common.logger import Logger

from harbor_gym.envs.batch import Batch
from harbor_gym.errors import InputError
from harbor_gym.evaluation.episodes import FIRST_RESERVED_SEED, run_episodes
from harbor_gym.evaluation.scores import summarise
from harbor_gym.policies.header import self_contained
from harbor_gym.policies.network import Network
from harbor_gym.storage import check_format, write_atomically
from harbor_gym.training.config import MAX_TRAINING_ENVS, TrainConfig
from harbor_gym.training.events import EventFile
from harbor_gym.training.runs import FIGURES, RunFolder

CHECKPOINT_FORMAT = 1
FIRST_VALIDATION_SEED = FIRST_RESERVED_SEED + 2**62
CHECKPOINT_EVERY_S = 5.0
CHECKPOINT_TIME_SHARE = 0.02
"""A checkpoint that is slow to write, as one with a replay buffer is, is written less often."""
LOG_ROWS = 200


def first_training_seed(run_seed: int, sitting: int) -> int:
    """Boat i gets this plus i. No two runs, and no two sittings of one run, share a seed."""
    return FIRST_RESERVED_SEED + run_seed * 2**30 + sitting * MAX_TRAINING_ENVS % 2**30


@dataclass
class History:
    """What a checkpoint holds besides the learner."""

    sittings: int = 0
    cpu_s: float = 0.0
    validated_at_steps: int = 0
    best: tuple[float, float] = (-math.inf, -math.inf)
    """The success rate and mean return, in validation, of the saved policy."""
    rows: list[dict[str, float]] = field(default_factory=list)


class Sitting(ABC):
    """A subclass brings the learner."""

    def __init__(
        self,
        config: TrainConfig,
        folder: RunFolder,
        batch: Batch,
        validation_batch: Batch,
        report: Callable[[Mapping[str, Any]], None],
    ) -> None:
        self._config = config.model_copy(update={"env": self_contained(config.env)})  # its files may yet be edited
        self._folder, self._report = folder, report
        self._batch, self._validation_batch, self._early_weights = batch, validation_batch, batch.reward_weights
        self._cpu_mark_s = time.process_time()
        self._make_learner()
        self.history = History()
        if folder.checkpoint_file.exists():
            self._load_checkpoint()
        self.stop_requested = False
        self._logged_at_steps = self.steps
        self._checkpoint_due_s = 0.0

    @property
    @abstractmethod
    def steps(self) -> int:
        """Over all sittings."""

    @abstractmethod
    def _make_learner(self) -> None: ...

    @abstractmethod
    def _learn(self, first_seed: int) -> None:
        """Start new episodes and train to the config's steps, calling `_between_updates` before each rollout."""

    @abstractmethod
    def _take_tally(self) -> list[float]:
        """Since the last call: how many training episodes ended, succeeded and crashed, and their returns' sum."""

    @abstractmethod
    def network(self) -> Network:
        """The deterministic policy as it stands, with its normaliser."""

    @abstractmethod
    def _learner_state(self) -> dict[str, Any]: ...

    @abstractmethod
    def _restore_learner(self, state: dict[str, Any]) -> None: ...

    def run(self) -> None:
        """Train up to the config's step count. Raises KeyboardInterrupt, after saving, once `stop_requested` is set."""
        if self.steps >= self._config.steps:
            return
        first_seed = first_training_seed(self._config.seed, self.history.sittings)
        self.history.sittings += 1
        self._events = Logger(None, [EventFile(self._folder.tensorboard_folder)])
        try:
            self._learn(first_seed)
            self._log(validate=True)
            self._save_checkpoint()
        finally:
            self._events.close()

    def _between_updates(self) -> None:
        steps, config = self.steps, self._config
        if late := config.late_reward_weights:
            share, early = min(2 * steps / config.steps, 1.0), self._early_weights
            self._batch.reward_weights = {name: early[name] + share * (late[name] - early[name]) for name in late}
        validate = steps // config.validate_every_steps > self.history.validated_at_steps // config.validate_every_steps
        if validate or steps - self._logged_at_steps >= config.steps / LOG_ROWS:
            self._log(validate)
        stopping = self.stop_requested
        if validate or stopping or time.monotonic() >= self._checkpoint_due_s:
            self._save_checkpoint()
        if stopping:
            raise KeyboardInterrupt

    def _log(self, validate: bool) -> None:
        self._logged_at_steps = steps = self.steps
        episodes, *totals = self._take_tally()
        row: dict[str, float] = {"steps": steps, "episodes": int(episodes)}
        if episodes:
            row |= {name: round(total / episodes, 4) for name, total in zip(FIGURES, totals, strict=True)}
        if score := self._validate() if validate else None:
            row |= {f"validation_{name}": score[name] for name in FIGURES}
        row["cpu_s"] = round(self.count_cpu_s(), 2)
        self.history.rows.append(row)
        for name, value in row.items():
            self._events.record(f"run/{name}", value)
        self._events.dump(steps)
        self._report(row | {"validation": score})

    def _validate(self) -> dict[str, Any]:
        network = self.network()
        seeds = range(FIRST_VALIDATION_SEED, FIRST_VALIDATION_SEED + self._config.validation_episodes)
        summary = summarise(run_episodes(self._validation_batch, network, seeds))
        result = (summary["success_rate"], summary["mean_return"])
        self.history.validated_at_steps = self.steps
        if result >= self.history.best:
            network.save(self._folder.policy_file)
            self.history.best = result
        return summary

    def replace_lost_policy(self) -> None:
        self.history.best = History.best
        self._validate()

    def count_cpu_s(self) -> float:
        """CPU time over all sittings so far."""
        now_s = time.process_time()
        self.history.cpu_s += now_s - self._cpu_mark_s
        self._cpu_mark_s = now_s
        return self.history.cpu_s

    def _save_checkpoint(self) -> None:
        began_s, steps, cpu_s = time.monotonic(), self.steps, self.count_cpu_s()
        checkpoint = {"format": CHECKPOINT_FORMAT, "learner": self._learner_state(), "history": asdict(self.history)}
        content = io.BytesIO()  # writing to a file itself, torch hides a full disk behind an error of its own
        torch.save(checkpoint, content, pickle_protocol=5)
        write_atomically(self._folder.checkpoint_file, content.getbuffer())
        if not self.history.validated_at_steps:  # until there is a best policy, the latest stands in
            self.network().save(self._folder.policy_file)
        self._folder.write_progress(self.history.rows)
        self._folder.write_record(self._config, status="unfinished", steps=steps, cpu_s=round(cpu_s, 1))
        now_s = time.monotonic()
        self._checkpoint_due_s = now_s + max(CHECKPOINT_EVERY_S, (now_s - began_s) / CHECKPOINT_TIME_SHARE)

    def _load_checkpoint(self) -> None:
        path = self._folder.checkpoint_file
        try:
            checkpoint = check_format(torch.load(path, map_location="cpu", weights_only=False), path, CHECKPOINT_FORMAT)
            self._restore_learner(checkpoint["learner"])
            self.history = History(**checkpoint["history"])
        except InputError:
            raise
        except Exception as error:  # unpickling can raise anything
            raise InputError(f"{path}: damaged, or made for another network ({error})") from None
