"""Seakeeping, a boat at a time."""

import math
from typing import Any, NamedTuple

import numpy as np

from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.outcome import Outcome
from harbor_gym.physics.algebra import clamp, larger
from harbor_gym.physics.fleet import Fleet
from harbor_gym.physics.frames import along, euler_angles, ground_velocity, turn_to
from harbor_gym.physics.streams import uniform
from harbor_gym.physics.waves import focus, height_near_focus, sea_of
from harbor_gym.specs.weather import GRAVITY_M_S2
from harbor_gym.tasks.kernels.routine import Routine, fill
from harbor_gym.tasks.kernels.shaping import cosine, event, excess, progress

Array = np.ndarray
RIDE_LIMIT_M_S2 = 0.275 * GRAVITY_M_S2
DISTANCE_M = (900.0, 1100.0)
ARRIVAL_RADIUS_M = 25.0
START_OFF_COURSE_RAD = math.radians(30)
LOOK_AHEAD_LENGTHS = (0.0, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 4.0)
_RUNNING, _SUCCESS, _CAPSIZED = int(Outcome.RUNNING), int(Outcome.SUCCESS), int(Outcome.CAPSIZED)
_LATE, _ROUGH_RIDE = int(Outcome.LATE), int(Outcome.ROUGH_RIDE)

OBSERVATIONS = {
    **dict.fromkeys(("waypoint_ahead", "waypoint_to_starboard"), "cosine or sine"),
    "waypoint_distance": "km",
    "time_left": "share of the deadline",
    **dict.fromkeys(("speed_needed", "surge"), "design speeds"),
    **dict.fromkeys(("sway", "heave_rate"), "2 m/s"),
    **dict.fromkeys(("roll_rate", "pitch_rate", "yaw_rate"), "0.2 rad/s"),
    **dict.fromkeys(("roll", "pitch"), "0.1 rad"),
    "rise": "m",
    "ride_rms": "ride limits",
    "ride_used": "share of what the limit allows by the deadline",
    "wave_height": "m",
    "wave_period": "5 s",
    **dict.fromkeys(("waves_from_ahead", "waves_from_starboard"), "cosine or sine"),
}
"""The actuators, each engine's grip and the sea ahead follow these."""
_SHARED_OBSERVATIONS = len(OBSERVATIONS) - 2
TERMS = ("progress", "ride", "behind_schedule", "success", "failure")
METRICS = (
    "passage_time_s", "deadline_s", "rms_acceleration_g", "rms_roll_deg",
    "slams", "airborne_s", "ventilated_s", "sickness_dose_m_s1_5",
)  # fmt: skip
# The last two are as they stood after the last step.
PASSAGE = np.dtype([(name, "f8") for name in ("deadline_s", "course_m", "distance_m", "ride_used")], align=True)


class SeakeepingKit(NamedTuple):
    passages: Array
    goals: Array
    design_speed_m_s: float
    step_s: float


@inlined
def deadline_s(distance_m: Any, design_speed_m_s: float, wave_height_m: Any, waves_off_course_rad: Any) -> Any:
    """The time allowed. The angle is 0 for a head sea."""
    head_sea = 0.5 * (1 + cosine(waves_off_course_rad))
    return distance_m / design_speed_m_s * (1.04 + 0.1 * wave_height_m + (0.2 + 0.9 * wave_height_m) * head_sea**2)


@inlined
def to_go_m(boat: Record, goal: Array) -> float:
    return math.hypot(goal[0] - boat.north_m, goal[1] - boat.east_m)


@inlined
def _rms(boat: Record, integral: float) -> float:
    return math.sqrt(integral / larger(boat.time_s, 1e-9))


@inlined
def _ride_used(boat: Record, passage: Record) -> float:
    return boat.acceleration_squared_m2_s3 / (RIDE_LIMIT_M_S2**2 * passage.deadline_s)


@inlined
def set_out(boat: Record, passage: Record, goal: Array, bearing: float, course_m: float) -> None:
    turn_to(boat, bearing + uniform(boat, -START_OFF_COURSE_RAD, START_OFF_COURSE_RAD), ground_velocity(boat))
    fill(goal, 0, (course_m * math.cos(bearing), course_m * math.sin(bearing), bearing))
    passage.course_m, passage.distance_m, passage.ride_used = course_m, course_m, 0.0


@inlined
def start(index: int, fleet: Fleet, kit: SeakeepingKit) -> None:
    boat, passage = fleet.states[index], kit.passages[index]
    bearing, course_m = uniform(boat, -math.pi, math.pi), uniform(boat, DISTANCE_M[0], DISTANCE_M[1])
    set_out(boat, passage, kit.goals[index], bearing, course_m)
    passage.deadline_s = deadline_s(course_m, kit.design_speed_m_s, boat.wave_height_m, boat.wave_from_rad - bearing)


@inlined
def observe_passage(
    index: int, fleet: Fleet, kit: SeakeepingKit, ride: tuple[float, ...], lengths_ahead: Any, row: Array
) -> None:
    """`ride` is the task's own observations, in place of `ride_rms` and `ride_used`."""
    boat, passage, goal = fleet.states[index], kit.passages[index], kit.goals[index]
    (roll, pitch, yaw), (u, v, w), spin = euler_angles(boat), ground_velocity(boat), boat.velocity
    off_course, facing = math.atan2(goal[1] - boat.east_m, goal[0] - boat.north_m) - yaw, (math.cos(yaw), math.sin(yaw))
    model, distance_m, left_s = fleet.models[boat.model], to_go_m(boat, goal), passage.deadline_s - boat.time_s
    needed = clamp((distance_m - ARRIVAL_RADIUS_M) / larger(left_s, 1.0) / kit.design_speed_m_s, 0.0, 2.0)
    fill(row, 0, (
        math.cos(off_course), math.sin(off_course), distance_m / 1000, left_s / passage.deadline_s,
        needed, u / kit.design_speed_m_s, v / 2, w / 2, spin[3] / 0.2, spin[4] / 0.2, spin[5] / 0.2,
        roll / 0.1, pitch / 0.1, model.rest_down_m - boat.down_m, *ride, boat.wave_height_m, boat.wave_period_s / 5,
        *along(facing, math.cos(boat.wave_from_rad), math.sin(boat.wave_from_rad)),
    ))  # fmt: skip
    first_actuator = _SHARED_OBSERVATIONS + len(ride)
    for control in range(model.control_count):
        row[first_actuator + control] = boat.actuators[control]
    for engine in range(model.engine_count):
        row[first_actuator + model.control_count + engine] = boat.propeller_grip[engine]
    sea, first = sea_of(fleet.seas, index), len(row) - len(lengths_ahead)
    focus(sea, boat, boat.north_m, boat.east_m)
    for point in range(len(lengths_ahead)):
        ahead_m = lengths_ahead[point] * model.hull.length_m
        row[first + point] = height_near_focus(sea, ahead_m * facing[0], ahead_m * facing[1])


@inlined
def observe(index: int, fleet: Fleet, kit: SeakeepingKit, out: Array) -> None:
    boat = fleet.states[index]
    ride = _rms(boat, boat.acceleration_squared_m2_s3) / RIDE_LIMIT_M_S2, _ride_used(boat, kit.passages[index])
    observe_passage(index, fleet, kit, ride, LOOK_AHEAD_LENGTHS, out[index])


@inlined
def has_arrived(index: int, fleet: Fleet, kit: SeakeepingKit) -> bool:
    return to_go_m(fleet.states[index], kit.goals[index]) <= ARRIVAL_RADIUS_M


@inlined
def _is_capsized(boat: Record) -> bool:
    """The deck is past the vertical."""
    return boat.attitude[1] ** 2 + boat.attitude[2] ** 2 > 0.5


@inlined
def outcome_of(boat: Record, passage: Record, arrived: bool, too_rough: bool) -> int:
    if _is_capsized(boat):
        return _CAPSIZED
    if boat.time_s > passage.deadline_s:
        return _LATE
    return _ROUGH_RIDE if too_rough else _SUCCESS if arrived else _RUNNING


@inlined
def judge(index: int, fleet: Fleet, kit: SeakeepingKit, outcomes: Array, terms: Array) -> None:
    boat, passage, arrived = fleet.states[index], kit.passages[index], has_arrived(index, fleet, kit)
    over_limit = _rms(boat, boat.acceleration_squared_m2_s3) >= RIDE_LIMIT_M_S2
    # Once the whole allowance is used, no calm ahead can bring the RMS back under the limit in time.
    too_rough = (arrived and over_limit) or _ride_used(boat, passage) >= 1
    outcomes[index] = outcome_of(boat, passage, arrived, too_rough)


@inlined
def pay_passage(
    index: int, fleet: Fleet, kit: SeakeepingKit, ride_used: float, lag: float, outcomes: Array, terms: Array
) -> None:
    boat, passage, outcome = fleet.states[index], kit.passages[index], outcomes[index]
    distance_m, success = to_go_m(boat, kit.goals[index]), event(outcome, _SUCCESS)
    paid = (
        progress(passage.distance_m, distance_m, passage.course_m),
        ride_used - passage.ride_used,
        lag,
        success,
        1 - event(outcome, _RUNNING) - success,
    )
    fill(terms[:, index], 0, paid)
    passage.distance_m, passage.ride_used = distance_m, ride_used


@inlined
def pay(index: int, fleet: Fleet, kit: SeakeepingKit, outcomes: Array, terms: Array) -> None:
    boat, passage = fleet.states[index], kit.passages[index]
    behind = excess(to_go_m(boat, kit.goals[index]) / passage.course_m, 1 - boat.time_s / passage.deadline_s, 0.1)
    lag = min(behind, 2.0) * kit.step_s / passage.deadline_s
    pay_passage(index, fleet, kit, _ride_used(boat, passage), lag, outcomes, terms)


@inlined
def report(index: int, fleet: Fleet, kit: SeakeepingKit, figures: Array) -> None:
    boat = fleet.states[index]
    fill(figures[:, index], 0, (
        1.0 * _is_capsized(boat), boat.time_s, kit.passages[index].deadline_s,
        _rms(boat, boat.acceleration_squared_m2_s3) / GRAVITY_M_S2, math.degrees(_rms(boat, boat.roll_squared_s)),
        boat.slams, boat.airborne_s, boat.ventilated_s, math.sqrt(boat.sickness_squared_m2_s3),
    ))  # fmt: skip


SEAKEEPING = Routine(start, observe=observe, judge=judge, pay=pay, report=report)
