"""A scripted helmsman for going bow first into a slip in calm water."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harbor_gym.errors import InputError
from harbor_gym.tasks.docking import Docking


class Habits(NamedTuple):
    """Distances are in boat lengths, and speeds in m/s."""

    lane_out: float = 1.75  # how far from the berth it runs along the fairway
    lane_gain: float = 0.6
    turn_in: float = 0.5  # the offset from the slip's axis at which the turn is half made
    anticipation_s: float = 4.0
    cruise: float = 0.8
    creep: float = 0.3
    braking: float = 1.0
    heading_gain: float = 0.4
    most_turn: float = 0.6
    turn_gain: float = 3.0
    speed_gain: float = 1.5
    kick: float = 0.5
    gate_out: float = 1.2  # it goes no nearer than this until it is lined up
    gate_beside: float = 0.12
    gate_turn: float = 0.3


class DockingPilot:
    """Runs along the far side of the fairway, turns onto the slip's axis, and creeps in. It keeps no memory."""

    def __init__(self, task: Docking, habits: Habits | None = None) -> None:
        if task.manner != "bow_in" or not {"throttle", "steering"} <= set(task.action_names):
            raise InputError(
                "the docking pilot only goes bow_in, with one throttle and a helm; try --policy mpc or train an agent"
            )
        self._habits = habits or Habits()
        self._names, self._action_names = task.observation_names, task.action_names
        self._length_m = task.sim.boat.length_m

    def __call__(self, observations: NDArray[np.float32]) -> NDArray[np.float64]:
        seen = dict(zip(self._names, np.moveaxis(np.asarray(observations, np.float64), -1, 0), strict=True))
        habits = self._habits
        out, beside = seen["out_of_berth"], seen["beside_berth"]
        turn_left = np.arctan2(seen["heading_error_sin"], seen["heading_error_cos"])

        # A boat slides on in a turn, so it steers by where it is about to be.
        soon_beside = beside + habits.anticipation_s * seen["speed_beside_berth"] / self._length_m
        in_lane = np.tanh(soon_beside / habits.turn_in)
        lane_angle = np.pi / 2 + np.clip(habits.lane_gain * (habits.lane_out - out), -0.5, 0.5)
        heading_error = turn_left + in_lane * lane_angle
        wanted_turn = np.clip(
            habits.heading_gain * heading_error * self._length_m / 2, -habits.most_turn, habits.most_turn
        )
        swing = habits.turn_gain * (wanted_turn - seen["yaw_rate"])

        askew = np.minimum((beside / habits.gate_beside) ** 2 + (turn_left / habits.gate_turn) ** 2, 1.0)
        inwards = np.clip(habits.braking * (out - habits.gate_out * askew), -habits.creep, habits.creep)
        wanted_speed = inwards + np.abs(np.tanh(beside / habits.turn_in)) * (habits.cruise - inwards)
        push = habits.speed_gain * (wanted_speed - seen["surge"])

        # The helm only works with the screw driving, so a turn takes a kick ahead or astern.
        thrust = np.clip(np.maximum(np.abs(push), habits.kick * np.abs(swing)), 1e-3, 1.0)
        orders = {"throttle": np.copysign(np.sqrt(thrust), push), "steering": swing / np.copysign(thrust, push)}
        orders["bow_thruster"] = swing
        return np.clip(np.stack([orders.get(name, 0 * push) for name in self._action_names], axis=-1), -1.0, 1.0)
