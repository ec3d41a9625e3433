"""What `any_boat` adds to the instruments' observations: the chart, recent motion, the handling card, and traffic."""

import math

import numpy as np

from harbor_gym.jit.compiling import Record, inlined, scratch_like
from harbor_gym.physics.algebra import clamp, follow, larger
from harbor_gym.physics.frames import along
from harbor_gym.tasks.berthing import hazards
from harbor_gym.tasks.berthing import sightings as traffic
from harbor_gym.tasks.berthing.bearings import berth_errors, facing_out
from harbor_gym.tasks.berthing.handling import CARD, HANDED
from harbor_gym.tasks.berthing.instruments import (
    FIRST_RANGE,
    HEADING,
    SURGE,
    TURN,
    WIND_NORTH,
    instrument_units,
    read_motion,
)
from harbor_gym.tasks.berthing.observations import RANGES, RAY_LENGTHS, WIND_UNIT_M_S, close_up
from harbor_gym.tasks.berthing.plotter import LEAD_LENGTHS, place_in_fairway, point_at
from harbor_gym.tasks.berthing.records import RAYS, RECENT_S
from harbor_gym.tasks.kernels.levers import COMMON_CONTROLS
from harbor_gym.tasks.kernels.shaping import tolerance

_NEAR_LENGTHS = 2.0  # beyond this the berth fades from the observations
_GAP_LENGTHS = 0.15
_CHART = {
    "berth_side": "1",
    "berth_facing": "1",
    "berth_spare_width": "1",
    "berth_mouth": "boat lengths",
    "berth_near": "1",
    "berth_near_out": "1",
    "berth_near_beside": "1",
    "berth_near_beside_close": "1",
    "berth_near_cos": "1",
    "berth_near_sin": "1",
    "cruising": "1",
    "leaving": "1",
}
_RECENT = {f"{axis}_gain_{span}": "m/s" for span in ("short", "long") for axis in ("surge", "sway", "yaw")}
_RECENT |= {"mean_wind_ahead": "5 m/s", "mean_wind_starboard": "5 m/s"}
_GAPS = {f"gap_{ray}": "1" for ray in range(RAYS)}
_OWN = {name: unit for name, unit in instrument_units(COMMON_CONTROLS).items() if name not in RANGES}
UNITS = _OWN | _CHART | _RECENT | _GAPS | CARD | hazards.UNITS | traffic.UNITS | RANGES
_AT_CHART, _AT_RECENT, _AT_GAPS, _AT_CARD = (list(UNITS).index(next(iter(p))) for p in (_CHART, _RECENT, _GAPS, CARD))
AT_HAZARDS = _AT_CARD + len(CARD)
_AT_TRAFFIC = AT_HAZARDS + len(hazards.UNITS)

_SIDEWAYS = ("starboard", "beside", "sway", "yaw", "_sin", "heading_error_close", "steering", "thruster", "_side")


def _image_of(name: str) -> str:
    if name in RANGES or name in _GAPS:
        kind, _, ray = name.partition("_")
        return f"{kind}_{-int(ray) % RAYS}"
    if "throttle" in name or "last_gear" in name or name in hazards.UNITS:
        return name.replace("port", "starboard") if "port" in name else name.replace("starboard", "port")
    is_handed = name in HANDED if name in CARD else any(word in name for word in _SIDEWAYS)
    return "-" * is_handed + name


MIRROR_IMAGES = {name: image for name in (*UNITS, *COMMON_CONTROLS) if (image := _image_of(name)) != name}
"""What each observation and action becomes when boat and harbour are mirrored. A minus sign means its opposite."""


def hull_reach_m(outline: Record) -> np.ndarray:
    """How far each ray runs inside the hull."""
    count, bearings = outline["count"], np.arange(RAYS) * math.tau / RAYS
    normals = outline["normals"][:count]
    closing = np.column_stack([np.cos(bearings), np.sin(bearings)]) @ normals.T
    return ((outline["corners"][:count] * normals).sum(1) / np.maximum(closing, 1e-9)).min(1)


@inlined
def note_motion(course: Record, boat: Record, episode: Record, elapsed_s: float) -> None:
    """Bring the fading means of the readings up to date."""
    readings = scratch_like(course.panel).readings
    read_motion(course, boat, episode.faults, readings)
    for span in range(len(RECENT_S)):
        for column in range(episode.recent.shape[1]):
            mean, now = episode.recent[span, column], readings[SURGE + column]
            episode.recent[span, column] = follow(mean, now, RECENT_S[span], elapsed_s) if elapsed_s else now


@inlined
def choose_side(course: Record, waypoints: np.ndarray, boat: Record, episode: Record, plotter: Record) -> None:
    """The side on which the open water lies, alongside; and at a slip, the side from which the route passes it."""
    north, east = boat.north_m, boat.east_m
    if course.has_route and plotter.cruising:
        lead_m = LEAD_LENGTHS * course.length_m
        left_m = waypoints[plotter.first].left_m - 2 * lead_m if plotter.leaving else lead_m
        north, east = point_at(waypoints, plotter, plotter.first, left_m)[1]
    across = episode.goal_heading[0] * episode.way_out[1] - episode.goal_heading[1] * episode.way_out[0]
    beside = berth_errors(course, episode, north, east, (1.0, 0.0))[1]
    episode.side = math.copysign(1.0, across if abs(facing_out(episode)) < 0.5 else beside)


@inlined
def observe_any_boat(course: Record, episode: Record, plotter: Record, readings: np.ndarray, row: np.ndarray) -> None:
    facing, length = (math.cos(readings[HEADING]), math.sin(readings[HEADING])), course.length_m
    out, beside, cos, sin = berth_errors(course, episode, readings[0], readings[1], facing)
    chart, near = row[_AT_CHART:], tolerance(math.sqrt(out * out + beside * beside), 0.0, _NEAR_LENGTHS, _NEAR_LENGTHS)
    chart[0], chart[1] = episode.side, facing_out(episode)
    chart[2], chart[3], chart[4] = close_up(episode.spare_width_m / length, 0.1), episode.mouth_lengths, near
    chart[5], chart[6] = near * close_up(out, 2.0), near * close_up(beside, 2.0)
    chart[7], chart[8], chart[9] = near * close_up(beside, 0.1), near * cos, near * sin
    chart[10], chart[11] = plotter.cruising, plotter.leaving

    for span in range(len(RECENT_S)):
        for axis in range(3):
            gain = readings[SURGE + axis] - episode.recent[span, axis]
            row[_AT_RECENT + 3 * span + axis] = gain * length / 2 if SURGE + axis == TURN else gain
    wind = episode.recent[-1, WIND_NORTH - SURGE :]
    row[_AT_GAPS - 2], row[_AT_GAPS - 1] = along(facing, wind[0] / WIND_UNIT_M_S, wind[1] / WIND_UNIT_M_S)
    for ray in range(RAYS):
        range_m = clamp(readings[FIRST_RANGE + ray], 0.0, RAY_LENGTHS * length)
        row[_AT_GAPS + ray] = close_up(larger(range_m - course.hull_reach_m[ray], 0.0), _GAP_LENGTHS * length)
    for figure in range(len(course.card)):
        row[_AT_CARD + figure] = course.card[figure]


@inlined
def observe_others(
    course: Record,
    outline: Record,
    waypoints: np.ndarray,
    plotter: Record,
    sightings: np.ndarray,
    readings: np.ndarray,
    row: np.ndarray,
) -> None:
    """All zero unless a boat is in sight. `traffic_side` tells a mirrored policy which side is truly starboard."""
    columns, position = row[_AT_TRAFFIC:], (readings[0], readings[1])
    traffic.clear_traffic(columns)
    if len(sightings):
        facing = math.cos(readings[HEADING]), math.sin(readings[HEADING])
        own = traffic.track_from(outline, position, facing, readings[SURGE], readings[SURGE + 1])
        columns[0] = traffic.observe_traffic(course, own, sightings, columns)
        if columns[0] and plotter.cruising:
            starboard_m, lane_m = place_in_fairway(course, waypoints, plotter, position)
            columns[1] = clamp((lane_m - starboard_m) / course.length_m, -2.0, 2.0)
