"""A towing tank's carriage: it holds boats to a speed and a course through their centres of gravity."""

import numpy as np

from harbor_gym.errors import InputError
from harbor_gym.simulation import Floats, Simulation

# Of the error that the carriage would remove in one step, the share that it does; low enough to be stable.
_GAIN = 0.5
_INTEGRAL_GAIN = 0.1


def upset(sim: Simulation) -> np.ndarray:
    """Which boats have their deck past the vertical, or have diverged. A trial's figures then mean nothing."""
    return (np.cos(sim.pose[:, 3]) < 0) | sim.diverged


def upset_error(sim: Simulation, index: int, when: str) -> InputError:
    """To be called in the step of the upset: a boat that has capsized may well go on to diverge."""
    fate = "could not be simulated: its motion diverged" if sim.diverged[index] else "capsized"
    return InputError(f"{sim.boat.name} {fate} {when}")


class Carriage:
    """Tows a simulation's boats north, leaving them free to rise, trim and roll."""

    def __init__(self, sim: Simulation, speed_m_s: float | Floats, holds_sway: bool = True) -> None:
        self.sim, self.speed_m_s, self.holds_sway = sim, speed_m_s, holds_sway
        self.step_s = sim.physics_step_s
        self.pull_n = np.zeros(sim.num_boats)
        """The level force with which each boat is being towed."""
        self.upsets: dict[int, InputError] = {}
        """What to say of each boat that has capsized or diverged under tow."""
        self._integrals = np.zeros((3, sim.num_boats))
        self._inertia = sim.boat.mass_kg * np.array([[1.0], [1.0], [sim.boat.spec.hull.gyradii_m[2] ** 2]])

    def step(self, controls: Floats, speed_share: float = 1.0) -> None:
        sim = self.sim
        (_, _, _, roll, pitch, yaw), (u, v, w, _, _, r) = sim.pose.T, sim.velocity.T
        ahead = np.stack([np.cos(pitch), np.sin(pitch) * np.sin(roll), np.sin(pitch) * np.cos(roll)])
        abeam = np.stack([np.zeros_like(roll), np.cos(roll), -np.sin(roll)])
        speed, sway = ((axis * (u, v, w)).sum(axis=0) for axis in (ahead, abeam))
        errors = np.stack([speed_share * self.speed_m_s - speed, -sway * self.holds_sway, -r - 0.1 * yaw / self.step_s])
        self._integrals += _INTEGRAL_GAIN * errors
        self.pull_n, side, turning = self._inertia * (_GAIN * errors + self._integrals) / self.step_s
        moment = np.stack([-np.sin(pitch), np.cos(pitch) * np.sin(roll), np.cos(pitch) * np.cos(roll)]) * turning
        sim.external_force = np.concatenate([ahead * self.pull_n + abeam * side, moment]).T
        sim.step(controls, self.step_s)
        for index in set(np.flatnonzero(upset(sim)).tolist()) - self.upsets.keys():
            self.upsets[index] = upset_error(sim, index, f"on a straight course at {abs(speed[index]):.3g} m/s")

    def settle(self, controls: Floats, steps: int = 900) -> tuple[Floats, Floats]:
        """Come up to speed and wait. Returns the mean pull, and the poses, over the last third of the run."""
        pulls, poses = [], []
        for step in range(steps):
            self.step(controls, min(4 * (step + 1) / steps, 1.0))
            if 3 * step >= 2 * steps:
                pulls.append(self.pull_n)
                poses.append(self.sim.pose)
        return np.mean(pulls, axis=0), np.array(poses)

    def refuse_if_upset(self) -> None:
        if self.upsets:
            raise self.upsets[min(self.upsets)]

    def release(self) -> None:
        self.sim.external_force = np.zeros(6)
