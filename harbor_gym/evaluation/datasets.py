"""Recorded episodes as a Minari dataset, which appears whole or not at all."""

import dataclasses
import pickle
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

import harbor_gym
from harbor_gym.envs.vector import BoatVectorEnv
from harbor_gym.errors import InputError, require
from harbor_gym.evaluation.recording import Recorded
from harbor_gym.outputs import replacing
from harbor_gym.policies.header import self_contained
from harbor_gym.registry import Registration

for _module in ("minari", "h5py", "PIL"):
    require(_module, "minari")

import minari  # noqa: E402
from minari.dataset.minari_dataset import DATASET_ID_RE, parse_dataset_id  # noqa: E402
from minari.dataset.minari_storage import MinariStorage  # noqa: E402
from minari.namespace import create_namespace, list_local_namespaces  # noqa: E402
from minari.storage import get_dataset_path  # noqa: E402

_DATA_FOLDER = "data"  # Minari takes any folder that holds one of this name for a dataset


def free_folder(dataset_id: str) -> Path:
    """Where Minari will look for this dataset, unless the id is malformed or taken."""
    found, parts = DATASET_ID_RE.fullmatch(dataset_id), dataset_id.split("/")
    if not (found and found["version"] and all(parts)) or _DATA_FOLDER in parts:
        raise InputError(
            f"{dataset_id!r} is not a Minari dataset id. Write NAME-vN or NAMESPACE/NAME-vN, such as docking/pilot-v0, "
            f"in letters, digits, - and _. A namespace has two characters or more, and is not {_DATA_FOLDER!r}"
        )
    root = get_dataset_path()
    folder = root / dataset_id
    if folder.exists() or folder.is_symlink():
        raise InputError(f"{folder} exists, and a dataset is never overwritten; choose another id or version")
    for parent in (root.joinpath(*parts[:depth]) for depth in range(1, len(parts))):
        if parent.is_file() or (parent / _DATA_FOLDER).exists():
            raise InputError(f"{dataset_id!r} cannot be made: {parent} is a dataset or a file, and not a namespace")
    return folder


def portable_spec(registration: Registration, options: Mapping[str, Any]) -> EnvSpec:
    """What makes this environment again in any process. It holds the user's boat and harbour files themselves."""
    task = registration.task
    if isinstance(task, type):
        task = f"{task.__module__}:{task.__qualname__}"
    if task.startswith("__main__:") or "<locals>" in task:
        raise InputError(f"a dataset could not import the task {task} again; define it at the top level of a module")
    spec = gymnasium.spec(registration.id)
    return dataclasses.replace(spec, kwargs={**spec.kwargs, **self_contained(options), "task": task})


def write_dataset(
    dataset_id: str, spec: EnvSpec, envs: BoatVectorEnv, episodes: Iterable[Recorded], metadata: Mapping[str, Any]
) -> None:
    folder = free_folder(dataset_id)
    with replacing(folder) as built:
        built.mkdir()
        spaces = envs.single_observation_space, envs.single_action_space
        storage = MinariStorage.new(built / _DATA_FOLDER, *spaces, spec, jpeg_encoding=False)
        versions = {"minari_version": minari.__version__, "harbor_gym_version": harbor_gym.__version__}
        names = {"observation_names": envs.observation_names, "action_names": envs.action_names}
        storage.update_metadata({"dataset_id": dataset_id, **versions, **names, **metadata})
        if failure := _store(built / _DATA_FOLDER, episodes):
            raise OSError(f"could not write {folder}: {failure}")
        free_folder(dataset_id)  # another may have come there during the work
        if (namespace := parse_dataset_id(dataset_id)[0]) and namespace not in list_local_namespaces():
            create_namespace(namespace)


def _store(storage: Path, episodes: Iterable[Recorded]) -> str:
    """Why it failed, if it did."""
    command = [sys.executable, "-P", str(Path(__file__).with_name("dataset_writer.py")), str(storage)]
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=DEVNULL) as writer:
        assert writer.stdin is not None
        try:
            with suppress(BrokenPipeError):
                writer.stdin.writelines(pickle.dumps(episode._asdict()) for episode in episodes)
        except BaseException:
            writer.kill()  # its folder is about to be removed
            raise
        finally:
            cause = writer.communicate()[0].decode(errors="replace").strip()
    return cause or f"HDF5 stopped with status {writer.returncode}" if writer.returncode else ""
