"""Wind on the boat's profile, by Blendermann (1994)."""

import math

from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.physics.algebra import TINY, Vector, Wrench, applied_at, arctan
from harbor_gym.physics.frames import Rotation, to_body


@inlined
def through_air(boat: Record, r: Rotation) -> Vector:
    """The centre of gravity's velocity relative to the air, in body axes: it points where apparent wind comes from."""
    air = to_body(r, (boat.wind_m_s[0] - boat.current_m_s[0], boat.wind_m_s[1] - boat.current_m_s[1], 0.0))
    return boat.velocity[0] - air[0], boat.velocity[1] - air[1], boat.velocity[2] - air[2]


@inlined
def wind_force(model: Record, boat: Record, r: Rotation) -> Wrench:
    windage = model.windage
    ahead, abeam, _ = through_air(boat, r)
    speed_squared = ahead * ahead + abeam * abeam + TINY
    along_m2 = windage.front_area_m2 * (windage.bow_drag if ahead >= 0.0 else windage.stern_drag)
    across_m2 = windage.side_area_m2 * windage.side_drag
    # Blendermann's divisor, as `lifting / whole` to save two divisions.
    whole = across_m2 * speed_squared * speed_squared
    lifting = whole - 0.5 * windage.cross_force * (across_m2 - along_m2) * (2.0 * ahead * abeam) ** 2
    pressure = -0.5 * boat.air_density_kg_m3 * boat.windage_scale * math.sqrt(speed_squared) * (whole / lifting)
    # The centre of effort moves towards the end that the wind strikes first.
    x = windage.centre_x_m + 0.18 * model.hull.length_m * arctan(ahead, abs(abeam))
    return applied_at((pressure * along_m2 * ahead, pressure * across_m2 * abeam, 0.0), (x, 0.0, windage.centre_z_m))
