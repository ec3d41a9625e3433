"""Slips beside fingers. A finger is known by its shape, whether it was mapped as a line or as a tooth of an outline."""

from typing import NamedTuple

import numpy as np
from shapely import Geometry, LineString, Point

from harbor_gym.maps.lettings import LEAST_SPARE_WIDTH_M, SPARE_LENGTH_M, Place, Size
from harbor_gym.maps.plane import Edge, Solid, Vectors, straight_edges

# All assumed.
_FINGER_LENGTHS_M = (3.0, 40.0)
_THICKEST_FINGER_M = 3.2
_FILLET_M = 4.0  # a finger's straight side may begin this far from the walkway
_LEAST_FINGER_LENGTHS = 0.7  # a boat may overhang its finger by the rest
_MOST_SPARE_WIDTH_M = 1.8
_LEAST_FINGER_SIDES = 6
_STRAIGHT_M = 0.25
_STATIONS = np.arange(0.05, 0.9, 0.1)  # along a finger from its tip


class FingerSide(NamedTuple):
    tip: Vectors
    way_out: Vectors
    outward: Vectors
    length_m: float


def finger_sides(piers: Geometry, solid: Solid) -> list[FingerSide]:
    """The sides of thin, short piers with one free end, which stand in a row with their like."""
    shortest, longest = _FINGER_LENGTHS_M
    edges = [edge for edge in straight_edges(piers, _STRAIGHT_M) if shortest <= edge.length_m <= longest]
    sides = [side for edge in edges if (side := _as_finger_side(edge, solid))]
    if not sides:
        return []
    tips, ways_out = np.array([side.tip for side in sides]), np.array([side.way_out for side in sides])

    def has_fellow(side: FingerSide) -> bool:
        apart, ahead = np.abs((tips - side.tip) @ side.outward), np.abs((tips - side.tip) @ side.way_out)
        alike = (ways_out @ side.way_out > 0.9) & (ahead < side.length_m)
        return bool((alike & (apart > _THICKEST_FINGER_M) & (apart < max(16, 0.6 * side.length_m))).any())

    return [side for side in sides if has_fellow(side)]


def has_fingers(piers: Geometry) -> bool:
    return len(finger_sides(piers, Solid(piers))) >= _LEAST_FINGER_SIDES


def _as_finger_side(edge: Edge, solid: Solid) -> FingerSide | None:
    half = edge.length_m / 2
    beside = edge.at(0, 1.2)
    if solid.shape.intersects(Point(beside)):
        return None
    ahead, astern = solid.reach(beside, np.array([edge.along, -edge.along]), half + _FILLET_M)
    if np.isinf(ahead) == np.isinf(astern):
        return None
    sign = 1 if np.isinf(ahead) else -1
    beyond_tip = LineString([edge.at(sign * (half + 2), 0.3), edge.at(sign * (half + 2), -1.0)])
    behind = edge.at(sign * half / 2, -_STRAIGHT_M)
    if solid.shape.intersects(beyond_tip) or np.isinf(solid.reach(behind, -edge.outward, _THICKEST_FINGER_M)):
        return None
    return FingerSide(edge.at(sign * half), sign * edge.along, edge.outward, half + min(ahead, astern))


def _gap_m(reaches_m: Vectors, length_m: float) -> float:
    """To what lies parallel. Rays from a slanting finger also meet its walkway, which is the head of the slip."""
    with np.errstate(invalid="ignore"):
        parallel = np.abs(np.diff(reaches_m)) < 0.3 * length_m * np.diff(_STATIONS)
    return float(np.minimum(reaches_m[:-1], reaches_m[1:])[parallel].min(initial=np.inf))


def slip_beside(side: FingerSide, solid: Solid, boat: Size) -> Place | None:
    """Half the gap to the next finger if that is enough for the boat, or else all of it."""
    if side.length_m < _LEAST_FINGER_LENGTHS * boat.length_m:
        return None
    stations = side.tip - np.outer(_STATIONS, side.length_m * side.way_out) + 0.5 * side.outward
    face_m = 0.5 - min(solid.reach(stations[:6], -side.outward, 1.0).min(), 0.5)  # where the finger bulges
    widest = max(boat.beam_m + _MOST_SPARE_WIDTH_M, 0.5 * side.length_m)
    gap = 0.5 + _gap_m(solid.reach(stations, side.outward, 2.5 * widest), side.length_m) - face_m
    least = boat.beam_m + LEAST_SPARE_WIDTH_M + 0.005  # and still so when rounded
    if gap < least:
        return None
    usual = max(boat.beam_m + 1.0, 1.2 + 0.27 * side.length_m)
    shared = bool(2 * least <= gap < np.inf)
    width = usual if np.isinf(gap) else min(gap / 2 if shared else gap, widest)

    mouth = side.tip + (face_m + width / 2) * side.outward
    across = mouth + np.outer(np.linspace(-0.5, 0.5, 7), (width - 0.36) * side.outward)
    depths = solid.reach(across, -side.way_out, side.length_m + width)
    # A fillet may take half a metre off a corner, but not off the middle.
    depth = min(depths[2:5].min(), depths.min() + 0.45, side.length_m + _FILLET_M)
    if depth < _LEAST_FINGER_LENGTHS * boat.length_m:
        return None
    length = max(depth, boat.length_m + SPARE_LENGTH_M)
    return Place("finger", mouth + (length / 2 - depth) * side.way_out, side.way_out, length, width, shared)
