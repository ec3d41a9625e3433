"""A scripted sailor that trims, reefs, and tacks on the laylines."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harbor_gym.errors import InputError
from harbor_gym.naval.trim import best_trim
from harbor_gym.tasks.sailing import Sailing


class Habits(NamedTuple):
    """Angles are in degrees, and from the true wind unless they are named otherwise."""

    close_hauled: float
    layline: float  # wider than close-hauled by the leeway and by the ground that a tack loses
    douses_within: float  # a square sail is lowered through the wind, since aback it would stop the ship
    reef_heel: float = 25.0
    helm_gain: float = 3.0
    anticipation_lengths: float = 0.4
    steerage_m_s: float = 0.8  # slower than this, it calls on the oars


HABITS = {"square": Habits(62.0, 80.0, 40.0), "fore_and_aft": Habits(42.0, 52.0, 0.0)}


class SailingPilot:
    """Steers for the mark if it can lay it, and otherwise holds its tack until it can. It keeps no memory."""

    def __init__(self, task: Sailing, habits: Habits | None = None) -> None:
        if "steering" not in task.action_names:
            raise InputError("the sailing pilot needs a boat with a [[rudder]]")
        self._boat, self._names, self._action_names = task.sim.boat, task.observation_names, task.action_names
        self._habits = habits or HABITS[self._boat.spec.sail.rig]

    def __call__(self, observations: NDArray[np.float32]) -> NDArray[np.float64]:
        seen = dict(zip(self._names, np.moveaxis(np.asarray(observations, np.float64), -1, 0), strict=True))
        habits, surge_m_s = self._habits, 3 * seen["surge"]
        # To the right of the wind's eye, which is port tack.
        heading = -np.degrees(np.arctan2(seen["wind_from_starboard"], seen["wind_from_ahead"]))
        mark = np.degrees(np.arctan2(seen["mark_right_of_wind"], seen["mark_upwind"]))

        beating = (np.abs(np.abs(heading) - habits.close_hauled) < 20) & (np.abs(mark) < habits.layline)
        leeway = np.degrees(np.arctan2(seen["sway"], np.maximum(surge_m_s, 1.0))) * np.sign(mark)
        off_wind = np.maximum(np.abs(mark) - np.clip(leeway, 0, 15), habits.close_hauled)
        wanted = np.where(beating & (heading * mark < 0), -habits.close_hauled, off_wind) * np.copysign(1, mark)
        turn = (wanted - heading + 180) % 360 - 180
        swing_s = habits.anticipation_lengths * self._boat.length_m / np.maximum(np.abs(surge_m_s), 1.0)
        helm = np.clip(habits.helm_gain * (np.radians(turn) - swing_s * 0.1 * seen["yaw_rate"]), -1, 1)

        apparent = np.arctan2(seen["apparent_wind_from_starboard"], seen["apparent_wind_from_ahead"])
        heel = np.degrees(0.3 * np.abs(seen["roll"]))
        hoist = np.clip(seen["sail_hoist_now"] + (habits.reef_heel - heel) / 50, -0.5, 1.0)
        doused = (np.abs(heading) < habits.douses_within) & (surge_m_s > 0.3)
        rowing = (surge_m_s < habits.steerage_m_s) | doused
        orders = {
            "steering": helm * np.copysign(1, surge_m_s),
            "sail_hoist": np.where(doused, -1.0, hoist),
            "sail_angle": best_trim(self._boat, apparent, 0.9),
            "oars_port": rowing * (0.7 + helm),
            "oars_starboard": rowing * (0.7 - helm),
        }
        return np.clip(np.stack([orders.get(name, 0 * helm) for name in self._action_names], axis=-1), -1.0, 1.0)
