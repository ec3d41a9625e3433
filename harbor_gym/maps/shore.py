"""Telling land from water, given coastlines, lakes and whatever pieces of bank the map holds."""

from collections.abc import Sequence

import numpy as np
import shapely
from scipy.sparse import coo_array, csgraph
from shapely import Geometry, LineString, Point, Polygon

from harbor_gym.maps.features import Feature, Kind
from harbor_gym.maps.marinas import Marina
from harbor_gym.maps.plane import parts, united

_GAP_M = 25.0  # loose ends of shore nearer than this belong together; assumed
_POND_M2 = 2_000.0  # fountains and pools are water too
_PROBE_M = 0.02
_MOUTH_WIDTHS_M = (20, 30, 45, 70, 100, 150, 230, 340, 500)
_WIDEST_MOUTH_M, _LARGEST_BASIN_M2 = 150, 1.5e6  # beyond, it is a bay, unless the marina's outline holds it; assumed


def find_land(features: Sequence[Feature], frame: Polygon, marinas: Sequence[Marina], warnings: list[str]) -> Geometry:
    """The land within `frame`. Where the map does not say which side is wet, it is the side with the piers."""
    quays = united(each.shape.buffer(1.0) for each in features if each.kind is Kind.QUAY)
    piers, outlines = united(each.piers for each in marinas) - quays, united(each.outline for each in marinas)
    waters = [feature.shape for feature in features if feature.kind is Kind.WATER]
    lakes = united(shape & frame for shape in waters if shape.geom_type == "Polygon")
    coast = [feature.shape for feature in features if feature.kind is Kind.COASTLINE]
    # Where two stretches of river meet, the line across belongs to both and is no bank.
    bank = Polygon()
    for line in {shape.wkb: shape for shape in waters if shape.geom_type == "LineString"}.values():
        bank = bank ^ line if line.intersects(frame) else bank
    coasts, banks = _merged(coast, frame, directed=True), _merged(parts(bank, "LineString"), frame, directed=False)
    lines = [*coasts, *banks, *(lake.boundary for lake in parts(lakes))]
    patches = _patches([*coasts, *banks], lines, frame, piers)
    if shapely.dwithin(patches, (piers | outlines).envelope, 2 * _GAP_M).any():
        warnings.append("The shoreline stops short in the map, and was carried on straight. Export a wider area.")

    faces = np.array(parts(shapely.polygonize([shapely.union_all([frame.boundary, *lines, *patches])])))
    inner_points = shapely.point_on_surface(faces)
    faces, inner_points = (each[shapely.within(inner_points, frame)] for each in (faces, inner_points))
    tree = shapely.STRtree(faces)
    wetness = np.zeros(len(faces))  # above 0 is water, below is land, and 0 is not known
    for left, right, length in _sides(coasts, tree):
        wetness[left] -= length
        wetness[right] += length
    in_lake = shapely.within(inner_points, lakes)
    afloat = shapely.area(shapely.intersection(faces, outlines if piers.is_empty else piers))
    home = int(afloat.argmax())
    if banks and not in_lake[home]:
        # From the water that the piers stand in, each bank leads to land, and from land to water.
        pairs = np.reshape([side[:2] for side in _sides(banks, tree)], (-1, 2)).T.astype(np.int32)
        graph = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(len(faces),) * 2).tocsr()
        crossed = csgraph.dijkstra(graph, directed=False, indices=home, unweighted=True)
        for face in np.flatnonzero(np.isfinite(crossed)).tolist():
            wetness[face] = max((-1) ** int(crossed[face]), wetness[face] or -1)

    water = united(faces[in_lake | (wetness > 0)])
    for marina in marinas:
        own = marina.piers - quays
        if own.is_empty or _share(own, water) > 0.2:
            continue
        face = int(shapely.area(shapely.intersection(faces, own)).argmax())
        if marina.outline.dwithin(water, _GAP_M):
            water |= marina.outline.buffer(1.0, join_style="mitre") & frame
            warnings.append(f"{marina.called} has no water in the map, so its outline was taken for the water's edge.")
        elif wetness[face] == 0:
            water |= faces[face]
            warnings.append(f"{marina.called} has no shoreline in the map, so it lies open. Export a wider area.")
    water = united(part for part in parts(water) if part.intersects(piers | outlines) or part.area > _POND_M2)
    islands = [each.shape for each in features if each.kind is Kind.ISLAND]
    islands += [hole for each in features if each.kind is Kind.WATER for hole in each.holes]
    for island in (each for each in islands if each.area and each.intersects(frame) and _share(piers, each) < 0.5):
        water -= island - united(lake for lake in waters if lake.intersects(island) and _share(lake, island) > 0.5)
    return united(parts(frame - water))


def find_basin(walls: Geometry, frame: Polygon, marina: Marina, in_stream: bool) -> Geometry:
    """The water behind the narrowest mouth that shuts the marina in, or nothing if it lies open."""
    moorings = marina.outline if marina.piers.is_empty else marina.piers.buffer(1.0)
    water = max(parts(frame - walls), key=lambda part: (part & moorings).area, default=Polygon()).simplify(0.5)
    basins = []
    for width_m in _MOUTH_WIDTHS_M:
        wide = sorted(parts(water.buffer(-width_m / 2)), key=lambda part: part.area)
        sea = united([part for part in wide if frame.boundary.dwithin(part, width_m)] or wide[-1:])
        behind = parts(water - sea.buffer(width_m / 2 + 1.0)) if wide else []
        basin = united(part for part in behind if part.intersects(moorings) and not part.intersects(frame.boundary))
        is_harbour = width_m <= _WIDEST_MOUTH_M and basin.area <= _LARGEST_BASIN_M2 and not in_stream
        if _share(moorings & water, basin) > 0.8 and (is_harbour or _share(basin, marina.outline) > 0.5):
            basins.append(basin.convex_hull & basin.buffer(width_m / 2))  # the sea's rounded edge bulges into the mouth
            if marina.outline.is_empty or _share(marina.outline & water, basin) > 0.8:
                return basins[-1]
    return basins[0] if basins else Polygon()


def _share(shape: Geometry, within: Geometry) -> float:
    return (shape & within).area / shape.area if shape.area else 0.0


def _merged(lines: Sequence[Geometry], frame: Polygon, directed: bool) -> list[LineString]:
    once = list({line.wkb: line for line in lines}.values())
    joined = parts(shapely.line_merge(shapely.MultiLineString(once), directed=directed), "LineString")
    return [line for line in joined if line.intersects(frame)]


def _patches(shores: list[LineString], lines: list[Geometry], frame: Polygon, piers: Geometry) -> list[LineString]:
    """Lines that take each loose end of shore to another one nearby, or else out of the frame."""
    ends = [(line, Point(line.coords[end]), end) for line in shores if not line.is_closed for end in (0, -1)]
    ends = [(line, point, end) for line, point, end in ends if frame.contains(point)]
    everything = united([*lines, piers])
    patches = []
    for line, point, end in ends:
        if any(other is not line and other.intersects(point) for other in lines):
            continue
        if near := [other for _, other, _ in ends if other is not point and other.dwithin(point, _GAP_M)]:
            patches.append(LineString([point, min(near, key=point.distance)]))
            continue
        here = np.array(point.coords[0])
        onward = here - line.interpolate(_GAP_M if end == 0 else -_GAP_M).coords[0]
        directions = [onward / np.linalg.norm(onward), *np.eye(2), *-np.eye(2)]
        ways = [LineString([here, here + frame.length * direction]) for direction in directions]
        # The first that crosses nothing, or else the one that crosses least.
        patches.append(min(ways, key=lambda way: len(shapely.get_parts(way & frame & everything))))
    return patches


def _sides(lines: list[LineString], faces: shapely.STRtree) -> list[tuple[int, int, float]]:
    """The faces to the left and the right of each short stretch of these lines, and its length."""
    found = []
    for line in lines:
        corners = shapely.get_coordinates(line.segmentize(10.0))
        steps = np.diff(corners, axis=0)
        lengths = np.linalg.norm(steps, axis=1)
        middles, leftward = corners[:-1] + steps / 2, steps[:, ::-1] * (-1, 1) / np.maximum(lengths, 1e-9)[:, None]
        probes = (shapely.points(middles + side * _PROBE_M * leftward) for side in (1, -1))
        left, right = (dict(faces.query(points, "within").T) for points in probes)
        found += [(left[at], right[at], lengths[at]) for at in left if left[at] != right.get(at, left[at])]
    return found
