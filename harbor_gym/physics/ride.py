"""How the ride feels and how often the boat leaves the water, summed every substep."""

import math

from harbor_gym.jit.compiling import Record, inlined, subroutine
from harbor_gym.physics.algebra import dot, follow, larger, velocity_at
from harbor_gym.physics.frames import rotation, to_world, water_velocity
from harbor_gym.physics.immersion import SLAM_FROUDE, through_water, triple
from harbor_gym.physics.state import STATIONS

# Assumed: half the tenth of a second that a wave's impact lasts. A raw peak depends on the length of the substep.
FELT_LAG_S = 0.05
_FOREFOOT_BUOY = 2 * (STATIONS - 3)
# The motion-sickness weighting Wf of ISO 2631-1, as (hertz, quality) of each second-order section.
_HIGH_PASS, _LOW_PASS, _TRANSITION = (0.08, 0.7071), (0.63, 0.7071), (0.25, 0.86)
_STEP_FROM, _STEP_TO = (0.0625, 0.8), (0.1, 0.8)


@inlined
def helm_rise_m_s(model: Record, boat: Record) -> float:
    return -to_world(rotation(boat), velocity_at(water_velocity(boat), triple(model.helm_m)))[2]


@inlined
def _section(
    boat: Record, slot: int, shape: tuple[float, float], signal: float, dt: float
) -> tuple[float, float, float]:
    """One trapezoidal step of a state-variable filter: its low-, band- and high-pass outputs."""
    memory, gain, damping = boat.sickness_filter, math.pi * shape[0] * dt, 1.0 / shape[1]
    high = (signal - (damping + gain) * memory[slot] - memory[slot + 1]) / (1.0 + gain * (damping + gain))
    band = memory[slot] + gain * high
    low = memory[slot + 1] + gain * band
    memory[slot], memory[slot + 1] = band + gain * high, low + gain * band
    return low, band, high


@inlined
def weigh_for_sickness(boat: Record, acceleration: float, dt: float) -> float:
    signal = _section(boat, 0, _HIGH_PASS, acceleration, dt)[2]
    signal = _section(boat, 2, _LOW_PASS, signal, dt)[0]
    signal = _section(boat, 4, _TRANSITION, signal, dt)[0]
    low, band, high = _section(boat, 6, _STEP_TO, signal, dt)
    ratio = _STEP_FROM[0] / _STEP_TO[0]
    return ratio * ratio * low + ratio / _STEP_FROM[1] * band + high


@subroutine
def log_ride(model: Record, boat: Record, wet: Record, rise_before_m_s: float, dt: float) -> None:
    acceleration = (helm_rise_m_s(model, boat) - rise_before_m_s) / dt
    boat.helm_acceleration_m_s2 = acceleration
    boat.felt_acceleration_m_s2 = follow(boat.felt_acceleration_m_s2, acceleration, FELT_LAG_S, dt)
    boat.peak_acceleration_m_s2 = larger(boat.peak_acceleration_m_s2, boat.felt_acceleration_m_s2)
    boat.acceleration_squared_m2_s3 += acceleration * acceleration * dt
    boat.sickness_squared_m2_s3 += weigh_for_sickness(boat, acceleration, dt) ** 2 * dt
    r = rotation(boat)
    boat.roll_squared_s += math.atan2(r[7], r[8]) ** 2 * dt
    if wet.volume_m3 == 0.0:
        boat.airborne_s += dt
    for index in range(model.engine_count):
        if boat.ventilation[index] > 0.5:
            boat.ventilated_s += dt
            break

    forefoot = wet.buoys[_FOREFOOT_BUOY]
    is_dry = forefoot.area_m2 + wet.buoys[_FOREFOOT_BUOY + 1].area_m2 == 0.0
    if boat.forefoot_is_dry and not is_dry and not boat.placed:
        moving = through_water(forefoot, water_velocity(boat), (model.hull.buoys[_FOREFOOT_BUOY].x_m, 0.0, 0.0))
        if dot(triple(forefoot.normal), moving) > SLAM_FROUDE * model.hull.unit_froude_m_s:
            boat.slams += 1.0
    boat.forefoot_is_dry = is_dry
