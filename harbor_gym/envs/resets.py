"""What a reset makes of Gymnasium's `options` and `np_random`."""

from collections.abc import Mapping
from typing import Any

from harbor_gym.envs.options import EnvOptions
from harbor_gym.errors import InputError, idle_option, suggest
from harbor_gym.specs.weather import MATCHING, WEATHER_KEYS
from harbor_gym.tasks.base import Task

ASSIGNED = -1
"""Gymnasium's `np_random_seed` once a generator has been assigned to `np_random`."""
# Gymnasium's vector environments and Minari's collector send these.
_LIBRARY_OPTIONS = ("reset_mask", "minari_autoseed")


def episode_weather(task: Task, options: Any) -> dict[str, Any]:
    """The weather keys among a reset's options. Any other option is refused."""
    if not isinstance(options, Mapping | None):
        raise InputError(f"options: reset takes a dict of weather keys, not a {type(options).__name__}")
    keys = {key: value for key, value in (options or {}).items() if key not in _LIBRARY_OPTIONS}
    for key in (key for key in keys if key not in WEATHER_KEYS):
        if key in task.option_names() or key in EnvOptions.model_fields:
            raise idle_option(key, "give it when the environment is made, as reset takes only weather keys")
        raise InputError(f"unknown option {key!r}: reset takes only weather keys; {suggest(str(key), WEATHER_KEYS)}")
    if keys and task.sim.dof == 3 and task.sim.weather.wave_height_m == MATCHING:
        keys.setdefault("wave_height_m", 0.0)  # or this episode's wind would raise some
    return keys


def seed_from_np_random(env: Any, started: bool) -> int | None:
    """The seed of a reset that was given none. `None` goes on with the boat's own stream."""
    if env._np_random_seed == ASSIGNED:
        return int(env.np_random.integers(2**63))
    return None if started else env.np_random_seed
