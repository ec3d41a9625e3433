"""Where a boat comes in from open water: found on the easiest way from the edge of the map to the piers."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy import ndimage, sparse
from shapely import Geometry, LineString, Point, Polygon
from shapely.ops import substring

from harbor_gym.maps.lettings import PASSAGE_BEAMS, Size
from harbor_gym.maps.plane import Vectors, rectangle

# All assumed.
_MOST_CELLS, _MOST_WET_CELLS = 4_000_000, 400_000
_EASY_CLEARANCE_M = 20.0  # nearer an obstacle than this, a metre counts as more than two
_AMPLE_CLEARANCE_M = 40.0
_NARROWS = 0.75  # a harbour's mouth has under this share of the room on both sides of it
_STAND_OFF_LENGTHS = 2.5
_CHANNEL_HALF_WIDTH_LENGTHS = 3.0


class Entrance(NamedTuple):
    centre: Vectors
    heading: Vectors
    length_m: float
    width_m: float
    way_in: LineString  # from the start to the middle of the marina
    mouth: Point  # the first narrows on that way, or else the start
    channel: Geometry  # to be kept free of berths
    shut_in: bool  # the map shows no way to open water


class _Grid:
    """The room that a boat has at each point of a window."""

    def __init__(self, window: Polygon, obstacles: Geometry) -> None:
        west, south, east, north = window.bounds
        self.cell_m = max(1.0, math.sqrt(max(window.area / _MOST_CELLS, (window - obstacles).area / _MOST_WET_CELLS)))
        self.x, self.y = np.meshgrid(np.arange(west, east, self.cell_m)[1:], np.arange(south, north, self.cell_m)[1:])
        # Grown by half a cell, or thin fingers would fall between the points.
        blocked = self.inside(obstacles.buffer(self.cell_m / 2, quad_segs=2))
        self.clearance_m = self.cell_m * ndimage.distance_transform_edt(~blocked)

    def inside(self, shape: Geometry) -> NDArray[np.bool_]:
        shapely.prepare(shape)
        return shapely.contains_xy(shape, self.x, self.y)

    def easiest_way(self, water: NDArray[np.bool_], sources: NDArray[np.bool_], goal: int) -> NDArray[np.int_]:
        """The flat indices of the cells on the way from any source to `goal`."""
        cost = 1 + (_EASY_CLEARANCE_M / np.clip(self.clearance_m, 0.1, _AMPLE_CLEARANCE_M).ravel()) ** 2
        cells = np.pad(np.where(water, np.arange(water.size).reshape(water.shape), -1), 1, constant_values=-1)
        links = []
        for step in ((0, 1), (1, 0), (1, 1), (1, -1)):
            beside = np.roll(cells, step, axis=(0, 1))
            both = (cells >= 0) & (beside >= 0)
            links.append((cells[both], beside[both], math.hypot(*step) * (cost[cells[both]] + cost[beside[both]])))
        here, there, costs = map(np.concatenate, zip(*links, strict=True))
        graph = sparse.csr_array((costs, (here.astype(np.int32), there.astype(np.int32))), shape=(water.size,) * 2)
        totals, towards_goal = sparse.csgraph.dijkstra(graph, directed=False, indices=goal, return_predecessors=True)
        way = [int(np.where(sources.ravel(), totals, np.inf).argmin())]
        while towards_goal[way[-1]] >= 0:
            way.append(towards_goal[way[-1]])
        return np.array(way)


def find_entrance(
    window: Polygon, obstacles: Geometry, moorings: Geometry, enclosure: Geometry, boat: Size
) -> Entrance | None:
    """`moorings` is the water by the marina's berths, and `enclosure` what the start must lie outside."""
    grid = _Grid(window, obstacles)
    reaches, _ = ndimage.label(grid.clearance_m >= PASSAGE_BEAMS * boat.beam_m / 2)
    by_berths = grid.inside(moorings) & (reaches > 0)
    if not by_berths.any():
        return None
    water = reaches == np.bincount(reaches[by_berths]).argmax()
    by_berths &= water
    amid_berths = water & grid.inside(moorings.convex_hull)
    off_centre = np.hypot(grid.x - grid.x[by_berths].mean(), grid.y - grid.y[by_berths].mean())
    goal = int(np.where(amid_berths, off_centre, np.inf).argmin())

    edge = np.pad(np.zeros(np.subtract(water.shape, 2), bool), 1, constant_values=True)
    rim = water & edge
    outside = water & ~grid.inside(enclosure)
    sources = next(cells for cells in (rim, outside, water) if cells.any())
    room = np.minimum(grid.clearance_m, 2 * _AMPLE_CLEARANCE_M)
    way = grid.easiest_way(water, sources & (room >= (0.7 if rim.any() else 0.95) * room[sources].max()), goal)
    points = np.stack([grid.x.flat[way], grid.y.flat[way]], axis=1)
    smooth = ndimage.uniform_filter1d(points, int(boat.length_m / grid.cell_m) | 1, axis=0, mode="nearest")
    line = LineString([points[0], *smooth, points[-1]])
    along_m = shapely.line_locate_point(line, shapely.points(smooth))
    entered_m = along_m[-1 if outside.flat[way].all() else outside.flat[way].argmin()]
    narrows = _first_narrows(grid.clearance_m.flat[way])
    mouth_m = along_m[narrows] if narrows and along_m[narrows] < entered_m + 2 * _AMPLE_CLEARANCE_M else None
    stand_off_m = _STAND_OFF_LENGTHS * boat.length_m
    found = _start_before(line, min(entered_m, mouth_m or entered_m) - stand_off_m, obstacles, enclosure, boat)
    if found is None:
        return None
    start_m, centre, heading, width_m = found
    channel = Point(centre).buffer(2 * boat.length_m)
    if mouth_m and mouth_m > start_m:
        channel |= substring(line, start_m, mouth_m + stand_off_m).buffer(_CHANNEL_HALF_WIDTH_LENGTHS * boat.length_m)
    shut_in = not rim.any() and (not outside.any() or (edge & (reaches > 0)).any())
    way_in, mouth = substring(line, start_m, line.length), line.interpolate(mouth_m or start_m)
    return Entrance(centre, heading, boat.length_m, width_m, way_in, mouth, channel, shut_in)


def _first_narrows(clearance_m: Vectors) -> int | None:
    """A harbour's mouth. It is found from the room on the way in, since moles may be only coastline."""
    seaward, landward = np.maximum.accumulate(clearance_m), np.maximum.accumulate(clearance_m[::-1])[::-1]
    narrow = clearance_m < _NARROWS * np.minimum(seaward, landward)
    if not narrow.any():
        return None
    first = int(narrow.argmax())
    throat = clearance_m[first : first + int(narrow[first:].argmin())]
    return first + int((throat < 1.1 * throat.min()).argmax())


def _start_before(
    way: LineString, wanted_m: float, obstacles: Geometry, enclosure: Geometry, boat: Size
) -> tuple[float, Vectors, Vectors, float] | None:
    """How far along the way, centre, heading and width. The start lies further in only if there is no room outside."""
    length, wanted_m = boat.length_m, max(wanted_m, 0.0)
    outwards, inwards = np.arange(wanted_m, -0.1, -2.0), np.arange(wanted_m, way.length - length, 2.0)
    shapely.prepare(obstacles)
    for stations, avoided in ((outwards, enclosure), (outwards, Polygon()), (inwards, Polygon())):
        for width, room in ((length, length), (boat.beam_m, 0.6 * length), (0.5, boat.beam_m)):
            for along_m in stations:
                centre, ahead = (np.array(way.interpolate(along_m + each).coords[0]) for each in (0, 3 * length))
                if not (distance := np.linalg.norm(ahead - centre)):
                    continue
                heading = (ahead - centre) / distance
                swept = rectangle(centre, heading, 2 * length, width)
                if not (obstacles.dwithin(swept, room) or avoided.intersects(swept)):
                    return float(along_m), centre, heading, width
    return None
