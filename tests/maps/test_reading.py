import json
import re

import pytest

from harbor_gym.errors import InputError
from harbor_gym.maps import reading
from harbor_gym.maps.features import Box
from harbor_gym.maps.importer import import_harbor
from harbor_gym.maps.lettings import Size
from tests.maps import sketches
from tests.maps.sketches import COAST, ENCODINGS, PIER, Sketch

BOAT = Size(7.16, 2.59)


@pytest.mark.parametrize("draw", [sketches.walled, sketches.basin, sketches.river, sketches.lake])
def test_every_encoding_gives_the_same_file(tmp_path, draw):
    first, *others = (import_harbor(draw().write(tmp_path, encoding), BOAT) for encoding in ENCODINGS)
    assert len(first.harbor.berths) > 10
    assert [other.text for other in others] == [first.text] * len(others)


def ways_first(text):
    head, top, *elements, tail = text.splitlines()
    return "\n".join([head, top, "<note>from Overpass</note>", *reversed(elements), tail])


def unsaved(text):
    return re.sub(r'(id|ref)="', r'\1="-', text)


def tags_and_skeletons_apart(text):
    ways = "".join(re.findall("<way .*", text))
    return re.sub("<nd [^>]*>", "", text).replace("</osm>", re.sub("<tag [^>]*>", "", ways) + "</osm>")


def with_a_deleted_pier(text):
    pier = re.search("(<nd [^>]*>){2}", text)[0]
    return text.replace("</osm>", f'<way id="900" action="delete">{pier}<tag k="man_made" v="pier"/></way></osm>')


@pytest.mark.parametrize(
    ("rewrite", "encoding"),
    [
        (ways_first, "utf-8"),
        (unsaved, "utf-8-sig"),
        (tags_and_skeletons_apart, "utf-8"),
        (with_a_deleted_pier, "utf-8"),
        (lambda text: text.replace("UTF-8", "UTF-16"), "utf-16"),
    ],
)
def test_xml_as_other_programs_write_it(tmp_path, rewrite, encoding):
    path = sketches.lake().write(tmp_path)
    other = tmp_path / "interpreter"
    other.write_text(rewrite(path.read_text()), encoding=encoding)
    assert import_harbor(other, BOAT).text == import_harbor(path, BOAT).text


@pytest.mark.parametrize("rewrite", [ways_first, unsaved])
def test_large_xml_gives_the_same_file(tmp_path, monkeypatch, rewrite):
    path, box = sketches.lake().write(tmp_path), Box.parse("53.99,9.99,54.01,10.01")
    small = import_harbor(path, BOAT, box).text
    monkeypatch.setattr(reading, "_SMALL_BYTES", 0)
    path.write_text(rewrite(path.read_text()).replace("Overpass", "elsewhere"))
    assert import_harbor(path, BOAT, box).text == small


def test_a_way_keeps_the_nodes_that_the_file_has(tmp_path):
    sketch = sketches.walled()
    del sketch.nodes[sketch.node((60, 100))]
    for encoding in ("osm", "body.json"):
        (wall, _) = (
            each
            for each in reading.read_map(sketch.write(tmp_path, encoding), None, [])
            if each.kind.name == "BREAKWATER"
        )
        assert len(wall.shape.coords) == 2
        assert "Export a wider area" in import_harbor(sketch.write(tmp_path, encoding), BOAT).warnings[0]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_cut_off_file_is_refused(tmp_path, encoding):
    path = sketches.walled().write(tmp_path, encoding)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match="export it again"):
        import_harbor(path, BOAT)


def marina_at(*coordinates, **tags):
    geometry = {"type": "Point", "coordinates": coordinates}
    return json.dumps({"type": "Feature", "properties": {"leisure": "marina"} | tags, "geometry": geometry})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is not OpenStreetMap"),
        ("<html><body>Too many requests</body></html>", "cannot be read as a map"),
        ("@id\tman_made\n1\tpier\n", "CSV table has no shapes.*Overpass"),
        ('<gpx xmlns="http://www.topografix.com/GPX/1/1"/>', "it is GPX.*Overpass"),
        ('<kml xmlns="http://www.opengis.net/kml/2.2"/>', "it is KML.*Overpass"),
        ('<osm><action type="create"><way id="1"/></action></osm>', "list of changes.*Overpass"),
        ('<osm><node id="1" lat="54" lon="10"/><way id="2"><nd ref="1"/></way></osm>', "no tags.*Overpass"),
        ('<osm><way id="2"><center lat="54" lon="10"/><tag k="man_made" v="pier"/></way></osm>', "coordinates"),
        ('<osm><way id="2"><nd ref="1"/><nd ref="3"/><tag k="man_made" v="pier"/></way></osm>', "coordinates"),
        ('{"elements": [{"type": "way", "id": 2, "bounds": {}, "tags": {"leisure": "marina"}}]}', "coordinates"),
        (marina_at(10, 54, **{"@geometry": "center"}), "coordinates.*Overpass"),
        ("<osm><remark> runtime error: Query timed out </remark></osm>", "Overpass did not finish"),
        ('{"name": "x"}', "Overpass JSON or GeoJSON"),
        ('{"elements": [], "remark": "runtime error: Query timed out"}', "Overpass did not finish"),
        ('{"elements": []}', "^(?!.*--bbox).*no marina.*paths"),
        (marina_at(500_000, 6_000_000), "WGS 84"),
        (marina_at(10, 54), "man_made=pier"),
    ],
)
def test_what_is_no_map_of_a_marina_is_refused(tmp_path, content, message):
    (tmp_path / "map").write_text(content)
    with pytest.raises(InputError, match=message):
        import_harbor(tmp_path / "map", BOAT)


def test_a_lone_pier_is_no_marina_unless_a_box_is_drawn_round_it(tmp_path):
    sketch = Sketch()
    sketch.way([(900, 0), (-900, 0)], COAST)
    sketch.way([(0, 0), (0, 60)], PIER)
    path = sketch.write(tmp_path)
    with pytest.raises(InputError, match=r"no marina.*--bbox") as refusal:
        import_harbor(path, BOAT)
    advised = Box.parse(re.search(r"--bbox=(\S+)", str(refusal.value))[1])
    assert len(import_harbor(path, BOAT, advised).harbor.berths) > 20


@pytest.mark.parametrize("encoding", ["pbf", "geojson"])
def test_a_whole_region_is_refused_with_boxes_that_work(tmp_path, encoding):
    path = sketches.pair(apart_m=80_000).write(tmp_path, encoding)
    with pytest.raises(InputError, match=r"span 80\.1 km") as refusal:
        import_harbor(path, BOAT)
    box = re.search(r"--bbox=(\S+)  East", str(refusal.value))[1]
    assert import_harbor(path, BOAT, Box.parse(box)).marinas == [("East", 18)]


def test_a_huge_file_is_refused_unread(tmp_path):
    path = sketches.walled().write(tmp_path, "pbf")
    with path.open("ab") as file:
        file.truncate(reading.MAX_BYTES["pbf"] + 1)
    with pytest.raises(InputError, match=r"more than one marina.*--bbox"):
        import_harbor(path, BOAT)


@pytest.mark.parametrize("text", ["1,2,3", "a,b,c,d", "54,10,53,11", "nan,1,2,3", "-122.4,37.7,-122.3,37.8"])
def test_a_wrong_box_is_refused(text):
    with pytest.raises(InputError, match="SOUTH,WEST,NORTH,EAST"):
        Box.parse(text)
