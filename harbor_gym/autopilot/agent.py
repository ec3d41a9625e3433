"""Running an agent as it was trained, and saying where it is not."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from harbor_gym.envs.hiding import hidden_names
from harbor_gym.errors import InputError
from harbor_gym.harbors.approaches import ANY, manners_for
from harbor_gym.policies.header import PolicyHeader
from harbor_gym.policies.network import Network
from harbor_gym.specs.harbor import Harbor
from harbor_gym.tasks.berthing.task import HarborTask

CONTROL_OPTIONS = ("throttle_limit", "idle", "joystick", "separate_throttles")


def trained_controls(header: PolicyHeader) -> dict[str, Any]:
    """Those of `CONTROL_OPTIONS` that it was given, less any that did nothing."""
    options = {key: header.options[key] for key in CONTROL_OPTIONS if header.options.get(key) is not None}
    throttles = [name for name in header.action_names if name.startswith("throttle")]
    if not throttles:
        options.pop("throttle_limit", None)
    if len(throttles) < 2 and options.get("separate_throttles"):
        del options["separate_throttles"]
    return options | ({"joystick": True} if header.variant.get("joystick") else {})


def in_trained_manner(berth: str, harbor: Harbor, header: PolicyHeader) -> str:
    """A berth that is named with no manner is entered in the agent's own, if it can be."""
    manner = header.variant.get("berth")
    is_possible = any(each.name == berth and manner in manners_for(each) for each in harbor.berths)
    return f"{berth}:{manner}" if is_possible else berth


def warn_of_differences(header: PolicyHeader, task: HarborTask, told: Mapping[str, Any]) -> None:
    usual = {"throttle_limit": task.sim.boat.harbour_throttle, "idle": True}
    trained = usual | trained_controls(header) | header.variant
    now = {"boat": task.sim.boat.name, "berth": task.manner, **told}
    differing = [key for key in now if trained.get(key, now[key]) not in (now[key], ANY)]
    if differing:
        before, after = (", ".join(f"{key}={table[key]}" for key in differing) for table in (trained, now))
        warnings.warn(f"the agent was trained with {before}, and now steers with {after}", stacklevel=3)


def fitted(policy: Callable[..., Any], task: HarborTask, hide: Sequence[str]) -> tuple[Callable[..., Any], list[str]]:
    """The policy as one that gives the task's actions, and the names of what it observes."""
    offered = list(task.offered_observations)
    hidden = hidden_names(offered, hide)
    if not isinstance(policy, Network):
        return policy, [name for name in offered if name not in hidden]
    header = policy.header
    if misfit := policy.misfit(header.observation_names, task.action_names):
        raise InputError(f"the policy does not fit the boat {task.sim.boat.name!r}: {misfit}")
    if unknown := [name for name in header.observation_names if name not in offered]:
        raise InputError(
            f"the policy was trained for {header.task}, and observes {', '.join(unknown[:4])}, which no instrument "
            "reads. Use an agent of docking, crosswind or arrival"
        )
    if needed := [name for name in hidden if name in header.observation_names]:
        raise InputError(f"the policy observes {', '.join(needed)}, which hide leaves out")
    return policy.matched(header.observation_names, task.action_names), list(header.observation_names)
