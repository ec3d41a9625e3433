"""A training run from its config to its score."""

import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from harbor_gym.envs.batch import Batch
from harbor_gym.errors import InputError, require
from harbor_gym.evaluation.episodes import evaluation_seeds, make_batch, run_episodes
from harbor_gym.evaluation.scores import summarise
from harbor_gym.policies.network import read_network
from harbor_gym.registry import find_task
from harbor_gym.specs.files import validate
from harbor_gym.storage import write_atomically
from harbor_gym.training.config import TrainConfig, differing_keys, lay_over
from harbor_gym.training.runs import RunFolder

if TYPE_CHECKING:
    from harbor_gym.training.session import Session


def train(
    config: TrainConfig,
    folder: RunFolder,
    resume: bool = False,
    report: Callable[[Mapping[str, float]], None] = lambda row: None,
) -> Mapping[str, Any]:
    """Train into `folder` and return its run.json. `report` gets each row of the log."""
    if not resume:
        folder.refuse_if_used()
    elif folder.is_finished and config == folder.read_config():
        return folder.read_record()
    # Whatever can be refused is refused before the folder is made.
    validation_batch = make_batch(config.task, config.validation_episodes, config.env)
    batch = Batch(find_task(config.task).task, config.num_envs, **config.env | config.train_env)
    if _interface(batch) != _interface(validation_batch):
        raise InputError("train_env must not change the observations or the controls")
    if find_spec("stable_baselines3") is None:  # not imported yet: that takes seconds, and the folder comes first
        require("stable_baselines3", "train")
    filelock = require("filelock", "train")
    folder.path.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(folder.lock_file, blocking=False):
            if not resume:
                folder.refuse_if_used()
            elif folder.is_finished:  # but now longer
                folder.record_file.unlink()
            write_atomically(folder.config_file, config.as_toml())
            _train_and_score(config, folder, batch, validation_batch, report)
    except filelock.Timeout:
        raise InputError(f"another process is training in {folder.path}") from None
    return folder.read_record()


def _train_and_score(
    config: TrainConfig,
    folder: RunFolder,
    batch: Batch,
    validation_batch: Batch,
    report: Callable[[Mapping[str, float]], None],
) -> None:
    from harbor_gym.training.session import Session

    session = Session(config, folder, batch, validation_batch, report)
    with _stopping_gently(session):
        session.run()
    cpu_s = round(session.count_cpu_s(), 1)
    scoring_batch = make_batch(config.task, config.score_episodes, config.env)
    episodes = run_episodes(scoring_batch, read_network(folder.policy_file), evaluation_seeds(0, config.score_episodes))
    score = summarise(episodes)
    folder.write_record(config, status="finished", steps=session.model.num_timesteps, cpu_s=cpu_s, score=score)


def config_to_resume(folder: RunFolder, task: str, settings: Mapping[str, Any]) -> TrainConfig:
    """The run's own config. Of `settings`, only `steps` may differ from it."""
    stored = folder.read_config()
    table = lay_over(stored.as_table(), settings) | {"task": find_task(task).name}
    config = validate(TrainConfig, table, "training settings")
    if changed := differing_keys(stored, config) - {"steps"}:
        raise InputError(
            f"the run in {folder.path} has another {', '.join(sorted(changed))}; resuming can change only --steps"
        )
    return config


def _interface(batch: Batch) -> tuple[tuple[str, ...], tuple[str, ...]]:
    return tuple(batch.task.observation_names), tuple(batch.task.action_names)


@contextmanager
def _stopping_gently(session: "Session") -> Iterator[None]:
    """The first Ctrl-C waits for the update in hand, so that the checkpoint is whole. A second does not."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def request_stop(number: int, _frame: object) -> None:
        if session.stop_requested and number == signal.SIGINT:
            raise KeyboardInterrupt
        session.stop_requested = True

    previous = {number: signal.signal(number, request_stop) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
