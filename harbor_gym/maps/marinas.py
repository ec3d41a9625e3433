"""Finding the marinas in a map, and which piers belong to each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry, Polygon

from harbor_gym.maps.features import Feature, Kind
from harbor_gym.maps.plane import parts, united
from harbor_gym.maps.slips import has_fingers
from harbor_gym.maps.structures import Structure

# All assumed.
_OUTLINE_SLACK_M = 25.0  # outlines are drawn roughly, and leave out a pier at their edge
_NODE_REACH_M = 150.0  # a marina's node is often its office ashore
_PIER_SPACING_M = 80.0  # piers nearer than this are of one marina
_NEIGHBOURING_M = 300.0
_LEAST_BARE_PIERS = 3


class Marina(NamedTuple):
    name: str
    outline: Geometry  # empty if the map has none
    piers: Geometry  # those that take boats, and the quays that are mapped as such
    tagged: bool
    basin: Geometry = Polygon()  # the water behind its mouth, once the shore is known

    @property
    def called(self) -> str:
        return repr(self.name) if self.name else "A marina without a name"

    @property
    def extent(self) -> Geometry:
        """What the harbour must hold. An outline may take in a whole bay, so it counts only near the piers."""
        if self.piers.is_empty:
            return self.outline
        return self.piers | (self.outline & self.piers.convex_hull.buffer(2 * _NODE_REACH_M))


def find_marinas(features: Sequence[Feature], structures: Sequence[Structure], within: Geometry | None) -> list[Marina]:
    """From north to south. Piers without a marina's tag count if they look like one, or have a box round them."""
    tagged = [feature for feature in features if feature.kind is Kind.MARINA]
    usable = united(each.shape for each in structures if each.takes_boats and each.kind is not Kind.QUAY)
    quays = united(each.shape for each in structures if each.takes_boats and each.kind is Kind.QUAY)
    outlines, nodes = _outlines(tagged), [each for each in tagged if each.shape.geom_type == "Point"]
    if within is not None:
        usable, quays = usable & within, quays & within
        outlines = [(name, shape & within) for name, shape in outlines if (shape & within).area]
        nodes = [node for node in nodes if within.intersects(node.shape)]

    owned: list[list[Geometry]] = [[] for _ in outlines]
    strays = []
    tree = shapely.STRtree([shape for _, shape in outlines])
    for pier in parts(usable):
        near = sorted(tree.query(pier, "dwithin", _OUTLINE_SLACK_M))
        holding = [index for index in near if (outlines[index][1] & pier).area > 0.2 * pier.area]
        if len(holding) > 1:  # one walkway serves two marinas
            for index in holding:
                owned[index].append(pier - united(outlines[other][1] for other in holding if other != index))
        elif near:
            owned[min(holding or near, key=lambda index: outlines[index][1].distance(pier))].append(pier)
        else:
            strays.append(pier)
    marinas = [
        Marina(name, shape, united([*piers, quays & shape.buffer(_OUTLINE_SLACK_M)]), True)
        for (name, shape), piers in zip(outlines, owned, strict=True)
    ]

    clusters = _clusters(strays)
    named: dict[int, str] = {}
    for node in nodes:
        distances = shapely.distance(clusters, node.shape) if clusters else np.array([np.inf])
        taken = min((marina.extent.distance(node.shape) for marina in marinas if marina.piers.area), default=np.inf)
        if distances.min() < min(_NODE_REACH_M, taken):
            index = int(distances.argmin())
            named[index] = named.get(index) or node.tags.get("name", "")
        elif taken > _NODE_REACH_M and (own := quays & node.shape.buffer(_NODE_REACH_M)).area:
            marinas.append(Marina(node.tags.get("name", ""), Polygon(), own, True))

    def around(piers: Geometry) -> Geometry:
        return piers | (quays & piers.convex_hull.buffer(_PIER_SPACING_M))

    marinas += [Marina(name, Polygon(), around(clusters[index]), True) for index, name in named.items()]
    known = united(marina.extent for marina in marinas)
    for piers in (cluster for index, cluster in enumerate(clusters) if index not in named):
        if known.is_empty:
            counts = len(parts(piers)) >= _LEAST_BARE_PIERS or has_fingers(piers)
        else:
            counts = known.dwithin(piers, _NEIGHBOURING_M) and has_fingers(piers)
        if counts or within is not None:
            marinas.append(Marina("", Polygon(), around(piers), False))
    return sorted(marinas, key=lambda marina: -marina.extent.centroid.y)


def _outlines(tagged: Sequence[Feature]) -> list[tuple[str, Geometry]]:
    """Each marina once, though it be mapped twice over, or in several parts of one name."""
    shapes = [(each.tags.get("name", ""), each.shape if each.shape.area else each.shape.convex_hull) for each in tagged]
    kept: list[tuple[str, Geometry]] = []
    for name, shape in sorted((each for each in shapes if each[1].area), key=lambda each: -each[1].area):
        for index, (other_name, other) in enumerate(kept):
            is_namesake = name and name == other_name and other.dwithin(shape, _PIER_SPACING_M)
            if is_namesake or (other & shape).area > shape.area / 2:
                kept[index] = (other_name or name, other | shape)
                break
        else:
            kept.append((name, shape))
    return kept


def _clusters(piers: list[Geometry]) -> list[Geometry]:
    tree = shapely.STRtree(piers)
    zones = parts(united(pier.convex_hull.buffer(_PIER_SPACING_M / 2, quad_segs=2) for pier in piers))
    return [united(tree.geometries[np.sort(tree.query(zone, "intersects"))]) for zone in zones]
