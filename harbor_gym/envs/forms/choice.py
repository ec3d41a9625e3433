"""Which form an environment's observations take."""

from typing import Any, Protocol

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from harbor_gym.envs.forms.goals import GoalForm
from harbor_gym.envs.options import EnvOptions
from harbor_gym.errors import InputError, idle_option
from harbor_gym.simulation.arguments import Floats, Mask
from harbor_gym.tasks.base import Task


class Form(Protocol):
    @property
    def space(self) -> spaces.Space[Any]: ...

    @property
    def name(self) -> str:
        """What an observation is, for messages."""

    def observe(self, vectors: NDArray[np.float32], mask: Mask | None = None) -> Any:
        """New arrays with a row per boat, from the boats as they are now. Only the rows in `mask` need be right."""


def choose_form(task: Task, options: EnvOptions, vector_space: spaces.Box, weights: Floats) -> Form | None:
    """`None` for the plain vector."""
    if task.goal_columns:
        if options.observation != "vector":
            raise InputError("observation: an image shows the berth, so its goal could not be swapped for another")
        if options.reward_fn is not None:
            raise InputError("reward_fn: this task's reward must follow from its goals alone")
        return GoalForm(task, vector_space, weights)
    if options.observation == "vector":
        return None
    from harbor_gym.envs.forms.images import ImageForm

    if options.observation == "image":
        for option in ("hide", "sensor_noise", "sensor_bias"):
            if getattr(options, option):
                raise idle_option(option, "it acts on the vector, which needs observation='image_and_vector'")
    return ImageForm(task, None if options.observation == "image" else vector_space)


def row_of(observations: Any, boat: int | np.integer) -> Any:
    """A copy of one boat's observation, in any form."""
    if isinstance(observations, dict):
        return {key: part[boat].copy() for key, part in observations.items()}
    return observations[boat].copy()
