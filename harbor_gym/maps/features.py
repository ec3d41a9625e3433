"""The things on a map that matter to a harbour, and the tags by which OpenStreetMap knows them."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import reduce
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Geometry, LineString, Polygon

from harbor_gym.errors import InputError
from harbor_gym.maps.plane import parts, united

Tags = Mapping[str, str]
Track = Sequence[tuple[float, float]]  # longitude and latitude

CUT = "tainted"  # the tag by which GeoJSON converters, and we, mark what lacks some of its nodes or members
_M_PER_DEGREE = 111_000.0  # only for margins


class Kind(Enum):
    PIER = auto()
    BREAKWATER = auto()
    QUAY = auto()
    COASTLINE = auto()
    WATER = auto()
    ISLAND = auto()
    MARINA = auto()
    OBSTACLE = auto()  # counts only where it stands in the water
    FERRY = auto()
    NO_MOORING = auto()


_AS_POINTS = (Kind.MARINA, Kind.OBSTACLE, Kind.FERRY, Kind.NO_MOORING)
_WORKS = "seamark:shoreline_construction:category"
TAGS = {  # each key's values, as a regular expression
    Kind.BREAKWATER: {"man_made": "breakwater|groyne", _WORKS: "breakwater|groyne|mole|training_wall"},
    Kind.PIER: {"man_made": "pier|jetty|pontoon", "seamark:type": "pontoon", _WORKS: "pier|jetty"},
    Kind.QUAY: {"man_made": "quay|wharf", _WORKS: "quay|.*wharf"},
    Kind.COASTLINE: {"natural": "coastline"},
    Kind.WATER: {"natural": "water", "waterway": "riverbank|dock", "landuse": "basin|reservoir"},
    Kind.ISLAND: {"place": "islet|island", "natural": "land"},
    Kind.MARINA: {"leisure": "marina", "seamark:harbour:category": "marina.*"},
    Kind.FERRY: {"amenity": "ferry_terminal", "ferry": "yes"},
    Kind.NO_MOORING: {"leisure": "slipway", "natural": "beach", _WORKS: "slipway|ramp"},
    Kind.OBSTACLE: {
        "seamark:type": "(beacon|buoy|light)_.*|light|landmark|daymark|pile|mooring|pylon|platform|hulk|wreck|rock"
        "|obstruction|shoreline_construction|wall|dam|causeway|oil_barrier",
        "seamark:mooring:category": ".+",
        "man_made": "dolphin|pile|beacon|buoy|lighthouse|tower|mast|offshore_platform|dyke",
        "bridge:support": ".+",
        "power": "tower|pole",
        "building": "(?!(no|roof|boathouse|bridge)$).+",
        "historic": "ship|wreck",
        "natural": "rock|stone|bare_rock",
        "waterway": "dam|weir|floating_barrier",
        "barrier": "wall|floating_barrier",
    },
}


class Feature(NamedTuple):
    kind: Kind
    tags: Tags
    shape: Geometry

    @property
    def holes(self) -> list[Polygon]:
        return [Polygon(ring) for ring in getattr(self.shape, "interiors", ())]


class Box(NamedTuple):
    """Part of a map, in degrees."""

    south: float
    west: float
    north: float
    east: float

    @classmethod
    def parse(cls, text: str) -> "Box":
        try:
            box = cls(*map(float, text.split(",")))
        except (TypeError, ValueError):
            raise InputError(f"--bbox: expected SOUTH,WEST,NORTH,EAST in degrees, not {text!r}") from None
        if not (-90 <= box.south < box.north <= 90 and -180 <= box.west < box.east <= 180):
            raise InputError(
                f"--bbox: {text!r} is not SOUTH,WEST,NORTH,EAST: latitudes rise within ±90, longitudes within ±180"
            )
        return box

    def grown(self, margin_m: float) -> "Box":
        up = margin_m / _M_PER_DEGREE
        across = up / max(math.cos(math.radians(self.south)), 0.01)
        return Box(self.south - up, self.west - across, self.north + up, self.east + across)

    def holds(self, lon_deg: float, lat_deg: float) -> bool:
        return self.west <= lon_deg <= self.east and self.south <= lat_deg <= self.north

    @property
    def shape(self) -> Polygon:
        return shapely.box(self.west, self.south, self.east, self.north)

    def __str__(self) -> str:
        return ",".join(f"{degrees:.4f}" for degrees in self)


def says(tags: Tags, key: str, pattern: str = "(?!no$).+") -> bool:
    """Whether one of the key's values, which semicolons divide, matches. By default any but `no` does."""
    return key in tags and any(re.fullmatch(pattern, each.strip()) for each in tags[key].lower().split(";"))


def kinds_of(tags: Tags) -> list[Kind]:
    """One outline can be several things: a coastline that is a breakwater, or a basin that is a marina."""
    kinds = {kind for kind, keys in TAGS.items() for key in keys.keys() & tags if says(tags, key, keys[key])}
    if any(says(tags, key, "dry_?dock|floating(_dock)?") for key in ("dock", "waterway", "seamark:type")):
        kinds = kinds - {Kind.WATER} | {Kind.OBSTACLE}
    is_buried = says(tags, "tunnel") or says(tags, "covered") or says(tags, "location", "underground")
    if is_buried or kinds & {Kind.PIER, Kind.BREAKWATER}:
        kinds.discard(Kind.WATER)
    if kinds - {Kind.OBSTACLE, Kind.FERRY} or says(tags, "location", "under.*"):  # such as a wall round a basin
        kinds.discard(Kind.OBSTACLE)
    return [kind for kind in Kind if kind in kinds]


def point_features(tags: Tags, lon_deg: float, lat_deg: float) -> list[Feature]:
    kinds = (Kind.OBSTACLE if kind is Kind.ISLAND else kind for kind in kinds_of(tags))
    return [Feature(kind, tags, shapely.Point(lon_deg, lat_deg)) for kind in kinds if kind in _AS_POINTS]


def line_features(tags: Tags, tracks: Iterable[Track], inner: Iterable[Track] = ()) -> list[Feature]:
    """A way, or a relation whose `inner` members are given apart. Without coordinates, the shape is empty."""
    lines, holes = ([LineString(track) for track in each if len(set(track)) > 1] for each in (tracks, inner))
    is_loose = len(lines) == 1 and not (lines[0].is_closed or CUT in tags or says(tags, "type", "multipolygon"))
    if is_loose and says(tags, "waterway", "dock") and Kind.BREAKWATER not in kinds_of(tags):
        tags = {**tags, "man_made": "pier"}  # no basin, then, but a dock in the American sense
    found, kinds = [], kinds_of(tags)
    for kind in kinds:
        is_wall = kind is Kind.OBSTACLE and "barrier" in tags and "building" not in tags
        is_wall |= kind is Kind.QUAY and Kind.WATER in kinds
        is_line = kind is Kind.COASTLINE or tags.get("area", "no" if is_wall else "yes") == "no"
        for shape in (lines if is_line else _areas_and_loose_lines(lines + holes)) or [Polygon()]:
            if not (CUT in tags and shape.area and united(holes).covers(shape.exterior)):
                found.append(Feature(kind, tags, shape))
            elif kind is Kind.WATER:  # a hole, in an outer ring that the export lacks
                found.append(Feature(Kind.ISLAND, tags, shape))
    return found


def _areas_and_loose_lines(lines: list[LineString]) -> list[Geometry]:
    rings, pieces = ([line for line in lines if line.is_closed == closed] for closed in (True, False))
    joined = rings + (parts(shapely.line_merge(shapely.MultiLineString(pieces)), "LineString") if pieces else [])
    if not all(line.is_closed for line in joined):  # without its outer ring, an island would be taken for a lake
        return joined
    # A ring within another is a hole, whatever its role says.
    areas = [shapely.make_valid(Polygon(ring), method="structure", keep_collapsed=False) for ring in joined]
    return parts(reduce(shapely.symmetric_difference, areas, Polygon())) or joined


def without_repeats(features: list[Feature]) -> list[Feature]:
    """A multipolygon's ways may repeat its tags, and would fill its holes."""
    rims = [each.shape.boundary if each.shape.area else each.shape for each in features]
    is_whole = [says(each.tags, "type", "multipolygon") or bool(each.holes) for each in features]
    tree = shapely.STRtree([rim if whole else None for rim, whole in zip(rims, is_whole, strict=True)])
    pairs = [(a, b) for a, b in tree.query(np.array(rims, object), "covered_by").T if not is_whole[a]]
    sorts = [each.tags.get("water") for each in features]  # a pond may well fill a hole in a river
    repeats = {a for a, b in pairs if features[a].kind is features[b].kind and len({sorts[a], sorts[b]} - {None}) < 2}
    return [each for index, each in enumerate(features) if index not in repeats]
