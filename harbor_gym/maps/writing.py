"""The harbour file of a site that has been laid out, as text that is pleasant to edit."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import shapely
from shapely import Geometry, LineString, Point, Polygon
from shapely.ops import split

from harbor_gym.maps.entrance import Entrance
from harbor_gym.maps.features import Kind
from harbor_gym.maps.layout import Laid, Site
from harbor_gym.maps.lettings import Place
from harbor_gym.maps.naming import name_places
from harbor_gym.maps.plane import Vectors, parts, united
from harbor_gym.maps.structures import PILE_RADIUS_M
from harbor_gym.specs.harbor_file import FORMAT

CREDIT = "Map data © OpenStreetMap contributors, ODbL 1.0, openstreetmap.org/copyright"
OCCUPANCY = 0.7
_MOST_CORNERS = 150  # checking an outline on loading takes the square of this
_PRECISION_M = 0.01

Table = dict[str, Any]


def harbor_tables(
    site: Site, laid: Sequence[Laid], bounds: Polygon, origin_deg: tuple[float, float], fallback_name: str
) -> Table:
    west, south, east, north = bounds.bounds
    quays = [{"name": "land", "corners_m": corners} for corners in _outlines(site.land.simplify(0.05) & bounds)]
    piers: list[Table] = []
    for kind, tags, shape in site.structures:
        name = plain(str(tags.get("name", ""))) or (kind.name.lower() if kind is not Kind.PIER else "")
        for corners in _outlines(shape & bounds):
            (piers if kind is Kind.PIER else quays).append(({"name": name} if name else {}) | {"corners_m": corners})

    names = name_places([(each.entrance.centre, each.places) for each in laid], site.structures)
    starts, berths = [], []
    for each, named in zip(laid, names, strict=True):
        start = _area(each.entrance.centre, each.entrance.heading, each.entrance.length_m, each.entrance.width_m)
        starts.append(start | ({"berths": list(named)} if len(laid) > 1 else {}))
        berths += [_berth(name, place, each.entrance) for name, place in named.items()]
    piles = site.piles[shapely.contains_xy(bounds, *site.piles.T)]
    title = ", ".join(dict.fromkeys(each.marina.name for each in laid if each.marina.name))
    return {
        "format": FORMAT,
        "name": plain(title) or plain(fallback_name) or "marina",
        "credit": CREDIT,
        "origin": {"lat_deg": origin_deg[1], "lon_deg": origin_deg[0]},
        "bounds": {"north_m": [south, north], "east_m": [west, east]},
        "start": starts,
        "berth": berths,
        "pier": piers,
        "quay": quays,
        "piling": [{"centre_m": _point(pile), "radius_m": PILE_RADIUS_M} for pile in piles],
    }


def plain(text: str) -> str:
    """A mapper's text as a name: one line, and not too long."""
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]+", " ", text).strip()[:80]


def _point(east_north: Vectors) -> list[float]:
    return (np.round(east_north[::-1], 2) + 0.0).tolist()


def _area(centre: Vectors, heading: Vectors, length_m: float, width_m: float) -> Table:
    sizes = {"length_m": round(float(length_m), 2), "width_m": round(float(width_m), 2)}
    return {"centre_m": _point(centre), "heading_deg": round(math.degrees(math.atan2(*heading)) % 360, 1)} | sizes


def _berth(name: str, place: Place, entrance: Entrance) -> Table:
    if place.sort != "alongside":
        area = _area(place.centre, -place.way_out, place.depth_m, place.frontage_m)
    else:  # with the bow the way that a boat from the entrance is going
        turn_off = shapely.shortest_line(entrance.way_in, Point(place.centre)).coords[0]
        passed = entrance.way_in.interpolate(max(entrance.way_in.project(Point(turn_off)) - place.frontage_m, 0))
        quay_to_starboard = (place.centre - passed.coords[0]) @ place.across >= 0
        heading = place.across if quay_to_starboard else -place.across
        area = _area(place.centre, heading, place.frontage_m, place.depth_m)
        area["quay_side"] = "starboard" if quay_to_starboard else "port"
    return {"name": name} | area | {"kind": "double" if place.shared else place.sort, "occupancy": OCCUPANCY}


def _outlines(shape: Geometry) -> Iterator[list[list[float]]]:
    """A harbour file's polygons have no holes, so a shape is cut through them, and in half while it is too long."""
    for polygon in parts(shapely.set_precision(united(parts(shape)), _PRECISION_M)):
        polygon = polygon.normalize().simplify(_PRECISION_M / 2)
        if polygon.area < 0.05:
            continue
        polygon = Polygon(polygon.exterior, [hole for hole in polygon.interiors if Polygon(hole).area > 0.5])
        if not polygon.interiors and len(polygon.exterior.coords) <= _MOST_CORNERS:
            yield [_point(corner) for corner in shapely.get_coordinates(polygon)[:-1]]
            continue
        first, last = np.reshape((polygon.interiors[0] if polygon.interiors else polygon).bounds, (2, 2))
        knife, axis = np.reshape(polygon.bounds, (2, 2)) + np.array([[-1], [1]]), int((last - first).argmax())
        knife[:, axis] = round((first[axis] + last[axis]) / 2, 2)
        for half in parts(split(polygon, LineString(knife))):
            yield from _outlines(half)


def as_toml(tables: Table, notes: Sequence[str]) -> str:
    """Each key on one line, where tomli_w would give every number its own. These values are the same in JSON."""
    lines, spelt = [f"# {note}" for note in notes], partial(json.dumps, ensure_ascii=False)
    for key, value in tables.items():
        if isinstance(value, dict | list):
            header = f"[{key}]" if isinstance(value, dict) else f"[[{key}]]"
            for table in [value] if isinstance(value, dict) else value:
                lines += ["", header, *(f"{name} = {spelt(each)}" for name, each in table.items())]
        else:
            lines.append(f"{key} = {spelt(value)}")
    return "\n".join(lines) + "\n"
