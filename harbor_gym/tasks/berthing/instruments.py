"""What a boat's instruments read, and the observations that follow from those readings and its own orders."""

import math
from collections.abc import Sequence

import numpy as np

from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.physics.algebra import clamp, follow
from harbor_gym.physics.frames import along, heading
from harbor_gym.physics.streams import error_streams, sensor_error
from harbor_gym.tasks.berthing.bearings import motion
from harbor_gym.tasks.berthing.observations import RANGES, RAY_LENGTHS, SITUATION, describe_situation
from harbor_gym.tasks.berthing.records import RAYS
from harbor_gym.tasks.kernels.levers import control_for

_NORTH, _EAST, _HEADING, _SURGE, _SWAY, _TURN, _WIND_NORTH, _WIND_EAST, _FIRST_RANGE = range(9)
_AFTER_SITUATION = len(SITUATION)

# What is remembered of each control: the last orders, newest first, then their fading mean, and the last gear.
RECENT_ORDERS = 3  # they span the longest delay, and the step in which an order takes effect
_MEAN, _GEAR = RECENT_ORDERS, RECENT_ORDERS + 1
MEMORY_ROWS = RECENT_ORDERS + 2
_MEAN_S = 1.5  # about as long as a helm takes to go over, or a shaft to come up to speed


def instrument_units(controls: Sequence[str]) -> dict[str, str]:
    orders = [f"{name}_order_{age}" for name in controls for age in (*range(1, RECENT_ORDERS + 1), "mean")]
    gears = [name.replace("throttle", "last_gear") for name in controls if name.startswith("throttle")]
    return SITUATION | dict.fromkeys([*orders, *gears], "1") | RANGES


@inlined
def read_instruments(course: Record, boat: Record, panel: Record) -> None:
    """Fill the panel's readings in the order of `ERRORS`. Its rays have been cast."""
    out, rays, errors = panel.readings, panel.rays, course.errors
    facing, (north, east, turn), reach = heading(boat), motion(boat), RAY_LENGTHS * course.length_m
    out[_NORTH], out[_EAST], out[_HEADING] = boat.north_m, boat.east_m, math.atan2(facing[1], facing[0])
    out[_SURGE], out[_SWAY] = along(facing, north, east)
    out[_TURN], out[_WIND_NORTH], out[_WIND_EAST] = turn, boat.wind_m_s[0], boat.wind_m_s[1]
    for ray in range(RAYS):
        out[_FIRST_RANGE + ray] = rays[ray] if rays[ray] < np.float32(reach) else math.inf
    streams = _streams(boat)
    for column in range(len(out)):
        if out[column] < math.inf:
            out[column] += sensor_error(streams, column, errors[column, 0], errors[column, 1])


@inlined
def read_position(errors: np.ndarray, boat: Record) -> tuple[float, float]:
    """The first two readings alone."""
    streams = _streams(boat)
    north = boat.north_m + sensor_error(streams, _NORTH, errors[_NORTH, 0], errors[_NORTH, 1])
    return north, boat.east_m + sensor_error(streams, _EAST, errors[_EAST, 0], errors[_EAST, 1])


@inlined
def _streams(boat: Record) -> tuple[np.uint64, np.uint64]:
    return error_streams(~boat.seed_stream, boat.time_s)


@inlined
def remember_order(course: Record, levers: np.ndarray, actions: np.ndarray, memory: np.ndarray) -> None:
    """Orders are kept as the share of harbour power or full helm that the lever stood for."""
    for column in range(len(levers)):
        lever = levers[column]
        order = control_for(lever, actions[column]) / lever.most if lever.most > 0.0 else 0.0
        for age in range(RECENT_ORDERS - 1, 0, -1):
            memory[age, column] = memory[age - 1, column]
        memory[0, column], memory[_MEAN, column] = order, follow(memory[_MEAN, column], order, _MEAN_S, course.step_s)
        if order != 0.0:
            memory[_GEAR, column] = math.copysign(1.0, order)


@inlined
def observe_readings(
    course: Record, episode: Record, readings: np.ndarray, memory: np.ndarray, row: np.ndarray
) -> None:
    """In the order of `instrument_units`. Of `episode` it reads only where the berth lies."""
    cos, sin = math.cos(readings[_HEADING]), math.sin(readings[_HEADING])
    north, east = along((cos, -sin), readings[_SURGE], readings[_SWAY])
    position, wind = (readings[_NORTH], readings[_EAST]), (readings[_WIND_NORTH], readings[_WIND_EAST])
    describe_situation(course, episode, position, (cos, sin), (north, east, readings[_TURN]), wind, row)
    column = _AFTER_SITUATION
    for control in range(course.controls):
        for age in range(_GEAR):
            row[column] = memory[age, control]
            column += 1
    for throttle in range(course.propellers):  # throttles are the first controls
        row[column + throttle] = memory[_GEAR, throttle]
    rays, per_m = row[-RAYS:], 1.0 / (RAY_LENGTHS * course.length_m)
    for ray in range(RAYS):
        rays[ray] = clamp(readings[_FIRST_RANGE + ray] * per_m, 0.0, 1.0)
