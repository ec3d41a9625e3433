"""Sailing, a boat at a time."""

import math
from typing import Any, NamedTuple

import numpy as np

from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.outcome import Outcome
from harbor_gym.physics.algebra import larger
from harbor_gym.physics.fleet import Fleet
from harbor_gym.physics.frames import along, euler_angles, ground_velocity, turn_to
from harbor_gym.physics.streams import uniform
from harbor_gym.specs.weather import GRAVITY_M_S2
from harbor_gym.tasks.kernels.routine import Routine, fill
from harbor_gym.tasks.kernels.shaping import cosine, event, excess, progress

Array = np.ndarray
START_FROUDE = 0.08
CLOSE_HAULED_COS = math.cos(math.radians(70.0))
_PROGRESS_M = 100.0
_CAPSIZE_RAD = math.pi / 2
_RUNNING, _SUCCESS = int(Outcome.RUNNING), int(Outcome.SUCCESS)
_LATE, _CAPSIZED = int(Outcome.LATE), int(Outcome.CAPSIZED)

OBSERVATIONS = {
    "mark_ahead": "1",
    "mark_to_starboard": "1",
    "mark_distance": "500 m",
    "mark_ahead_near": "1",
    "mark_to_starboard_near": "1",
    "mark_upwind": "1",
    "mark_right_of_wind": "1",
    "wind_from_ahead": "1",
    "wind_from_starboard": "1",
    "wind_speed": "10 m/s",
    "apparent_wind_from_ahead": "10 m/s",
    "apparent_wind_from_starboard": "10 m/s",
    "surge": "3 m/s",
    "sway": "m/s",
    "yaw_rate": "0.1 rad/s",
    "roll": "0.3 rad",
    "roll_rate": "0.3 rad/s",
    "sail_fill": "1",
    "time_left": "600 s",
}
"""The actuators follow these."""
_FIRST_ACTUATOR = len(OBSERVATIONS)
TERMS = ("progress", "time", "rowing", "success", "late", "capsized")
METRICS = ("distance_m", "deadline_s", "mark_off_wind_deg", "most_heel_deg", "rowed_s")
PASSAGE = np.dtype(
    [(name, "f8") for name in ("deadline_s", "to_sail_m", "rowed_s", "most_heel_rad", "off_wind_rad")], align=True
)


class SailingKit(NamedTuple):
    passages: Array
    goals: Array
    levers: Array
    mark_distance_m: tuple[float, float]
    mark_radius_m: float
    step_s: float


@inlined
def deadline_s(distance_m: Any, off_wind_rad: Any, wind_speed_m_s: Any) -> Any:
    """The time allowed for a mark at this distance, and at this angle from where the mean wind comes from."""
    upwind = cosine(off_wind_rad)
    # Both are the distance that the wind travels meanwhile. The second wins back the ground lost in coming about.
    passage_m, tacking_m = distance_m * (3.0 + 8.0 * excess(upwind)), 1250.0 * (1.0 + upwind)
    return 120.0 + (passage_m + tacking_m) / (2.0 + excess(wind_speed_m_s, 2.0) - excess(wind_speed_m_s, 12.0))


@inlined
def _to_mark_m(boat: Record, goal: Array, bearing_rad: float) -> tuple[float, float]:
    """Along that bearing, and to the right of it."""
    return along((math.cos(bearing_rad), math.sin(bearing_rad)), goal[0] - boat.north_m, goal[1] - boat.east_m)


@inlined
def _distance_m(boat: Record, goal: Array) -> float:
    return math.hypot(goal[0] - boat.north_m, goal[1] - boat.east_m)


@inlined
def _distance_to_sail_m(boat: Record, goal: Array) -> float:
    """Straight to the mark, or by tacks when it lies too close to the wind."""
    return larger(_distance_m(boat, goal), _to_mark_m(boat, goal, boat.wind_from_rad)[0] / CLOSE_HAULED_COS)


@inlined
def start(index: int, fleet: Fleet, kit: SailingKit) -> None:
    boat, passage, goal = fleet.states[index], kit.passages[index], kit.goals[index]
    distance_m = uniform(boat, kit.mark_distance_m[0], kit.mark_distance_m[1])
    # Both are drawn from the wind, so that turning the wind turns the whole episode with it.
    off_wind, heading_off_wind = uniform(boat, -math.pi, math.pi), uniform(boat, -math.pi, math.pi)
    bearing = (boat.wind_from_rad + off_wind + math.pi) % math.tau - math.pi
    speed_m_s = START_FROUDE * math.sqrt(GRAVITY_M_S2 * fleet.models[boat.model].hull.length_m)
    turn_to(boat, boat.wind_from_rad + heading_off_wind, (speed_m_s, 0.0, 0.0))
    fill(goal, 0, (distance_m * math.cos(bearing), distance_m * math.sin(bearing), bearing))
    passage.deadline_s, passage.off_wind_rad = deadline_s(distance_m, off_wind, boat.wind_speed_m_s), abs(off_wind)
    passage.to_sail_m, passage.rowed_s, passage.most_heel_rad = _distance_to_sail_m(boat, goal), 0.0, 0.0


@inlined
def observe(index: int, fleet: Fleet, kit: SailingKit, out: Array) -> None:
    boat, goal, row = fleet.states[index], kit.goals[index], out[index]
    (roll, _, yaw), (u, v, w), spin = euler_angles(boat), ground_velocity(boat), boat.velocity
    facing, cos_roll, sin_roll = (math.cos(yaw), math.sin(yaw)), math.cos(roll), math.sin(roll)
    (ahead_m, abeam_m), (upwind_m, right_m) = _to_mark_m(boat, goal, yaw), _to_mark_m(boat, goal, boat.wind_from_rad)
    distance_m, near_m, sway = _distance_m(boat, goal) + 1e-9, 4 * kit.mark_radius_m, v * cos_roll - w * sin_roll
    air = along(facing, boat.wind_m_s[0], boat.wind_m_s[1])
    fill(row, 0, (
        ahead_m / distance_m, abeam_m / distance_m, distance_m / 500,
        math.tanh(ahead_m / near_m), math.tanh(abeam_m / near_m), upwind_m / distance_m, right_m / distance_m,
        *along(facing, math.cos(boat.wind_from_rad), math.sin(boat.wind_from_rad)), boat.wind_speed_m_s / 10,
        (u - air[0]) / 10, (sway - air[1]) / 10, u / 3, sway, (spin[4] * sin_roll + spin[5] * cos_roll) / 0.1,
        roll / 0.3, spin[3] / 0.3, boat.sail_fill, (kit.passages[index].deadline_s - boat.time_s) / 600,
    ))  # fmt: skip
    for control in range(kit.levers.shape[1]):
        row[_FIRST_ACTUATOR + control] = boat.actuators[control] * kit.levers[boat.model, control].most


@inlined
def judge(index: int, fleet: Fleet, kit: SailingKit, outcomes: Array, terms: Array) -> None:
    boat, passage, outcome = fleet.states[index], kit.passages[index], _RUNNING
    heel = 2 * math.asin(min(math.hypot(boat.attitude[1], boat.attitude[2]), 1.0))
    passage.most_heel_rad = larger(passage.most_heel_rad, heel)
    if heel > _CAPSIZE_RAD:
        outcome = _CAPSIZED
    elif boat.time_s > passage.deadline_s:
        outcome = _LATE
    elif _distance_m(boat, kit.goals[index]) <= kit.mark_radius_m:
        outcome = _SUCCESS
    outcomes[index] = outcome


@inlined
def pay(index: int, fleet: Fleet, kit: SailingKit, outcomes: Array, terms: Array) -> None:
    boat, passage, outcome = fleet.states[index], kit.passages[index], outcomes[index]
    before_m, passage.to_sail_m = passage.to_sail_m, _distance_to_sail_m(boat, kit.goals[index])
    port, rowing_s = fleet.models[boat.model].oars.control, 0.0
    if port >= 0:
        rowing_s = (abs(boat.actuators[port]) + abs(boat.actuators[port + 1])) / 2 * kit.step_s
    passage.rowed_s += rowing_s
    endings = event(outcome, _SUCCESS), event(outcome, _LATE), event(outcome, _CAPSIZED)
    gained = progress(before_m, passage.to_sail_m, _PROGRESS_M)
    fill(terms[:, index], 0, (gained, kit.step_s, rowing_s, *endings))


@inlined
def report(index: int, fleet: Fleet, kit: SailingKit, figures: Array) -> None:
    passage, distance_m = kit.passages[index], _distance_m(fleet.states[index], kit.goals[index])
    cost = 1.0 * (passage.most_heel_rad > _CAPSIZE_RAD)
    angles_deg = math.degrees(passage.off_wind_rad), math.degrees(passage.most_heel_rad)
    fill(figures[:, index], 0, (cost, distance_m, passage.deadline_s, *angles_deg, passage.rowed_s))


SAILING = Routine(start, observe=observe, judge=judge, pay=pay, report=report)
