"""A task's scripted pilot, when `hide` may have taken away some of what it steers by."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from harbor_gym.errors import InputError
from harbor_gym.importing import import_callable
from harbor_gym.policies.memory import Policy, Predictor, as_policy

if TYPE_CHECKING:
    from harbor_gym.envs.batch import Batch
    from harbor_gym.tasks.base import Task


class _Masked:
    """The live task, except that its hidden observations cannot be found by name."""

    def __init__(self, task: "Task") -> None:
        self._task, hidden = task, task._hidden_observations
        self.observation_names = tuple(f"hidden {name}" if name in hidden else name for name in task.observation_names)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._task, name)


def make_pilot(reference: str, batch: "Batch") -> Policy:
    """A pilot may find a column by its place, so the hidden ones keep theirs, and hold NaN."""
    batch.refuse_unless_flat("the pilot")
    task, make = batch.task, import_callable(reference)
    if not (hidden := task._hidden_observations):
        return as_policy(make(task))
    is_shown = np.isin(task.observation_names, batch.observation_names)
    with _naming(hidden):
        pilot = as_policy(make(_Masked(task)))

    def act(observations: NDArray[np.float32]) -> NDArray[Any]:
        whole = np.full((len(observations), len(is_shown)), np.nan, np.float32)
        whole[:, is_shown] = observations
        with _naming(hidden):
            actions = pilot(whole)
        if np.isnan(actions).any():
            raise _lacking(" or ".join(map(repr, hidden)))
        return actions

    return Predictor(act, owner=pilot)


@contextmanager
def _naming(hidden: tuple[str, ...]) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        if error.args and error.args[0] in hidden:
            raise _lacking(repr(error.args[0])) from None
        raise


def _lacking(names: str) -> InputError:
    return InputError(f"the pilot steers by {names}, which hide leaves out")
