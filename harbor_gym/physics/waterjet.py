"""A waterjet by momentum theory: a pump, a nozzle that steers, and a reversing bucket that swings with the nozzle."""

import math

from harbor_gym.jit.compiling import Record, subroutine
from harbor_gym.physics.algebra import TINY, Wrench, applied_at, follow, larger, slew
from harbor_gym.physics.helm import swing
from harbor_gym.physics.immersion import depth_at, immersed_disc, through_water, triple
from harbor_gym.physics.propeller import engage, gear_ordered

RAM_RECOVERY = 0.7  # assumed: the share of the oncoming water's head that reaches the pump
_NEWTON_STEPS = 3


@subroutine
def work_jet(boat: Record, jet: Record, index: int, dt: float) -> float:
    """Returns the throttle that would give the present thrust. Below idle it is the bucket that meters it."""
    throttle = boat.orders[jet.control]
    wanted = gear_ordered(throttle)
    pump = larger(wanted * throttle, jet.idle_share)
    bucket = slew(boat.bucket[index], wanted * (throttle / (pump + TINY)) ** 2, jet.rate_per_s * dt)
    if bucket * wanted > 0.0:
        engage(boat, index, wanted)
    else:
        boat.out_of_gear_s[index] += dt
        pump = jet.idle_share
    boat.bucket[index], boat.pump_share[index] = bucket, follow(boat.pump_share[index], pump, jet.lag_s, dt)
    return math.copysign(math.sqrt(abs(bucket)), bucket) * boat.pump_share[index]


@subroutine
def jet_speed(at_rest_m_s: float, inflow_m_s: float) -> float:
    """The pump takes the same power at any boat speed, so V (V² - recovery inflow²) is the cube of V at rest."""
    ram, power = RAM_RECOVERY * inflow_m_s * inflow_m_s, at_rest_m_s * at_rest_m_s * at_rest_m_s
    speed = math.sqrt(at_rest_m_s * at_rest_m_s + ram)
    for _ in range(_NEWTON_STEPS):
        speed -= (speed * (speed * speed - ram) - power) / (3.0 * speed * speed - ram + TINY)
    return speed


@subroutine
def jet_force(model: Record, boat: Record, wet: Record, nu: Wrench, jet: Record, index: int, dt: float) -> Wrench:
    place, pump, bucket = triple(jet.place_m), boat.pump_share[index], boat.bucket[index]
    intake = (place[0], place[1], jet.intake_z_m)
    grip = immersed_disc(depth_at(model.hull, wet, jet.buoy, intake), jet.radius_m)
    boat.propeller_grip[index] = grip
    boat.energy_j += jet.power_w * pump * pump * pump * grip * dt

    u, v, _ = through_water(wet.buoys[jet.buoy], nu, intake)
    speed = jet_speed(pump * jet.jet_m_s, larger(u, 0.0))
    flow_kg_s = boat.water_density_kg_m3 * math.pi * jet.radius_m * jet.radius_m * speed * grip * boat.thrust_scale
    thrust = flow_kg_s * speed * bucket * (1.0 if bucket > 0.0 else jet.bollard_n[1] / jet.bollard_n[0])
    cos, sin = swing(boat, jet)
    # The water taken in is first brought to the boat's own speed.
    return applied_at((thrust * cos - flow_kg_s * u, -thrust * sin - flow_kg_s * v, 0.0), place)
