"""Berths along bare piers and quays: end-on where there is room, and otherwise alongside."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

import numpy as np
import shapely
from shapely import Geometry, LineString, Point

from harbor_gym.maps.entrance import Entrance
from harbor_gym.maps.lettings import FAIRWAY_LENGTHS, LEAST_SPARE_WIDTH_M, SPARE_LENGTH_M, Lettings, Place, Size, Sort
from harbor_gym.maps.marinas import Marina
from harbor_gym.maps.plane import Edge, Solid, Vectors, parts, straight_edges, turned

# All assumed.
SPARE_WIDTH_M = 1.0
ALONGSIDE_LENGTHS = 1.5
STRAIGHT_M = 0.5
_SHORTEST_QUAY_M = 25.0  # a natural shore is seldom mapped as straight for so long
_THICKEST_MOLE_M = 30.0  # between the harbour and the sea
_FETCH_M = 400.0
_FAN_DEG = np.linspace(-70, 70, 15)
_MOST_OPEN_SHARE = {"walled": 0.2, "open, with slips": 0.45, "open": 0.85}  # of the fan of rays before a berth
_SWELL_MOUTH_WIDTHS = 3.0  # how far swell runs in
_UNWALLED_SHARE = 0.25  # of the horizon
_LEAST_ROW_SHARE = 0.15  # of an edge; a berth or two at the end of a long wall are leftovers


def quay_edges(land: Geometry, shore: Geometry, harbour: Geometry) -> list[Edge]:
    """The stretches of `shore` within the harbour that look like a quay: long, straight, and not a mole's."""
    long = (edge for edge in straight_edges(land, STRAIGHT_M) if edge.length_m >= _SHORTEST_QUAY_M)
    not_sea, edges = land | harbour, clipped(long, shore & harbour)
    return [edge for edge in edges if not_sea.contains(LineString([edge.middle, edge.at(0, -_THICKEST_MOLE_M)]))]


def clipped(edges: Iterable[Edge], area: Geometry) -> list[Edge]:
    """The pieces within `area`, longest first."""
    shapely.prepare(area)
    found = []
    for edge in edges:
        if area.intersects(line := LineString([edge.at(-edge.length_m / 2), edge.at(edge.length_m / 2)])):
            pieces = [line] if area.contains(line) else parts(line & area, "LineString")
            found += [Edge(np.array(piece.centroid.coords[0]), edge.along, piece.length) for piece in pieces]
    return sorted(found, key=lambda edge: -round(edge.length_m, 2))


class Shelter:
    """Tells which berths face open water. Where nothing shelters the marina, only the worst of them count."""

    def __init__(self, solid: Solid, walls: Solid, marina: Marina, entrance: Entrance, has_slips: bool) -> None:
        self._solid, self._walls, self._marina, self._entrance = solid, walls, marina, entrance
        self._swell_m = _SWELL_MOUTH_WIDTHS * 2 * solid.shape.distance(entrance.mouth)
        self._at_piers = "open, with slips" if has_slips else "open"
        rim = marina.extent.convex_hull.boundary
        spots = shapely.get_coordinates(shapely.line_interpolate_point(rim, np.arange(12) / 12, normalized=True))
        spots = (spots + spots.mean(0)) / 2
        spots = spots[~shapely.intersects_xy(walls.shape, *spots.T)]
        around = turned(np.array([0.0, 1.0]), np.arange(0.0, 360.0, 10.0))
        self._unwalled = len(spots) and self._open_share(walls, spots[:, None], around) > _UNWALLED_SHARE

    def covers(self, place: Place) -> bool:
        centre = Point(place.centre)
        if not self._marina.piers.dwithin(centre, place.depth_m):  # on a shore that the map does not call a quay
            sight = LineString([place.mouth, self._entrance.centre])
            near_mouth = self._entrance.mouth.dwithin(centre, self._swell_m)
            if self._unwalled or (near_mouth and not self._solid.shape.intersects(sight)):
                return False
        within = self._marina.outline.is_empty or self._marina.outline.contains(centre)
        exposure = "open" if self._walls.shape.dwithin(centre, place.depth_m / 2 + 1) else self._at_piers
        limit = _MOST_OPEN_SHARE[exposure if self._unwalled and within else "walled"]
        return self._open_share(self._solid, place.centre, turned(place.way_out, _FAN_DEG)) <= limit

    def _open_share(self, solid: Solid, origins: Vectors, directions: Vectors) -> float:
        in_basin = shapely.contains(self._marina.basin, shapely.points(origins + _FETCH_M * directions))
        return float((np.isinf(solid.reach(origins, directions, _FETCH_M)) & ~in_basin).mean())


def let_frontage(
    edges: Sequence[Edge], lettings: Lettings, piles: Vectors, shelter: Shelter | None, end_on: Geometry
) -> None:
    """The first edges choose first. A row by `end_on` lies so if most of it has room, so that rows are of one sort."""
    boat = lettings.boat
    width_m, length_m = boat.beam_m + SPARE_WIDTH_M, boat.length_m + SPARE_LENGTH_M

    def possible(places: Iterable[Place]) -> list[Place]:
        roomy = [place for place in places if lettings.has_room(place, FAIRWAY_LENGTHS)]
        return [place for place in roomy if shelter is None or shelter.covers(place)]

    for edge in edges:
        row = possible(_boxes(edge, piles, boat))
        if not row:
            row = possible(_row(edge, "alongside", ALONGSIDE_LENGTHS * boat.length_m, width_m, lettings))
            if end_on.dwithin(Point(edge.middle), 1.0):
                slips = possible(_row(edge, "mediterranean", width_m, length_m, lettings))
                row = slips if len(slips) > 1 and _frontage_m(slips) > 0.5 * _frontage_m(row) else row
        if len(row) > 2 or _frontage_m(row) >= _LEAST_ROW_SHARE * edge.length_m:
            for place in row:
                lettings.offer(place, FAIRWAY_LENGTHS)


def _frontage_m(row: list[Place]) -> float:
    return sum(place.frontage_m for place in row)


def _row(edge: Edge, sort: Sort, frontage_m: float, depth_m: float, lettings: Lettings) -> Iterator[Place]:
    count = int(edge.length_m / frontage_m)
    for along_m in (np.arange(count) - (count - 1) / 2) * frontage_m:
        # The real face lies a little to either side of the straightened edge.
        probes = np.array([edge.at(along_m + share * frontage_m, 1.0) for share in np.linspace(-0.45, 0.45, 5)])
        face_m = 1.0 - lettings.solid.reach(probes, -edge.outward, 2.0).min()
        if np.isfinite(face_m):
            yield Place(sort, edge.at(along_m, face_m + depth_m / 2), edge.outward, depth_m, frontage_m)


def _boxes(edge: Edge, piles: Vectors, boat: Size) -> Iterator[Place]:
    """Berths between the piles of a row that stands off the edge."""
    along, out = (piles - edge.middle) @ edge.along, (piles - edge.middle) @ edge.outward
    near = (np.abs(along) <= edge.length_m / 2 + 1) & (out > boat.length_m) & (out < 2.5 * boat.length_m)
    order = np.flatnonzero(near)[np.argsort(along[near])]
    for first, second in pairwise(order):
        width = along[second] - along[first] - 0.6
        length = max(min(out[first], out[second]), boat.length_m + SPARE_LENGTH_M)
        if boat.beam_m + LEAST_SPARE_WIDTH_M < width < 0.6 * length and abs(out[first] - out[second]) < 2:
            yield Place("box", edge.at((along[first] + along[second]) / 2, length / 2), edge.outward, length, width)
