"""The option `hide`. A task still computes every observation, and the environment leaves some out."""

from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import TypeVar

from harbor_gym.errors import InputError, suggest
from harbor_gym.tasks.base import Task

T = TypeVar("T")


def hidden_names(names: Sequence[str], hide: Iterable[str]) -> tuple[str, ...]:
    """Those of `names` that `hide` lists, outright or by a shell-style pattern."""
    hidden: set[str] = set()
    for wanted in hide:
        matches = [wanted] if wanted in names else [name for name in names if fnmatchcase(name, wanted)]
        if not matches:
            group = any(name.startswith(f"{wanted}_") for name in names)
            advice = f"did you mean '{wanted}_*'?" if group else suggest(wanted, names)
            raise InputError(f"hide: no observation is named {wanted!r}; {advice}")
        hidden.update(matches)
    if len(hidden) == len(names):
        raise InputError("hide: that is every observation, and at least one must be left")
    return tuple(name for name in names if name in hidden)


def shown(task: Task, per_observation: Iterable[T]) -> tuple[T, ...]:
    """Of one thing for each of the task's observations, those that go with what the agent gets."""
    named = zip(task.observation_names, per_observation, strict=False)  # a task may state no units
    return tuple(thing for name, thing in named if name not in task._hidden_observations)
