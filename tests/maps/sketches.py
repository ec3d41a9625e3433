"""Small maps, drawn in metres east and north of a point and written in any encoding."""

import json
from itertools import count
from xml.etree.ElementTree import Element, SubElement, tostring
from xml.sax.saxutils import quoteattr

import numpy as np
import osmium
import pyproj
import shapely

ENCODINGS = ("osm", "pbf", "geom.osm", "body.json", "geom.json", "geojson")
PIER, MARINA, COAST, WATER = {"man_made": "pier"}, {"leisure": "marina"}, {"natural": "coastline"}, {"natural": "water"}
BREAKWATER = {"man_made": "breakwater"}


def ring(west, south, east, north):
    return [(west, south), (east, south), (east, north), (west, north), (west, south)]


class Sketch:
    def __init__(self, lat_deg=54.0, lon_deg=10.0, turn_deg=0.0):
        self.lat_deg, self.lon_deg, self.turn = lat_deg, lon_deg, np.exp(1j * np.radians(turn_deg))
        self.nodes, self.ways, self.relations = {}, {}, {}
        self._ids, self._node_at = count(1), {}

    def degrees(self, east, north):
        point = complex(east, north) * self.turn
        bearing = np.degrees(np.arctan2(point.real, point.imag))
        lon, lat, _ = pyproj.Geod(ellps="WGS84").fwd(self.lon_deg, self.lat_deg, bearing, abs(point))
        return round(lon, 7), round(lat, 7)

    def metres(self, harbor, north_east):
        """A point of an imported harbour, as east and north in this sketch."""
        geod, origin, (north, east) = pyproj.Geod(ellps="WGS84"), harbor.spec.origin, north_east
        lon, lat, _ = geod.fwd(
            origin.lon_deg, origin.lat_deg, np.degrees(np.arctan2(east, north)), np.hypot(east, north)
        )
        bearing, _, distance = geod.inv(self.lon_deg, self.lat_deg, lon, lat)
        point = 1j * distance * np.exp(-1j * np.radians(bearing)) / self.turn
        return point.real, point.imag

    def is_solid(self, harbor, *points):
        shapes = [shapely.Polygon([self.metres(harbor, each) for each in one]) for one in harbor.quays + harbor.piers]
        return [bool(shapely.intersects_xy(shapes, *point).any()) for point in points]

    def centres(self, harbor, areas=None):
        return np.array([self.metres(harbor, area.centre_m) for area in areas or harbor.berths])

    def node(self, point, tags=None):
        number = self._node_at.setdefault(tuple(point), next(self._ids))
        self.nodes[number] = self.degrees(*point), tags or self.nodes.get(number, ((), {}))[1]
        return number

    def way(self, points, tags=None, **more):
        number = next(self._ids)
        self.ways[number] = [self.node(point) for point in points], (tags or {}) | more
        return number

    def relation(self, outer, inner, tags, missing=0):
        members = [(self.way(points), role) for role, ways in (("outer", outer), ("inner", inner)) for points in ways]
        members += [(next(self._ids), "outer") for _ in range(missing)]
        self.relations[next(self._ids)] = members, tags | {"type": "multipolygon"}

    def dock(self, east, fingers=5, finger_m=10.0, pitch_m=9.0, root=0.0, gap_m=None, **tags):
        """A walkway that runs north, with fingers that cross it or, given `gap_m`, stop that short of it."""
        norths = root + 20 + pitch_m * np.arange(fingers)
        self.way([(east, root), (east, norths[-1])], PIER, **tags)
        for north in norths:
            spans = [(-finger_m, finger_m)] if gap_m is None else [(gap_m, finger_m), (-gap_m, -finger_m)]
            for span in spans:
                self.way([(east + each, north) for each in span], PIER)

    def write(self, folder, encoding="osm"):
        path = folder / f"map.{encoding}"
        if encoding == "pbf":
            with osmium.SimpleWriter(osmium.io.File(str(path), "pbf"), overwrite=True) as writer:
                for element in osmium.FileProcessor(self.write(folder)):
                    writer.add(element)
        else:
            writers = {"osm": self._xml, "geom.osm": self._xml_in_line, "geojson": self._geojson}
            content = writers.get(encoding, lambda: self._overpass(encoding))()
            path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
        return path

    def _xml(self):
        def element(name, number, attributes, children, tags):
            children = [*children, *(f"<tag k={quoteattr(k)} v={quoteattr(v)}/>" for k, v in tags.items())]
            return f'<{name} id="{number}"{attributes}>{"".join(children)}</{name}>'

        lines = [
            element("node", n, f' lat="{at[1]:.7f}" lon="{at[0]:.7f}"', [], t) for n, (at, t) in self.nodes.items()
        ]
        lines += [element("way", n, "", [f'<nd ref="{r}"/>' for r in refs], t) for n, (refs, t) in self.ways.items()]
        for number, (members, tags) in self.relations.items():
            children = [f'<member type="way" ref="{ref}" role="{role}"/>' for ref, role in members]
            lines.append(element("relation", number, "", children, tags))
        return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', '<osm version="0.6">', *lines, "</osm>"])

    def _xml_in_line(self):
        """As Overpass answers `out geom`."""

        def add(parent, name, element):
            plain = {key: str(value) for key, value in element.items() if not isinstance(value, list | dict)}
            child = SubElement(parent, name, plain)
            SubElement(child, "bounds", minlat="0", minlon="0", maxlat="1", maxlon="1")
            for place in element.get("geometry", ()):
                SubElement(child, "nd", lat=str(place["lat"]), lon=str(place["lon"]))
            for member in element.get("members", ()):
                add(child, "member", member)
            for key, value in element.get("tags", {}).items():
                SubElement(child, "tag", k=key, v=value)

        root = Element("osm", version="0.6")
        SubElement(root, "meta", osm_base="2026-01-01T00:00:00Z")
        for element in self._overpass("geom.json")["elements"]:
            add(root, element.pop("type"), element)
        return tostring(root, "unicode")

    def _places(self, way):
        return [self.nodes[ref][0] for ref in self.ways[way][0]]

    def _overpass(self, encoding):
        in_line = encoding == "geom.json"

        def geometry(way):
            known = in_line and way in self.ways
            return {"geometry": [{"lon": lon, "lat": lat} for lon, lat in self._places(way)]} if known else {}

        elements = [
            {"type": "relation", "id": number, "tags": tags}
            | {"members": [{"type": "way", "ref": ref, "role": role} | geometry(ref) for ref, role in members]}
            for number, (members, tags) in self.relations.items()
        ]
        for number, (refs, tags) in reversed(self.ways.items()):
            elements += [{"type": "way", "id": number, "nodes": refs, "tags": tags} | geometry(number)] * bool(
                tags or not in_line
            )
        for number, ((lon, lat), tags) in self.nodes.items():
            elements += [{"type": "node", "id": number, "lon": lon, "lat": lat, "tags": tags}] * bool(
                tags or not in_line
            )
        return {"version": 0.6, "elements": elements}

    def _geojson(self):
        shapes = [("Point", at, tags) for at, tags in self.nodes.values()]
        for number, (refs, tags) in self.ways.items():
            closed = refs[0] == refs[-1] and tags != COAST
            shapes.append(
                ("Polygon", [self._places(number)], tags) if closed else ("LineString", self._places(number), tags)
            )
        for members, tags in self.relations.values():
            outer = [at for ref, role in members if role == "outer" and ref in self.ways for at in self._places(ref)]
            outer += outer[:1] * (outer[0] != outer[-1])  # as converters close a ring that the export cut
            shapes.append(("Polygon", [outer, *(self._places(ref) for ref, role in members if role == "inner")], tags))
        features = [
            {"type": "Feature", "properties": tags, "geometry": {"type": kind, "coordinates": coordinates}}
            for kind, coordinates, tags in shapes
            if tags
        ]
        return {"type": "FeatureCollection", "features": features}


def coast(**where):
    """Land south of north = 0."""
    sketch = Sketch(**where)
    sketch.way([(900, 0), (-900, 0)], COAST)
    return sketch


def walled(outline=True, **where):
    """Two docks with 20 fingers, off a coast along north = 0, behind a breakwater with its mouth in the north-east."""
    sketch = Sketch(**where)
    sketch.way([(900, 0), (20, 0)], COAST)
    sketch.way([(20, 0), (-900, 0)], COAST)
    sketch.way([(-45, -2), (-45, 100), (60, 100)], BREAKWATER)
    sketch.way([(95, -2), (95, 100)], BREAKWATER)
    sketch.dock(0, name="Dock K")
    sketch.dock(50, gap_m=0.0)
    if outline:
        sketch.way(ring(-45, -20, 95, 100), MARINA, name="Walled")
    return sketch


def basin(**where):
    """No fingers. The moles are only coastline, the west shore is ragged, and the marina is a node ashore."""
    sketch = Sketch(**where)
    ragged = [(-80 - 5 * (step % 2), -10 * step) for step in range(13)]
    coast = [(-900, 8), (20, 8), (20, 0), *ragged, (80, -120), (80, 0), (55, 0), (55, 8), (900, 8)]
    sketch.way(coast[::-1], COAST)
    sketch.way(ring(-31, -120, -28, -60), PIER)
    sketch.way([(20, -120), (20, -60)], PIER)
    sketch.node((0, -150), MARINA | {"name": "Basin"})
    sketch.way(ring(-20, -160, -10, -150), WATER, amenity="fountain")
    return sketch


def river(**where):
    """One outline with 8 teeth, by a straight bank that is all that the map holds of the river."""
    sketch = Sketch(**where)
    sketch.relation([[(east, 0) for east in range(-400, 401, 50)]], [], WATER | {"water": "river"}, missing=3)
    teeth = [(east + dx, north) for east in range(63, -1, -9) for dx, north in ((1, 22), (1, 32), (0, 32), (0, 22))]
    sketch.way([(0, 20), (64, 20), *teeth, (0, 20)], PIER)
    sketch.way([(30, -3), (30, 20)], PIER, bridge="yes")
    sketch.way(ring(-30, 0, 120, 50), MARINA, name="River")
    return sketch


def lake(**where):
    """A lake in two pieces with an island, and a pier with a hole whose outer way repeats its tag."""
    sketch = Sketch(**where)
    shore = [(-150, 0), (150, 0), (190, 90), (150, 200), (-150, 200), (-190, 90), (-150, 0)]
    sketch.relation([shore[:4], shore[3:]], [ring(-20, 90, 30, 120)], WATER)
    sketch.dock(0, gap_m=1.2)
    sketch.relation([ring(50, -1, 90, 40)], [ring(55, 5, 85, 35)], PIER)
    sketch.way(ring(50, -1, 90, 40), PIER)
    sketch.relation([ring(-40, -10, 120, 70)], [], MARINA | {"name": "Lake"})
    return sketch


def pair(apart_m=400, **where):
    """Two marinas on one coast. The first is mapped three times over."""
    sketch = Sketch(**where)
    sketch.way([(apart_m + 900, 0), (-900, 0)], COAST)
    for east, name in ((0, "West"), (apart_m, "East")):
        sketch.dock(east)
        sketch.way(ring(east - 30, -10, east + 30, 70), MARINA, name=name)
    sketch.way(ring(-25, -5, 25, 60), MARINA)
    sketch.node((5, -8), MARINA)
    return sketch
