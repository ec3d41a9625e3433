"""A task of your own, in plain NumPy: hold station on a spot for a minute against wind and current.

To train it: harbor-gym train hold_station --import examples.own_task
"""

from typing import ClassVar

import gymnasium
import numpy as np
from numpy.typing import NDArray

import harbor_gym as hg

WATCH_S = 60.0


class HoldStation(hg.Task):
    """Keep the boat within a circle for a minute."""

    class Options(hg.Task.Options):
        radius_m: float = 6.0

    defaults: ClassVar = {
        "boat": "cruiser",
        "dof": 3,
        "wind_speed_m_s": [4, 8],
        "wind_from_deg": [0, 360],
        "gust_intensity": 0.1,
        "current_speed_m_s": [0.1, 0.3],
        "current_to_deg": [0, 360],
    }
    observation_names = ("spot_ahead", "spot_starboard", "wind_ahead", "wind_starboard", "surge", "sway", "yaw_rate")
    observation_units = ("radii", "radii", "10 m/s", "10 m/s", "m/s", "m/s", "rad/s")
    reward_weights: ClassVar = {"closeness": 0.1, "effort": -0.01, "lost": -5.0}
    time_limit_s = WATCH_S

    def start(self, mask: NDArray[np.bool_]) -> None:
        pose = self.sim.pose
        pose[:, 5] = self.sim.uniform(-np.pi, np.pi, mask)
        self.sim.set_state(pose=pose, mask=mask)
        self.goal[mask] = pose[mask][:, [0, 1, 5]]

    def observe(self) -> NDArray[np.float64]:
        spot = self._in_boat_axes(self._to_spot())
        wind = self._in_boat_axes(self.sim.wind_m_s / 10)
        return np.column_stack([*spot, *wind, self.sim.velocity[:, [0, 1, 5]]])

    def outcomes(self) -> NDArray[np.int64]:
        lost = np.hypot(*self._to_spot().T) > 1
        return np.select([lost, self.sim.time_s >= WATCH_S], [hg.Outcome.OUT_OF_BOUNDS, hg.Outcome.SUCCESS])

    def reward_terms(self, outcomes: NDArray[np.integer]) -> dict[str, NDArray[np.float64]]:
        return {
            "closeness": 1 - np.hypot(*self._to_spot().T),
            "effort": np.square(self.actions).mean(axis=1),
            "lost": outcomes == hg.Outcome.OUT_OF_BOUNDS,
        }

    def _to_spot(self) -> NDArray[np.float64]:
        return (self.goal[:, :2] - self.sim.pose[:, :2]) / self.options.radius_m

    def _in_boat_axes(self, north_east: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        (north, east), yaw = north_east.T, self.sim.pose[:, 5]
        return north * np.cos(yaw) + east * np.sin(yaw), east * np.cos(yaw) - north * np.sin(yaw)


hg.register_task("HoldStation-v0", HoldStation)


def main() -> None:
    envs = gymnasium.make_vec("HoldStation-v0", num_envs=64)
    envs.reset(seed=0)
    outcomes = []
    for _ in range(240):
        *_, terminated, truncated, info = envs.step(np.zeros(envs.action_space.shape or ()))
        outcomes += [hg.Outcome(info["outcome"][boat]) for boat in np.flatnonzero(terminated | truncated)]
    print(f"An idle boat held station in {outcomes.count(hg.Outcome.SUCCESS)} of {len(outcomes)} episodes.")


if __name__ == "__main__":
    main()
