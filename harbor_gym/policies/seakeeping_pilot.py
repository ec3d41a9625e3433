"""Scripted ways to run the Seakeeping passage."""

from typing import Any, NamedTuple

import numpy as np

from harbor_gym.tasks.base import Task

_HELM_PER_RAD, _HELM_PER_YAW_RATE = 1.5, 0.25
_EASED_THROTTLE = 0.3
_PACE_MARGIN = 1.1
_COMFORTABLE_RIDE = 0.9  # of the limit
_CRUISE_SPEED, _USUAL_SLOPE_M, _NEAR_POINTS = 0.5, 0.5, 6


class Autopilot:
    """Steers for the waypoint at a fixed throttle: one for all boats, or one for each."""

    def __init__(self, task: Task, throttle: float | np.ndarray = 1.0) -> None:
        self.observation_names, self.action_names = tuple(task.observation_names), tuple(task.action_names)
        self._fixed, self._hard_over = throttle, task.sim.boat.hard_over

    def throttle(self, seen: dict[str, np.ndarray]) -> float | np.ndarray:
        return self._fixed

    def __call__(self, observations: np.ndarray) -> np.ndarray:
        seen = dict(zip(self.observation_names, np.asarray(observations).T, strict=True))
        off_course = np.arctan2(seen["waypoint_to_starboard"], seen["waypoint_ahead"])
        helm = np.clip(_HELM_PER_RAD * off_course - _HELM_PER_YAW_RATE * seen["yaw_rate"], -1, 1)
        throttle = self.throttle(seen)
        differential = 0.0 if any(name.startswith(("steering", "yaw")) for name in self.action_names) else helm
        actions = np.zeros((len(self.action_names), *helm.shape), np.float32)
        for row, name in enumerate(self.action_names):
            if name.startswith(("throttle", "oars", "surge")):
                actions[row] = throttle + differential * (("port" in name) - ("starboard" in name))
            elif name.startswith("steering"):
                actions[row] = helm * self._hard_over
            elif name == "yaw":
                actions[row] = helm
            elif name == "sail_hoist":
                actions[row] = -1.0
        return np.clip(actions.T, -1, 1)


class SeakeepingPilot(Autopilot):
    """Eases to the pace that the deadline needs as the ride nears its limit, and right back when a screw draws air."""

    def throttle(self, seen: dict[str, np.ndarray]) -> float | np.ndarray:
        wanted = _PACE_MARGIN * seen["speed_needed"]
        on_time = wanted + 0.1 + 1.5 * (wanted - seen["surge"])
        throttle = np.clip(on_time + np.maximum(_COMFORTABLE_RIDE - seen["ride_rms"], 0), _EASED_THROTTLE, 1.0)
        return np.where(_draws_air(seen), _EASED_THROTTLE, throttle)


class CrestGains(NamedTuple):
    """Throttle for each unit of an observation, as scripts/tune_crest_pilot.py found them. Each may be an array."""

    cruise: Any = 0.87
    speed_needed: Any = 2.49  # above `_CRUISE_SPEED`
    surge: Any = -2.51  # likewise
    landings_used: Any = -0.06
    pitch: Any = -0.11
    pitch_rate: Any = -0.14
    heave_rate: Any = 0.21
    rise: Any = -0.18
    near_slope: Any = -1.59  # the most that the sea rises in a length, less the usual; over the next 3 lengths
    far_slope: Any = -0.27  # and beyond them
    least: Any = 0.17
    most: Any = 1.02
    eased: Any = 0.76  # while a screw draws air


class CrestPilot(Autopilot):
    """Keeps the pace, eases before steep waves and while a screw draws air, and works the throttle as the bow moves."""

    def __init__(self, task: Task, gains: CrestGains | None = None) -> None:
        super().__init__(task)
        self._gains = gains or CrestGains()

    def throttle(self, seen: dict[str, np.ndarray]) -> float | np.ndarray:
        gains = self._gains
        heights = np.array([height for name, height in seen.items() if name.startswith("surface_")])
        slopes = heights[2:] - heights[:-2] - _USUAL_SLOPE_M
        cues = seen | {name: seen[name] - _CRUISE_SPEED for name in ("speed_needed", "surge")}
        cues |= {"near_slope": slopes[:_NEAR_POINTS].max(axis=0), "far_slope": slopes[_NEAR_POINTS:].max(axis=0)}
        throttle = gains.cruise + sum(gain * cues[name] for name, gain in gains._asdict().items() if name in cues)
        return np.clip(throttle, gains.least, np.where(_draws_air(seen), gains.eased, gains.most))


def _draws_air(seen: dict[str, np.ndarray]) -> np.ndarray:
    return np.any([grip < 0.5 for name, grip in seen.items() if name.startswith("grip_")], axis=0)
