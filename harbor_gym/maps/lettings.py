"""Letting berths one by one, so that each keeps the water before it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import shapely
from shapely import Geometry, Point, Polygon

from harbor_gym.maps.plane import Solid, Vectors, parts, rectangle, to_right, united

# All assumed. The bundled marina's fairway is 2.1 lengths, and real ones are tighter.
LEAST_SPARE_WIDTH_M = 0.5
SPARE_LENGTH_M = 1.4
LEAST_FAIRWAY_LENGTHS = 1.3
FAIRWAY_LENGTHS = 1.8
PASSAGE_BEAMS = 2.5
_TURNING_CIRCLE_LENGTHS = 1.25
_RUN_ALONGSIDE_LENGTHS = 3.0
_TOLERANCE_M = 0.2  # mapped outlines are not quite straight

Sort = Literal["finger", "box", "mediterranean", "alongside"]


class Size(NamedTuple):
    """Of the boat for which berths are let."""

    length_m: float
    beam_m: float


class Place(NamedTuple):
    """A berth that has no name yet."""

    sort: Sort
    centre: Vectors
    way_out: Vectors
    depth_m: float  # along the way out: the length of a slip, and the width of a berth alongside
    frontage_m: float
    shared: bool = False  # one of two between a pair of fingers

    @property
    def mouth(self) -> Vectors:
        return self.centre + self.way_out * self.depth_m / 2

    @property
    def across(self) -> Vectors:
        return to_right(self.way_out)

    def shape(self, inset_m: float = 0.0) -> Polygon:
        return rectangle(self.centre, self.way_out, self.depth_m - 2 * inset_m, self.frontage_m - 2 * inset_m)

    def apron(self, depth_m: float, boat: Size) -> Polygon:
        """The water that the boat crosses on its way out. Coming alongside takes a run along the quay."""
        widths = {"alongside": _RUN_ALONGSIDE_LENGTHS * boat.length_m, "mediterranean": PASSAGE_BEAMS * boat.beam_m}
        width = widths.get(self.sort, boat.beam_m)
        return rectangle(self.mouth + self.way_out * depth_m / 2, self.way_out, depth_m, width)


class Lettings:
    def __init__(self, solid: Solid, boat: Size) -> None:
        self.solid, self.boat = solid, boat
        self.places: list[Place] = []
        self._taken: list[Polygon] = []
        self.kept_clear: list[Geometry] = []

    def has_room(self, place: Place, fairway_lengths: float) -> bool:
        shape, apron = place.shape(_TOLERANCE_M / 2), place.apron(fairway_lengths * self.boat.length_m, self.boat)
        # A fillet at a finger's root may cut a slip's corner, where no hull lies.
        body = rectangle(place.centre, place.way_out, place.depth_m - 1.0, place.frontage_m - 2 * _TOLERANCE_M)
        return not (
            self.solid.shape.intersects(body if place.sort == "finger" else place.shape(_TOLERANCE_M))
            or self.solid.shape.intersects(apron)
            or shapely.intersects(self._taken, shapely.MultiPolygon([shape, apron])).any()
            or shapely.intersects(self.kept_clear, shape).any()
        )

    def offer(self, place: Place, fairway_lengths: float) -> bool:
        if room := self.has_room(place, fairway_lengths):
            self.places.append(place)
            self._taken.append(place.shape(_TOLERANCE_M / 2))
            self.kept_clear.append(place.apron(fairway_lengths * self.boat.length_m, self.boat))
        return room


class Waterways:
    """Where the boat can go, and turn, when every berth is taken."""

    def __init__(self, water: Geometry, places: Sequence[Place], boat: Size) -> None:
        self._boat = boat
        free = water - united(place.shape(-0.05) for place in places)
        self._reaches = parts(free.buffer(-PASSAGE_BEAMS * boat.beam_m / 2, quad_segs=4))
        self._turning = free.buffer(-_TURNING_CIRCLE_LENGTHS * boat.length_m / 2, quad_segs=4)

    def served_from(self, start: Vectors, places: Sequence[Place]) -> list[Place]:
        reach = united(each for each in self._reaches if each.intersects(Point(start)))
        turning = self._turning & reach
        shapely.prepare(turning)
        half_length = self._boat.length_m / 2
        before = np.reshape([place.mouth + 1.3 * half_length * place.way_out for place in places], (-1, 2))
        served = shapely.dwithin(turning, shapely.points(before), half_length)
        return [place for place, reached in zip(places, served, strict=True) if reached]
