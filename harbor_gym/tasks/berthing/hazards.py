"""The chart's piles and the corners of its piers, which can lie unseen between two rays, as `any_boat` observes them.

They are placed by the position and the heading that are read, so they share those errors.
"""

import math

import numpy as np

from harbor_gym.jit.compiling import Record, inlined, subroutine
from harbor_gym.physics.algebra import clamp, larger
from harbor_gym.physics.frames import along
from harbor_gym.physics.obstacles import EAST, END, NORTH, PILINGS, RADIUS, SALT, Scene, cell_at, seen_from
from harbor_gym.tasks.berthing.bearings import Pair
from harbor_gym.tasks.berthing.instruments import HEADING, SURGE, TURN

# All assumed.
_STATIONS, _STATION_LENGTHS = 7, 0.2  # along each side, from beyond the stern to beyond the bow
_CLEAR_LENGTHS = 0.35  # a hazard that is further from the hull reads 0
_FADE_LENGTHS = 0.1  # within the edge of what the scene lists
_SOON_S = 3.0
_DEEPEST = 1.3  # a hazard that is further within the hull reads no more
_PLACES = (*range(_STATIONS), "aft", "fore", "aft_soon", "fore_soon")
UNITS = {f"hazard_{side}_{place}": "1" for side in ("port", "starboard") for place in _PLACES}
_PER_SIDE = len(_PLACES)


@subroutine
def observe_hazards(
    course: Record, scene: Scene, harbor: int, outline: Record, readings: np.ndarray, row: np.ndarray
) -> None:
    layout, length_m = scene.layouts[harbor], course.length_m
    north, east, turn = readings[0] - layout.north_m, readings[1] - layout.east_m, readings[TURN]
    frame = north, east, math.cos(readings[HEADING]), math.sin(readings[HEADING])
    for column in range(2 * _PER_SIDE):
        row[column] = 0.0
    cell = cell_at(layout, north, east)
    for shape in range(np.uint64(scene.cells[cell, PILINGS]), np.uint64(scene.cells[cell, END])):
        if scene.owners[SALT, shape]:  # no chart says which neighbours are at home
            continue
        x, y = seen_from(frame, scene.shapes[NORTH, shape], scene.shapes[EAST, shape])
        radius_m = scene.shapes[RADIUS, shape]
        listed_m, range_m2 = layout.reach_m + radius_m, x * x + y * y
        if range_m2 >= listed_m**2:
            continue
        weight = min((listed_m - math.sqrt(range_m2)) / (_FADE_LENGTHS * length_m), 1.0)
        side, ahead_m = row[_PER_SIDE * (y > 0.0) :], x - outline.box_m[0]
        abeam = weight * _nearness(abs(y) - radius_m - outline.box_m[2], length_m)
        for station in range(_STATIONS):
            off = abs(ahead_m / (_STATION_LENGTHS * length_m) + _STATIONS // 2 - station)
            side[station] = larger(side[station], abeam * (1.0 - off))
        soon = x - _SOON_S * (readings[SURGE] - turn * y), y - _SOON_S * (readings[SURGE + 1] + turn * x)
        for later, place in enumerate(((x, y), soon)):
            column = _STATIONS + 2 * later + (ahead_m > 0.0)
            side[column] = larger(side[column], weight * _nearness(_gap_m(outline, place) - radius_m, length_m) ** 2)


@inlined
def _nearness(gap_m: float, length_m: float) -> float:
    """1 at a touch, and more within the hull."""
    return clamp(1.0 - gap_m / (_CLEAR_LENGTHS * length_m), 0.0, _DEEPEST) ** 2


@inlined
def _gap_m(outline: Record, point: Pair) -> float:
    gap_m = -math.inf
    for edge in range(outline.count):
        corner, normal = outline.corners[edge], outline.normals[edge]
        gap_m = larger(gap_m, along(normal, point[0] - corner[0], point[1] - corner[1])[0])
    return gap_m
