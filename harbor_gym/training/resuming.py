"""What must hold before a run goes on. All of it is checked before anything in the folder changes."""

from collections.abc import Mapping
from typing import Any

from harbor_gym.errors import InputError, note
from harbor_gym.outputs import is_read_only
from harbor_gym.paths import shell_command
from harbor_gym.policies.network import read_network
from harbor_gym.registry import find_task
from harbor_gym.specs.files import validate
from harbor_gym.training.config import TrainConfig, differing_keys, lay_over
from harbor_gym.training.inputs import files_of, with_files
from harbor_gym.training.runs import RunFolder


def config_to_resume(folder: RunFolder, task: str, settings: Mapping[str, Any]) -> TrainConfig:
    """The run's own config. Of `settings`, only `steps` may differ from it, and the place of a file that is lost."""
    stored = folder.read_config()
    table = lay_over(stored.as_table(), settings) | {"task": find_task(task, stored.task).name}
    config = validate(TrainConfig, table, "training settings")
    lost = {key for key, path in files_of(stored).items() if not path.is_file()}
    found = {key: path for key, path in files_of(config).items() if key in lost and path.is_file()}
    config = with_files(folder.inputs.put_in(config, stored), found)
    if changed := differing_keys(stored, config) - {"steps", *found}:
        raise InputError(
            f"the run in {folder.path} has another {', '.join(sorted(changed))}; resuming can change only --steps"
        )
    return config


def check_resumable(folder: RunFolder, config: TrainConfig) -> None:
    if problem := folder.checkpoint_problem():
        anew = shell_command(["harbor-gym", "train", config.task, "--config", str(folder.config_file)])
        raise InputError(f"{problem}, so the run cannot go on. It is left as it is. To train anew:\n  {anew}")
    for key, path in files_of(config).items():
        if not path.is_file():
            raise InputError(f"the run was trained with {path}, which is gone; say where it is by --set {key}=FILE")
    if folder.policy_file.exists():
        try:
            read_network(folder.policy_file)
        except InputError as error:
            raise InputError(f"{error}. Move it away, and the run goes on from its checkpoint's policy") from None
    for key, origin in folder.inputs.edited():
        note(f"{origin} has been edited since the run began. It goes on with its copy, {folder.inputs.copy_of(key)}")


def check_changeable(folder: RunFolder, config: TrainConfig, steps_done: int) -> None:
    if config.steps < min(steps_done, folder.read_config().steps):
        raise InputError(
            f"the run in {folder.path} has already trained for {steps_done:,} steps; "
            f"--steps counts from its start, and cannot be {config.steps:,}"
        )
    files = (folder.config_file, folder.record_file, folder.progress_file, folder.policy_file, folder.checkpoint_file)
    if read_only := [str(file) for file in files if is_read_only(file)]:
        raise InputError(f"going on would replace the read-only {', '.join(read_only)}")
