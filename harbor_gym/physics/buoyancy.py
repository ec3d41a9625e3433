"""The water's pressure on the buoys: hydrostatics, the waves' push, damping and slamming."""

import math

from harbor_gym.jit.compiling import Record, subroutine
from harbor_gym.physics.added_mass import heave_arm, wet_share
from harbor_gym.physics.algebra import NO_FORCE, Wrench, applied_at, dot, plus, scaled, times
from harbor_gym.physics.frames import rotation, water_velocity
from harbor_gym.physics.immersion import through_water, triple
from harbor_gym.physics.integration import NO_DAMPERS, damp_at_mean_velocity, plus_damper
from harbor_gym.physics.state import BUOYS
from harbor_gym.specs.weather import GRAVITY_M_S2

# Fitted to a panel code's heave and pitch of Wigley III and a box barge (docs/validation.md).
HEAVE_DAMPING_RATIO = 0.11  # of critical, for each section on its own
VERTICAL_DRAG = 1.0  # assumed, on the wet plan area: about that of a flat plate


@subroutine
def pressure_forces(model: Record, boat: Record, wet: Record, dt: float) -> tuple[Wrench, Wrench, Wrench]:
    """Buoyancy, the force of the waves and of making waves, and slamming."""
    hull, nu, r = model.hull, water_velocity(boat), rotation(boat)
    down = (r[6], r[7], r[8])
    buoyancy = waves = slamming = NO_FORCE
    damping = NO_DAMPERS
    for index in range(BUOYS):
        buoy, seen = hull.buoys[index], wet.buoys[index]
        sway, heave = seen.added_m3[0], seen.added_m3[1]
        picked_up = 0.0 if boat.placed else heave - boat.buoy_added_m3[index]
        boat.buoy_added_m3[index] = heave
        if heave == 0.0:
            continue
        x, volume, a = buoy.x_m, seen.area_m2 * hull.strip_m, triple(seen.flow_m_s2)
        # By Euler's equation the pressure gradient is gravity less the water's acceleration.
        lift = (a[0] - GRAVITY_M_S2 * down[0], a[1] - GRAVITY_M_S2 * down[1], a[2] - GRAVITY_M_S2 * down[2])
        buoyancy = plus(buoyancy, applied_at(scaled(volume, lift), (x, seen.y_m, seen.z_m)))

        carried = (x, heave_arm(buoy, seen), seen.z_m)
        dragged = (hull.surge_added_share * volume * a[0], sway * a[1], heave * seen.bottom_flow_m_s2)
        waves = plus(waves, applied_at(dragged, carried))
        # On the centreline, because roll has a damping ratio of its own.
        centreline = (x, buoy.hull_y_m, 0.0)
        sinking = dot(down, through_water(seen, nu, centreline))
        plan = seen.width_m * hull.strip_m
        damper = 2.0 * HEAVE_DAMPING_RATIO * math.sqrt(GRAVITY_M_S2 * plan * (volume + heave))
        drag = 0.5 * VERTICAL_DRAG * plan * abs(sinking)
        waves = plus(waves, applied_at(scaled(-(damper + drag) * sinking, down), centreline))
        damping = plus_damper(damping, damper + 2.0 * drag, x)

        # Von Karman's impact: water newly carried along must be brought up to the hull's speed.
        if picked_up > 0.0:
            entering = through_water(seen, nu, carried)[2]
            slamming = plus(slamming, applied_at((0.0, 0.0, -picked_up * entering / dt), carried))
    damp_at_mean_velocity(wet, damping, 0.0, dt)
    roll_damping = hull.roll_damping_m5_s * wet_share(wet, model.calm)
    wet.pp += 0.5 * dt * roll_damping
    waves = plus(waves, (0.0, 0.0, 0.0, -roll_damping * nu[3], 0.0, 0.0))
    density = boat.water_density_kg_m3
    return times(density, buoyancy), times(density, waves), times(density, slamming)
