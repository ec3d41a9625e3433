"""The sail: a cambered wing while the flow is attached, a flat plate once it is not, and a flag in between."""

import math

from harbor_gym.jit.compiling import Record, inlined, subroutine
from harbor_gym.physics.algebra import NO_FORCE, TINY, Wrench, applied_at, cos_sin, cross, slew, smaller, smoothstep
from harbor_gym.physics.frames import rotation, to_world
from harbor_gym.physics.wind import through_air

# All four are assumed.
PLATE_NORMAL_FORCE = 1.2
FLOGGING_DRAG = 0.06
SEPARATION_DRAG = 0.015  # per lift coefficient squared
_STALL_WIDTH = 0.3  # in the sine of the angle of attack


@subroutine
def work_sail(model: Record, boat: Record, dt: float) -> None:
    sail, hoist, angle = model.sail, model.sail.control, model.sail.control + 1
    boat.actuators[hoist] = slew(boat.actuators[hoist], boat.orders[hoist], sail.hoist_per_s * dt)
    boat.actuators[angle] = slew(boat.actuators[angle], boat.orders[angle], sail.angle_per_s * dt)


@inlined
def sail_coefficients(
    sail: Record, aspect: float, eased: float, sine: float, cosine: float, can_attach: bool
) -> tuple[float, float, float]:
    """Lift, drag and fill at an angle of attack of 0 to 90 degrees. `eased` is the sine of the sail's own angle."""
    fill = smoothstep(sine, 0.25 * sail.luff_sine, sail.luff_sine)
    slope = 2.0 * math.pi * aspect / (2.0 + math.sqrt(aspect * aspect + 4.0))  # Helmbold
    stall_sine = smaller(sail.most_lift / slope - sail.camber_rad, 1.0 - _STALL_WIDTH)
    attached = 1.0 - smoothstep(sine, stall_sine, stall_sine + _STALL_WIDTH) if can_attach else 0.0
    loading = fill * smaller(slope * (sine + sail.camber_rad) / sail.most_lift, 1.0)
    spoiled = sail.eased_loss * eased * eased
    wing_lift = loading * (1.0 - spoiled) * sail.most_lift
    wing_drag = (SEPARATION_DRAG + 1.0 / (math.pi * aspect)) * wing_lift**2 + loading * spoiled * PLATE_NORMAL_FORCE
    plate = (1.0 - attached) * fill * PLATE_NORMAL_FORCE * sine / (0.3 + 0.7 * sine)
    drag = sail.least_drag + (1.0 - fill) * FLOGGING_DRAG + attached * wing_drag + plate * sine
    return attached * wing_lift + plate * cosine, drag, fill


@subroutine
def sail_force(model: Record, boat: Record, wet: Record) -> Wrench:
    sail = model.sail
    hoist = 0.5 * (boat.actuators[sail.control] + 1.0)
    if hoist < TINY:
        boat.sail_fill = 0.0
        return NO_FORCE
    cos, sin = cos_sin(boat.actuators[sail.control + 1] * sail.max_angle_rad)
    # Reefed, a square sail keeps its width and a triangular one its shape.
    rise, aspect = (hoist, sail.aspect * hoist) if sail.square else (math.sqrt(hoist), sail.aspect)
    normal_x, normal_y = (cos, sin) if sail.square else (sin, cos)
    x, y = sail.centre_x_m + sail.swing_m * (1.0 - cos), sail.swing_m * sin
    centre = (x, y, sail.foot_z_m - rise * sail.centre_above_foot_m)

    # Only the flow square to the mast counts, which is how heel spills the wind.
    r = rotation(boat)
    ahead, abeam, _ = through_air(boat, r)
    swinging = cross((boat.velocity[3], boat.velocity[4], boat.velocity[5]), centre)
    flow_x, flow_y = -ahead - swinging[0], -abeam - swinging[1]
    speed = math.sqrt(flow_x * flow_x + flow_y * flow_y + TINY)
    through, aft = (flow_x * normal_x + flow_y * normal_y) / speed, (flow_y * normal_x - flow_x * normal_y) / speed

    # A square sail is a wing from either edge unless it lies against the mast, and a boomed one only luff first.
    aback = through * normal_x < 0.0
    can_attach = not aback if sail.square else aft > 0.0
    lift, drag, fill = sail_coefficients(sail, aspect, sin, abs(through), abs(aft), can_attach)
    lift = math.copysign(lift, through * aft)
    above_water_m = -boat.down_m - to_world(r, centre)[2]
    dry = smoothstep(above_water_m, 0.0, 0.5 * sail.centre_above_foot_m * rise)
    boat.sail_fill = dry * (-fill if aback else fill) * smoothstep(speed, 0.0, 0.5)
    pressure = 0.5 * boat.air_density_kg_m3 * boat.thrust_scale * sail.area_m2 * hoist * dry * speed
    force = (pressure * (drag * flow_x + lift * flow_y), pressure * (drag * flow_y - lift * flow_x), 0.0)
    return applied_at(force, centre)
