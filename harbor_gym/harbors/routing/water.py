"""How much room there is all over a harbour, with every berth taken."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harbor_gym.harbors.scenes import gather_shapes
from harbor_gym.jit.compiling import inlined, kernel
from harbor_gym.specs import geometry
from harbor_gym.specs.harbor import Harbor, outline

MAX_CELLS = 6_000_000
_CELL_LENGTHS = 1 / 8
_AMPLE_LENGTHS = 2.0  # more room than this is not measured
_MARGIN_LENGTHS = 0.1  # on either side of the hull, in the tightest gap that a route may take
_DETOUR_LENGTHS = 60.0  # how far beyond its berths and starts a harbour is charted, at least


class Water(NamedTuple):
    room_m: NDArray[np.float32]  # from each node to the nearest outline, on whichever side of it the node lies
    north_m: float  # of the first node
    east_m: float
    cell_m: float
    length_m: float  # the boat's
    passable_m: float  # the least room in which it can pass


def chart_water(harbor: Harbor, length_m: float, beam_m: float) -> Water:
    places = np.vstack([[berth.centre_m for berth in harbor.berths], *map(outline, harbor.starts)])
    detour_m = max(_DETOUR_LENGTHS * length_m, np.ptp(places, axis=0).max())
    low = np.maximum(harbor.bounds_m[0], places.min(0) - detour_m)
    high = np.minimum(harbor.bounds_m[1], places.max(0) + detour_m)
    cell_m = max(_CELL_LENGTHS * length_m, math.sqrt((high - low).prod() / MAX_CELLS))
    # Over half a cell's diagonal, or a route could step across a thin finger.
    passable_m = max(beam_m / 2 + _MARGIN_LENGTHS * length_m, 0.75 * cell_m)
    # The rim is a wall too, set back so that all the water within the bounds is passable and no node at the edge is.
    low, high = low - passable_m - cell_m, high + passable_m + cell_m
    shape = tuple(np.ceil((high - low) / cell_m).astype(int) + 1)
    room_m = np.full(shape, max(_AMPLE_LENGTHS * length_m, 2 * passable_m), np.float32)
    water = Water(room_m, float(low[0]), float(low[1]), float(cell_m), float(length_m), float(passable_m))
    rim = low + cell_m * (np.array(shape) - 1) * np.array([(0, 0), (0, 1), (1, 1), (1, 0)])
    sides, pilings, _ = gather_shapes(harbor, 0.0)
    walls = np.column_stack([rim, geometry.following(rim), np.zeros(len(rim))])
    _measure_room(water, np.vstack([sides[:, :5], pilings[:, :5], walls]))
    return water


@kernel
def _measure_room(water: Water, shapes: np.ndarray) -> None:
    """Each shape is a segment's two ends and a radius. Long ones go piece by piece, to visit only the nodes nearby."""
    room_m, cell_m = water.room_m, water.cell_m
    ample = room_m[0, 0] / cell_m
    for index in range(len(shapes)):
        shape = shapes[index]
        north, east, radius = (shape[0] - water.north_m) / cell_m, (shape[1] - water.east_m) / cell_m, shape[4] / cell_m
        pieces = 1 + int(min(abs(shape[2] - shape[0]), abs(shape[3] - shape[1])) / (2 * ample * cell_m))
        rise, run = (shape[2] - shape[0]) / (cell_m * pieces), (shape[3] - shape[1]) / (cell_m * pieces)
        inverse, reach = 1.0 / max(rise * rise + run * run, 1e-12), ample + radius
        for _ in range(pieces):
            first, last = _nodes_near(east, run, reach, room_m.shape[1])
            top, bottom = _nodes_near(north, rise, reach, room_m.shape[0])
            for row in range(top, bottom):
                line = room_m[row, first:last]
                for place in range(len(line)):
                    up, over = row - north, first + place - east
                    share = min(max((up * rise + over * run) * inverse, 0.0), 1.0)
                    apart = math.sqrt((up - share * rise) ** 2 + (over - share * run) ** 2) - radius
                    line[place] = min(line[place], np.float32(cell_m * apart))
            north, east = north + rise, east + run


@inlined
def _nodes_near(start: float, step: float, reach: float, count: int) -> tuple[int, int]:
    low, high = start + min(step, 0.0) - reach, start + max(step, 0.0) + reach + 1
    return int(min(max(low, 0.0), count)), int(min(max(high, 0.0), count))


@inlined
def room_at(water: Water, north: float, east: float) -> float:
    """Between the four nodes around the point. Off the chart there is none."""
    room_m, up, over = water.room_m, (north - water.north_m) / water.cell_m, (east - water.east_m) / water.cell_m
    if not (0.0 <= up < room_m.shape[0] - 1 and 0.0 <= over < room_m.shape[1] - 1):
        return 0.0
    row, column = int(up), int(over)
    up, over = up - row, over - column
    southern = (1 - over) * room_m[row, column] + over * room_m[row, column + 1]
    return (1 - up) * southern + up * ((1 - over) * room_m[row + 1, column] + over * room_m[row + 1, column + 1])
