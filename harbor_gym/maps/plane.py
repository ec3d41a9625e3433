"""Small helpers over shapely: parts, straight edges, rectangles and rays."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from shapely import Geometry, Polygon

Vectors = NDArray[np.float64]


def parts(shape: Geometry, geom_type: str = "Polygon") -> list[Geometry]:
    found = shapely.get_parts(shapely.get_parts(shape))
    return [part for part in found if part.geom_type == geom_type and not part.is_empty]


def united(shapes: Iterable[Geometry]) -> Geometry:
    union = shapely.union_all(list(shapes))
    return Polygon() if union.is_empty else union


def turned(direction: Vectors, angles_deg: Vectors) -> Vectors:
    """`direction` turned anticlockwise by each angle, along a new axis before the last."""
    complex_form = (direction[..., 0] + 1j * direction[..., 1])[..., None] * np.exp(1j * np.radians(angles_deg))
    return np.stack([complex_form.real, complex_form.imag], axis=-1)


def to_right(direction: Vectors) -> Vectors:
    return np.array([direction[1], -direction[0]])


def rectangle(centre: Vectors, direction: Vectors, length_m: float, width_m: float) -> Polygon:
    ahead, aside = direction * length_m / 2, to_right(direction) * width_m / 2
    return Polygon([centre + ahead + aside, centre + ahead - aside, centre - ahead - aside, centre - ahead + aside])


class Edge(NamedTuple):
    """A straight stretch of an outline, with the solid on its left."""

    middle: Vectors
    along: Vectors
    length_m: float

    @property
    def outward(self) -> Vectors:
        return to_right(self.along)

    def at(self, along_m: float, out_m: float = 0.0) -> Vectors:
        return self.middle + along_m * self.along + out_m * self.outward


def straight_edges(solid: Geometry, tolerance_m: float) -> Iterator[Edge]:
    for polygon in parts(solid):
        for ring in shapely.get_rings(shapely.orient_polygons(polygon.normalize().simplify(tolerance_m))):
            corners = shapely.get_coordinates(ring)
            for start, step in zip(corners[:-1], np.diff(corners, axis=0), strict=True):
                if length := float(np.linalg.norm(step)):
                    yield Edge(start + step / 2, step / length, length)


class Solid:
    """Something that stops boats, and how far off it is."""

    def __init__(self, shape: Geometry) -> None:
        self.shape = shape
        shapely.prepare(shape)
        rings = [shapely.get_coordinates(ring) for ring in shapely.get_rings(np.array(parts(shape), dtype=object))]
        sides = [np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings]
        self._sides = shapely.STRtree(shapely.linestrings(np.concatenate([np.empty((0, 2, 2)), *sides])))

    def reach(self, origins: Vectors, directions: Vectors, most_m: float) -> Vectors:
        """The distance to the outline along each ray, or infinity beyond `most_m`. The arrays broadcast."""
        starts, ends = np.broadcast_arrays(origins, origins + most_m * directions)
        rays = shapely.linestrings(np.stack([starts, ends], axis=-2).reshape(-1, 2, 2))
        ray, side = self._sides.query(rays, "intersects")
        hits = shapely.intersection(rays[ray], self._sides.geometries[side])
        distances = np.full(len(rays), np.inf)
        np.fmin.at(distances, ray, shapely.distance(shapely.points(starts.reshape(-1, 2)[ray]), hits))
        return distances.reshape(starts.shape[:-1])
