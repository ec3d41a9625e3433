"""Tunnel thrusters, at the bow or the stern."""

import math

from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.physics.algebra import Wrench, applied_at, follow
from harbor_gym.physics.immersion import depth_at, immersed_disc, triple

_HALVED_AT_JET_SPEEDS = 0.6  # assumed; it gives a yacht's thruster half its thrust at about four knots


@inlined
def spin_thruster(boat: Record, thruster: Record, dt: float) -> None:
    column = thruster.control
    boat.actuators[column] = follow(boat.actuators[column], boat.orders[column], thruster.lag_s, dt)


@inlined
def thruster_force(model: Record, boat: Record, wet: Record, thruster: Record, dt: float) -> Wrench:
    place, share = triple(thruster.place_m), boat.actuators[thruster.control]
    immersed = immersed_disc(depth_at(model.hull, wet, thruster.buoy, place), thruster.radius_m)
    boat.energy_j += thruster.power_w * abs(share) * math.sqrt(abs(share)) * immersed * dt
    # Under way the jet is bent back along the hull, whose suction undoes it.
    swept = 1.0 + (boat.velocity[0] / (_HALVED_AT_JET_SPEEDS * thruster.jet_m_s)) ** 2
    return applied_at((0.0, thruster.bollard_n[0] * boat.thrust_scale * share * immersed / swept, 0.0), place)
