"""From what a user calls a policy to something that maps observations to actions."""

import inspect
import os
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Any

import numpy as np

from harbor_gym.errors import InputError, suggest
from harbor_gym.importing import import_callable
from harbor_gym.paths import shell_command, user_path
from harbor_gym.policies.memory import Policy, as_policy
from harbor_gym.policies.network import Network, read_network
from harbor_gym.policies.pilots import make_pilot
from harbor_gym.policies.sb3_files import locate, names_sb3_model
from harbor_gym.registry import TASKS, Registration, newest_among
from harbor_gym.specs.files import bundled

if TYPE_CHECKING:
    from harbor_gym.envs.batch import Batch
    from harbor_gym.tasks.base import Task

POLICY_FILE = "policy.npz"
KEYWORDS = ("pretrained", "pilot", "random", "mpc")
VARIANT_OPTIONS = ("berth", "oars")
"""Options that make a task a different job, for which an agent trained without them is of no use."""
_STAND_INS = {"HarborDocking-v1": "HarborArrival-v0"}  # whose agents serve where none of the task's own fits
_FOR_OTHER_FORMS = ". Give --policy sb3:MODEL.zip, module:callable, mpc or random"


def load_policy(source: str | os.PathLike[str]) -> Policy:
    """A shipped agent by name, a run folder or a policy file, as a callable from observations to actions.

    "sb3:MODEL.zip" is a Stable-Baselines3 model with its `VecNormalize` figures. Loading one runs code from it.
    """
    if not names_sb3_model(source):
        return load_network(source)
    from harbor_gym.policies.sb3 import Sb3Policy

    files = locate(str(source))
    if files.lacks_figures:
        warnings.warn(f"{source} {files.note}", stacklevel=2)
    return Sb3Policy(files)


def load_network(source: str | os.PathLike[str]) -> Network:
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"expected the name of a shipped agent or a path, not {source!r}")
    agents = shipped_agents()
    path = (isinstance(source, str) and shipped_agent(source)) or user_path(source)
    if path.is_dir():
        path /= POLICY_FILE
        if not path.is_file():
            raise InputError(f"{path.parent} holds no {POLICY_FILE}: it is not a run folder, or its run has only begun")
    if path.is_file():
        return read_network(path)
    if source in TASKS:
        raise InputError(f"no agent is shipped for {source}; train one with: harbor-gym train {source}")
    raise InputError(f"{str(source)!r} is no shipped agent, run folder or policy file; {suggest(path.name, agents)}")


def shipped_agents() -> dict[str, Path]:
    return {path.parent.name: path for path in sorted(bundled("agents").glob(f"*/{POLICY_FILE}"))}


def shipped_agent(name: str) -> Path | None:
    agents = shipped_agents()
    return agents.get(newest_among(name, agents))


def resolve_policy(choice: str, registration: Registration, batch: "Batch") -> Policy:
    """Any value of `--policy`, as a map from this live batch's observations to its actions."""
    task = batch.task
    if choice == "pretrained":
        batch.refuse_unless_flat("a shipped agent", _FOR_OTHER_FORMS)
        return _pretrained(registration, batch)
    if choice == "random":
        return _random_policy(task)
    if choice == "pilot":
        if task.pilot is None:
            raise InputError(f"{registration.name} has no scripted pilot")
        return make_pilot(task.pilot, batch)
    if choice == "mpc":
        return import_callable("harbor_gym.policies.mpc:Mpc")(task)
    if names_sb3_model(choice):
        from harbor_gym.policies.sb3 import load_for

        return load_for(locate(choice), batch.observation_space, batch.action_space)
    if not os.path.exists(user_path(choice)) and not shipped_agent(choice):
        if ":" in choice and not PureWindowsPath(choice).root:
            return _users_policy(choice)
        raise InputError(
            f"policy {choice!r} is no run folder, policy file, sb3:MODEL.zip or module:callable; "
            + suggest(choice, [*KEYWORDS, *shipped_agents()])
        )
    network = load_network(choice)
    batch.refuse_unless_flat(f"policy {choice}", _FOR_OTHER_FORMS)
    if differences := _differences(network, batch):
        job = f"{network.header.task!r} with {_describe(network.header.variant)}"
        raise InputError(f"policy {choice} does not fit: {differences}. It was trained for {job}")
    return network


def _users_policy(reference: str) -> Policy:
    found = import_callable(reference, or_with="predict")
    if isinstance(found, type):
        try:
            inspect.signature(found).bind()
        except (TypeError, ValueError):
            raise InputError(f"policy {reference} is a class that takes arguments; name an instance of it") from None
        found = found()
    return found if isinstance(found, Network) else as_policy(found)


def variant_of(task: "Task") -> dict[str, Any]:
    options = {key: getattr(task.options, key, None) for key in VARIANT_OPTIONS}
    variant = {key: value for key, value in options.items() if isinstance(value, str | bool)}
    joystick = {"joystick": True} if getattr(task.sim, "joystick", False) else {}
    return {"boat": task.sim.boat.name, **variant, **joystick}


def note_on(choice: str, policy: Policy, task: "Task") -> str:
    """What its user should know of a resolved policy, if anything."""
    if names_sb3_model(choice):
        return f"{choice} {locate(choice).note}"
    if not isinstance(policy, Network) or _covers(policy.header.variant, variant_of(task)):
        return ""
    # Running an agent on another boat or berth is allowed, but is more often a forgotten --set.
    trained, now = _describe(policy.header.variant), _describe(variant_of(task))
    return f"{choice} was trained with {trained}, and now runs with {now}"


def _covers(trained: Mapping[str, Any], wanted: Mapping[str, Any]) -> bool:
    """An agent for any berth is one for each manner."""
    return trained in (wanted, {**wanted, "berth": "any"})


def _describe(variant: Mapping[str, Any]) -> str:
    return ", ".join(f"{key}={value!r}" for key, value in variant.items())


def _pretrained(registration: Registration, batch: "Batch") -> Network:
    variant = variant_of(batch.task)
    reason = ""
    ids = (registration.id, _STAND_INS.get(registration.id))
    networks = [read_network(path) for path in shipped_agents().values()]
    for network in sorted(networks, key=lambda network: network.header.task != registration.id):
        if network.header.task in ids and _covers(network.header.variant, variant):
            if not (differences := _differences(network, batch)):
                return network
            reason = f" ({differences})"
    raise InputError(
        f"no shipped agent fits {registration.name} with {_describe(variant)}{reason}. Train one with "
        f"`{shell_command(['harbor-gym', 'train', registration.name])}` and the same --set options, "
        "then give its run folder as --policy"
    )


def _differences(network: Network, batch: "Batch") -> str:
    if needed := [name for name in network.header.observation_names if name in batch.task._hidden_observations]:
        return f"it observes {', '.join(needed)}, which hide leaves out"
    found = (
        _compare("controls", network.header.action_names, batch.task.action_names),
        _compare("observations", network.header.observation_names, batch.observation_names),
    )
    return "; ".join(filter(None, found))


def _compare(kind: str, trained: Sequence[str], present: Sequence[str]) -> str:
    if tuple(trained) == tuple(present):
        return ""
    parts = [
        f"{verb} {names}"
        for verb, names in (
            ("lack", [name for name in present if name not in trained]),
            ("include the unknown", [name for name in trained if name not in present]),
        )
        if names
    ]
    return f"its {kind} " + (" and ".join(parts) or "are in another order")


def _random_policy(task: "Task") -> Policy:
    # From each boat's own stream, so that the episode's seed replays it.
    return lambda _observations: np.column_stack([task.sim.uniform(-1.0, 1.0) for _ in task.action_names])
