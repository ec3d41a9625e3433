"""The joystick: from surge, sway and yaw, which are the first three orders, to the boat's own."""

import math

from harbor_gym.jit.compiling import Record, inlined, subroutine
from harbor_gym.physics.algebra import TINY, Vector, clamp, larger, smaller
from harbor_gym.physics.allocation import alignment, choose_gears, direction_of, find_prices, force_of
from harbor_gym.physics.helm import wrapped
from harbor_gym.physics.model import HELM

AXES = ("surge", "sway", "yaw")
_FULL_RATE_LOAD = 0.1  # tuned: a drive asked for less than this share of its limit is swung more slowly
_LEAST_BURST = 0.02  # of idle thrust


@subroutine
def allocate(model: Record, boat: Record, dt: float) -> None:
    """Steer towards the best plan, and meanwhile push as well as the drives can the way they point."""
    if boat.in_neutral:
        _stand_by(model, boat)
        return
    wanted = _demand(model.joystick, boat)
    gears, prices = choose_gears(model, boat, wanted)
    _steer(model, boat, gears, prices, dt)
    prices = find_prices(model, boat, gears, False, wanted, math.inf)[0]
    # All give way together to the one most loaded, which keeps the direction of the whole.
    most = 1.0
    for index in range(model.drive_count):
        most = larger(most, _load(model, boat, index, gears, prices))
    most /= alignment(wanted, prices) + TINY  # and all hold back while they point the wrong way
    for index in range(model.drive_count):
        drive, share, astern = model.actuators[index], model.joystick.drives[index], gears >> index & 1
        if index < model.engine_count:
            thrust_n = _load(model, boat, index, gears, prices) / most * share.limit[astern] * model.joystick.unit_n
            _order_engine(boat, drive, share, index, 1.0 - 2.0 * astern, thrust_n / drive.bollard_n[astern], dt)
        else:
            boat.orders[drive.control] = force_of(model, boat, index, gears, False, prices)[1] / (most * share.limit[0])


@inlined
def _stand_by(model: Record, boat: Record) -> None:
    for index in range(model.actuator_count):
        column = model.actuators[index].control
        if index < model.drive_count:
            boat.orders[column] = 0.0
        elif model.actuators[index].kind == HELM:
            boat.orders[column] = boat.actuators[column]
    for index in range(model.engine_count):
        boat.burst_owed_s[index] = 0.0


@inlined
def _demand(joystick: Record, boat: Record) -> Vector:
    surge, sway, yaw = boat.orders[0], boat.orders[1], boat.orders[2]
    # Where a hull resists sideways motion shifts with its speed, so a rate gyro takes out the turn that is left.
    yaw = clamp(yaw - abs(sway) * (1.0 - abs(yaw)) * joystick.steadying_s * boat.velocity[5], -1.0, 1.0)
    full = joystick.full
    return surge * full[0, int(surge < 0.0)], sway * full[1, int(sway < 0.0)], yaw * full[2, int(yaw < 0.0)]


@subroutine
def _load(model: Record, boat: Record, index: int, gears: int, prices: Vector) -> float:
    x, y = force_of(model, boat, index, gears, False, prices)
    return math.sqrt(x * x + y * y) / model.joystick.drives[index].limit[gears >> index & 1]


@inlined
def _steer(model: Record, boat: Record, gears: int, prices: Vector, dt: float) -> None:
    joystick, ahead = model.joystick, larger(boat.velocity[0], 0.0)
    if joystick.wheel >= 0:
        # Steering that the plan does not use stays amidships in harbour, and joins in as the boat gathers way.
        boat.orders[joystick.wheel] = (
            boat.orders[2] * joystick.full_wheel * ahead**2 / (ahead**2 + joystick.wheel_m_s**2)
        )
    for index in range(model.engine_count):
        drive, share, astern = model.actuators[index], joystick.drives[index], gears >> index & 1
        if share.vectored:
            x, y = force_of(model, boat, index, gears, True, prices)
            now_x, now_y = direction_of(model, boat, index, astern, True)
            urgency = smaller(math.sqrt(x * x + y * y) / (_FULL_RATE_LOAD * share.limit[astern]), 1.0)
            most = urgency * joystick.helm_rate_per_s * dt
            move = clamp(math.atan2(x * now_y - y * now_x, x * now_x + y * now_y) / drive.range_rad, -most, most)
            order = boat.actuators[drive.helm] + move
            boat.orders[drive.helm] = wrapped(order) if share.circles else clamp(order, -1.0, 1.0)


@inlined
def _order_engine(
    boat: Record, drive: Record, share: Record, index: int, gear: float, thrust: float, dt: float
) -> None:
    """`thrust` is a share of the bollard pull. Less than idle gives is made up of bursts at idle."""
    of_idle, owed_s = thrust / (share.least_throttle * share.least_throttle), 0.0
    throttle = math.sqrt(thrust)
    if of_idle < 1.0:
        given = clamp(gear * boat.actuators[drive.control] / share.least_throttle, 0.0, 1.0) ** 2
        owed_s = clamp(
            gear * boat.burst_owed_s[index] + (of_idle - given) * dt, -3.0 * share.burst_s, 3.0 * share.burst_s
        )
        bursting = gear * boat.orders[drive.control] > 0.0
        due = owed_s > (-share.burst_s if bursting else share.burst_s)
        throttle = share.least_throttle if due and of_idle > _LEAST_BURST else 0.0
    boat.orders[drive.control], boat.burst_owed_s[index] = gear * throttle, gear * owed_s


@subroutine
def read_stick(model: Record, boat: Record) -> None:
    """Set the stick's actuators to what the drives, as they now stand, would give at rest."""
    joystick = model.joystick
    surge = sway = yaw = 0.0
    for index in range(model.drive_count):
        drive, arm = model.actuators[index], joystick.drives[index].arm
        stands = boat.actuators[drive.control]
        astern = int(stands < 0.0)
        thrust = drive.bollard_n[astern] * (stands * stands if index < model.engine_count else abs(stands))
        x, y = direction_of(model, boat, index, astern, True)
        surge, sway, yaw = surge + thrust * x, sway + thrust * y, yaw + thrust * (arm[0] * y - arm[1] * x)
    for axis, given in enumerate((surge, sway, yaw)):
        boat.actuators[axis] = clamp(given / (joystick.unit_n * joystick.full[axis, int(given < 0.0)]), -1.0, 1.0)
