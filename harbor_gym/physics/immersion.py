"""Which part of each buoy is under water, and how the water there moves. Every water force starts from this.

A buoy is a prism: half a hull section (or the section of one of two hulls) over a twelfth of the length.
"""

import math

import numpy as np

from harbor_gym.jit.compiling import Record, inlined, subroutine
from harbor_gym.physics.algebra import TINY, Vector, Wrench, clamp, dot, larger, smaller, velocity_at
from harbor_gym.physics.frames import rotation, to_body, to_world, water_velocity
from harbor_gym.physics.state import BUOYS, STATIONS, record
from harbor_gym.physics.waves import focus, sample

# A flat bottom would wet all at once; it is assumed to spread like a wedge of this deadrise.
_LEAST_DEADRISE_TAN = math.tan(math.radians(4.0))
_BUOY_TOLERANCE_RAD = 0.12
SLAM_FROUDE = 0.093  # Ochi (1964): a hull slams when it enters the water faster than this times sqrt(g L)

Cut = tuple[float, float, float, float, float, float, float]
"""Its area, centroid y and z, the middle and size of its extent in y, its extent in z, and its girth."""

WET_BUOY = record(
    "depth_m",  # of its sampling point
    ("normal", "f8", (3,)),  # how depth grows along each body axis
    ("flow_m_s", "f8", (3,)),
    ("flow_m_s2", "f8", (3,)),
    "bottom_flow_m_s2",  # along body z
    "area_m2",  # the wet part of its section
    "y_m",
    "z_m",
    "middle_y_m",
    "width_m",
    "carried_width_m",  # that of the water that it carries along
    ("added_m3", "f8", (2,)),  # that water, in sway and in heave
    "draft_m",
    "girth_m",
)

WETTED = record(
    "volume_m3",
    "skin_m2",
    "skin_z_m",
    "front_m2",  # the largest section
    ("flow_m_s", "f8", (2,)),  # the water's mean surge and sway
    "lift_m2",  # sway added mass per metre of the deepest section
    ("lift_ends_x_m", "f8", (2,)),  # where flow leaves the hull, going ahead and astern
    ("side_m2", "f8", (STATIONS,)),  # each strip's area times its cross-flow drag coefficient
    ("side_z_m", "f8", (STATIONS,)),
    ("side_flow_m_s", "f8", (STATIONS,)),
    # Added mass per unit water density, by the axes it couples: u, v, w, p, q, r.
    *("uu", "vv", "vp", "vr", "pp", "pr", "rr", "ww", "wp", "wq", "pq", "qq"),
    "qw",  # what pitch feels of heave, which differs from `wq` once damping is counted as inertia
    ("buoys", WET_BUOY, (BUOYS,)),
)


@inlined
def wet_section(
    ys: np.ndarray, zs: np.ndarray, skins: np.ndarray, count: int, depth: float, per_y: float, per_z: float
) -> Cut:
    """The part of a polygon where `depth + per_y y + per_z z` > 0."""
    # Measured from a point on the waterline, the cut itself adds nothing to the sums.
    to_line = -depth / (per_y * per_y + per_z * per_z)
    origin_y, origin_z = to_line * per_y, to_line * per_z
    twice_area = moment_y = moment_z = girth = 0.0
    low_y = low_z = math.inf
    high_y = high_z = -math.inf
    next_y, next_z = ys[count - 1] - origin_y, zs[count - 1] - origin_z
    next_depth = per_y * next_y + per_z * next_z
    for index in range(count):
        y0, z0, depth0 = next_y, next_z, next_depth
        next_y, next_z = ys[index] - origin_y, zs[index] - origin_z
        next_depth = per_y * next_y + per_z * next_z
        if depth0 <= 0.0 and next_depth <= 0.0:
            continue
        y1, z1, wet_share = next_y, next_z, 1.0
        if depth0 <= 0.0 or next_depth <= 0.0:
            share = depth0 / (depth0 - next_depth)
            cut_y, cut_z = y0 + share * (y1 - y0), z0 + share * (z1 - z0)
            if depth0 > 0.0:
                y1, z1, wet_share = cut_y, cut_z, share
            else:
                y0, z0, wet_share = cut_y, cut_z, 1.0 - share
        swept = y0 * z1 - y1 * z0
        twice_area += swept
        moment_y += swept * (y0 + y1)
        moment_z += swept * (z0 + z1)
        girth += wet_share * skins[index]
        low_y, high_y = smaller(low_y, smaller(y0, y1)), larger(high_y, larger(y0, y1))
        low_z, high_z = smaller(low_z, smaller(z0, z1)), larger(high_z, larger(z0, z1))
    if abs(twice_area) < TINY:
        return 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0
    scale = 1.0 / (3.0 * twice_area)
    y, z, middle_y = origin_y + moment_y * scale, origin_z + moment_z * scale, origin_y + 0.5 * (low_y + high_y)
    return 0.5 * abs(twice_area), y, z, middle_y, high_y - low_y, high_z - low_z, girth


@subroutine
def immerse(hull: Record, boat: Record, sea: Record, wet: Record, dt: float) -> None:
    """Fill `wet.buoys`, in the middle of a substep of this length."""
    _sample_sea(hull, boat, sea, wet)
    _cut_buoys(hull, wet, water_velocity(boat), dt)


@inlined
def _sample_sea(hull: Record, boat: Record, sea: Record, wet: Record) -> None:
    r = rotation(boat)
    if sea.components > 0:
        focus(sea, boat, boat.north_m, boat.east_m)
    for index in range(BUOYS):
        buoy, seen = hull.buoys[index], wet.buoys[index]
        north, east, down = to_world(r, (buoy.x_m, buoy.y_m, buoy.z_m))
        surface = flow = acceleration = (0.0, 0.0, 0.0)
        at_bottom = 0.0
        if sea.components > 0:
            last = sea.buoy_shift_m
            surface, shift, flow, acceleration, at_bottom = sample(
                sea, north, east, last[index, 0], last[index, 1], _BUOY_TOLERANCE_RAD
            )
            last[index, 0], last[index, 1] = shift
        normal = to_body(r, (surface[1], surface[2], 1.0))
        seen.bottom_flow_m_s2 = to_body(r, (acceleration[0], acceleration[1], at_bottom))[2]
        flow, acceleration = to_body(r, flow), to_body(r, acceleration)
        seen.depth_m = boat.down_m + down + surface[0]
        for axis in range(3):
            seen.normal[axis], seen.flow_m_s[axis], seen.flow_m_s2[axis] = normal[axis], flow[axis], acceleration[axis]


@inlined
def _cut_buoys(hull: Record, wet: Record, nu: Wrench, dt: float) -> None:
    # Standing on end, a buoy wets along its length; steepening the cut by this much spreads that over the strip.
    end_on, slam_m_s = hull.strip_m / hull.depth_m, SLAM_FROUDE * hull.unit_froude_m_s
    for index in range(BUOYS):
        buoy, seen = hull.buoys[index], wet.buoys[index]
        normal = triple(seen.normal)
        per_y, per_z = normal[1], normal[2]
        if per_y * per_y + per_z * per_z < end_on * end_on * normal[0] * normal[0]:
            per_z = math.copysign(math.sqrt((end_on * normal[0]) ** 2 - per_y * per_y), per_z)
        depth = seen.depth_m - per_y * buoy.y_m - per_z * buoy.z_m
        cut = _cut(buoy, depth, per_y, per_z)
        seen.area_m2, seen.y_m, seen.z_m, seen.middle_y_m, seen.width_m, seen.draft_m, seen.girth_m = cut
        seen.carried_width_m = seen.width_m
        # A slam shares the hull's momentum with all the water that it has met by the end of the substep.
        entering = dot(normal, through_water(seen, nu, (buoy.x_m, buoy.y_m, buoy.z_m)))
        if entering > slam_m_s:
            seen.carried_width_m = _cut(buoy, depth + 0.5 * dt * entering, per_y, per_z)[4]


@inlined
def _cut(buoy: Record, depth: float, per_y: float, per_z: float) -> Cut:
    area, y, z, middle_y, width, draft, girth = wet_section(
        buoy.vertex_y_m, buoy.vertex_z_m, buoy.skin_m, buoy.vertices, depth, per_y, per_z
    )
    return area, y, z, middle_y, smaller(width, draft / _LEAST_DEADRISE_TAN), draft, girth


@inlined
def triple(values: np.ndarray) -> Vector:
    return values[0], values[1], values[2]


@inlined
def through_water(seen: Record, nu: Wrench, point: Vector) -> Vector:
    """The velocity of a point of the boat relative to the water at a buoy."""
    u, v, w = velocity_at(nu, point)
    return u - seen.flow_m_s[0], v - seen.flow_m_s[1], w - seen.flow_m_s[2]


@inlined
def depth_at(hull: Record, wet: Record, buoy_index: int, point: Vector) -> float:
    """How far a point near that buoy is under the surface."""
    buoy, seen = hull.buoys[buoy_index], wet.buoys[buoy_index]
    return seen.depth_m + dot(triple(seen.normal), (point[0] - buoy.x_m, point[1] - buoy.y_m, point[2] - buoy.z_m))


@inlined
def immersed_disc(depth_m: float, radius_m: float) -> float:
    """The share of a disc that is under water, given the depth of its centre."""
    if not abs(depth_m) < radius_m:
        return 1.0 if depth_m > 0.0 else 0.0
    h = clamp(depth_m / radius_m, -1.0, 1.0)
    return 1.0 - (math.acos(h) - h * math.sqrt(1.0 - h * h)) / math.pi
