"""Setting a joystick up for a boat: what each drive may give, where to push, and what a full stick means."""

import math
from typing import Any

import numpy as np

from harbor_gym.errors import InputError
from harbor_gym.jit.compiling import Record
from harbor_gym.naval.boat import Boat, bollard_pulls_n, steering_of
from harbor_gym.naval.hydrostatics import Flotation
from harbor_gym.naval.lateral import broadside_drag
from harbor_gym.physics.allocation import choose_gears, force_of
from harbor_gym.physics.model import SCREW
from harbor_gym.physics.propeller import AHEAD_WALK, NEUTRAL_BAND

# Tuned, on the bundled boats and on others of 4 to 30 m.
_LOOK_AHEAD_S_PER_ROOT_M = 0.6  # an azimuth drive's sector is what it can turn through in this time
_SECTOR_RAD = math.radians(25), math.radians(85)  # the least for an azimuth drive, and the most for any
_STEADYING_S_PER_ROOT_M = 0.5  # the time in which the gyro would take out a turn
_SIDEWAYS_FROUDE, _WHEEL_FROUDE = 0.05, 0.2
_BURST_LAGS, _LEAST_BURST_S = 0.6, 0.05
_LEAST_USEFUL = 0.01  # of the drives' whole thrust
_ACCURATE_TO = 0.03


def fit_joystick(model: Record, boat: Boat, afloat: Flotation, resting: Record, columns: tuple[str, ...]) -> None:
    """`resting` is the state of the boat at rest."""
    joystick, calm, root_m = model.joystick, model.calm, math.sqrt(boat.length_m)
    inertia_m5 = calm.volume_m3 * model.gyradii_squared_m2[2] + calm.rr
    gyradius_m, pivot_x_m = math.sqrt(inertia_m5 / (calm.volume_m3 + calm.vv)), _pivot_x_m(model, boat, afloat)
    drives, shares = (rows[: model.drive_count] for rows in (model.actuators, joystick.drives))
    for index in range(model.drive_count):
        drive, share = model.actuators[index], joystick.drives[index]
        share.arm = (drive.place_m[0] - pivot_x_m) / gyradius_m, drive.place_m[1] / gyradius_m
        if index < model.engine_count:
            _fit_engine(share, drive, model.propellers[index], boat, boat.engines[index])
        else:
            share.direction, share.limit = ((0, 1), (0, -1)), drive.bollard_n

    limits_n = shares["limit"].copy()
    full_n = _full_stick_n(model, boat, resting, limits_n)
    joystick.unit_n = full_n.min()
    joystick.full, shares["limit"] = full_n / joystick.unit_n, limits_n / joystick.unit_n
    yaw_rad_s2 = full_n[2].min() * gyradius_m / (boat.mass_kg / calm.volume_m3 * inertia_m5)
    joystick.steadying_s = 1 / (yaw_rad_s2 * _STEADYING_S_PER_ROOT_M * root_m)

    steering = boat.spec.steering
    joystick.helm_rate_per_s = steering.rate_deg_s / steering.max_angle_deg
    reach_rad = np.clip(math.radians(steering.rate_deg_s) * _LOOK_AHEAD_S_PER_ROOT_M * root_m, *_SECTOR_RAD)
    shares["reach"][shares["circles"]] = math.cos(reach_rad), math.sin(reach_rad)
    wheel = columns.index("steering") if "steering" in columns else -1
    joystick.wheel = -1 if wheel in drives["helm"][shares["vectored"]] else wheel
    joystick.full_wheel, joystick.wheel_m_s = boat.hard_over, _WHEEL_FROUDE * model.hull.unit_froude_m_s


def _fit_engine(share: Record, drive: Record, screw: Record, boat: Boat, engine: Any) -> None:
    steered = [each for each in boat.engines if steering_of(boat, each)]
    share.vectored = drive.helm >= 0 and (boat.spec.independent_steering or len(steered) == 1)
    share.circles = share.vectored and drive.circles
    reach_rad = 0.5 * math.pi if share.circles else min(abs(drive.range_rad), _SECTOR_RAD[1])
    share.reach = math.cos(reach_rad), math.sin(reach_rad)
    # Astern it turns faster for the same thrust, if it can.
    share.limit = np.minimum(boat.harbour_throttle**2 * drive.bollard_n[0], bollard_pulls_n(engine))
    share.least_throttle = max(drive.idle_share if drive.kind == SCREW else 0.0, NEUTRAL_BAND)
    share.burst_s = _LEAST_BURST_S + _BURST_LAGS * drive.lag_s
    for astern, (sign, walk) in enumerate(((1, AHEAD_WALK), (-1, 1.0))):
        angle = 0.0
        if drive.kind == SCREW:
            sideways = screw.hand * screw.prop_walk * walk / (1 - screw.thrust_deduction)
            angle = math.atan2(screw.axis[1], screw.axis[0]) + math.atan(sideways)
        share.direction[astern] = sign * math.cos(angle), sign * math.sin(angle)


def _pivot_x_m(model: Record, boat: Boat, afloat: Flotation) -> float:
    """Midway between where a sideways push starts the boat without turning it, and where it keeps it going so."""
    speed_m_s = _SIDEWAYS_FROUDE * model.hull.unit_froude_m_s
    drag_x_m = boat.body_point(broadside_drag(boat.spec, boat.hydrostatics, afloat, speed_m_s)[1], 0.0, 0.0)[0]
    return float(0.5 * (drag_x_m + model.calm.vr / (model.calm.volume_m3 + model.calm.vv)))


def _full_stick_n(model: Record, boat: Boat, resting: Record, limits_n: Any) -> Any:
    """The most that the drives can give on each axis alone, each way."""
    shares, whole_n = model.joystick.drives[: model.drive_count], limits_n[:, 0].sum()
    full_n = np.zeros((3, 2))
    for axis, backwards in np.ndindex(3, 2):
        # An azimuth drive may be in either gear, unless the boat is going ahead.
        weaker = shares["circles"][:, np.newaxis] & bool(axis or backwards)
        shares["limit"] = np.where(weaker, limits_n.min(axis=1, keepdims=True), limits_n) / (_LEAST_USEFUL * whole_n)
        wanted = (1 - 2 * backwards) * np.eye(3)[axis]
        gears, prices = choose_gears(model, resting, tuple(wanted))
        given, load = np.zeros(3), 0.0
        for index, share in enumerate(shares):
            x, y = force_of(model, resting, index, gears, True, prices)
            given += x, y, share["arm"][0] * y - share["arm"][1] * x
            load = max(load, math.hypot(x, y) / share["limit"][gears >> index & 1])
        if np.linalg.norm(given - wanted) < _ACCURATE_TO and load < 1:
            full_n[axis, backwards] = _LEAST_USEFUL * whole_n * abs(given[axis]) / load
    if not full_n.all():
        raise InputError(f"joystick: {boat.name} {_why_not(boat, full_n)}")
    return full_n


def _why_not(boat: Boat, full_n: Any) -> str:
    spec, steered = boat.spec, [engine for engine in boat.engines if steering_of(boat, engine)]
    if not boat.engines:
        return "has no propeller or waterjet, so it cannot move ahead or sideways on a joystick"
    if full_n[1].all():
        return "cannot both turn on the spot and move ahead without turning, with its drives placed as they are"
    if len(steered) > 1 and not spec.independent_steering:
        return "cannot move sideways, because its drives all steer together; set independent_steering = true"
    if (spec.bow_thruster and spec.stern_thruster) or len(steered) > 1:
        return "cannot move sideways without turning, because its drives are too weak or stand too close together"
    needs = "stern_thruster" if spec.bow_thruster else "bow_thruster"
    needs += "" if spec.bow_thruster or spec.stern_thruster or len(boat.engines) > 1 else " and a stern_thruster"
    return f"cannot move sideways without turning or gathering way; it needs a {needs}, or two drives that steer apart"
