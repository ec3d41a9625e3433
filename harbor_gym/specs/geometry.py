"""Plane shapes as (K, 2) arrays of north and east."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

Points = NDArray[np.float64]

_UNIT_SQUARE = np.array([(0.5, -0.5), (0.5, 0.5), (-0.5, 0.5), (-0.5, -0.5)])
_UNIT_BOAT = np.array([(0.5, 0.0), (0.2, 0.5), (-0.5, 0.5), (-0.5, -0.5), (0.2, -0.5)])


def cross(first: Points, second: Points) -> Points:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def following(corners: Points) -> Points:
    """The corner after each corner."""
    return np.concatenate([corners[1:], corners[:1]])


def signed_area(corners: Points) -> float:
    """Positive when the corners run clockwise on a chart."""
    return float(cross(corners - corners[0], following(corners) - corners[0]).sum() / 2)


def clockwise(corners: ArrayLike) -> Points:
    points = np.asarray(corners, dtype=np.float64)
    return points if signed_area(points) > 0 else points[::-1]


def placed(shape: ArrayLike, centre: ArrayLike, heading_rad: float) -> Points:
    """Points given as (ahead, to starboard) of `centre`, in the world's axes."""
    cos, sin = math.cos(heading_rad), math.sin(heading_rad)
    return np.asarray(shape) @ np.array([(cos, sin), (-sin, cos)]) + np.asarray(centre)


def rectangle(centre: ArrayLike, heading_rad: float, length: float, width: float) -> Points:
    return placed(_UNIT_SQUARE * (length, width), centre, heading_rad)


def boat_shape(centre: ArrayLike, heading_rad: float, length: float, beam: float) -> Points:
    return placed(_UNIT_BOAT * (length, beam), centre, heading_rad)


def distance_to_segments(points: Points, starts: Points, ends: Points) -> Points:
    """The three arrays broadcast against each other."""
    along, offset = ends - starts, points - starts
    share = (offset * along).sum(-1) / np.maximum((along * along).sum(-1), 1e-30)
    return np.linalg.norm(offset - np.clip(share, 0, 1)[..., None] * along, axis=-1)


def _meeting_sides(first: Points, second: Points) -> NDArray[np.bool_]:
    """Which sides of one polygon cross or touch which sides of another."""
    a, b, c, d = first[:, None], following(first)[:, None], second[None], following(second)[None]
    boxes_meet = ((np.minimum(a, b) <= np.maximum(c, d)) & (np.minimum(c, d) <= np.maximum(a, b))).all(-1)
    straddle = (cross(b - a, c - a) * cross(b - a, d - a) <= 0) & (cross(d - c, a - c) * cross(d - c, b - c) <= 0)
    return boxes_meet & straddle


def self_crossing(corners: Points) -> tuple[int, int] | None:
    """The first corners of two sides that meet although they are not neighbours, if there are any."""
    meeting = np.triu(_meeting_sides(corners, corners), 2)
    meeting[0, -1] = False
    pairs = np.argwhere(meeting)
    return (int(pairs[0, 0]), int(pairs[0, 1])) if len(pairs) else None


def contains(corners: Points, point: Points) -> bool:
    start, end = corners - point, following(corners) - point
    spans = (start[:, 1] > 0) != (end[:, 1] > 0)
    return bool(np.count_nonzero(spans & (cross(start, end) * (end[:, 1] - start[:, 1]) > 0)) % 2)


def polygons_overlap(first: Points, second: Points) -> bool:
    return contains(first, second[0]) or contains(second, first[0]) or bool(_meeting_sides(first, second).any())


def circle_overlaps(corners: Points, centre: Points, radius: float) -> bool:
    return contains(corners, centre) or distance_to_segments(centre, corners, following(corners)).min() < radius
