"""One thing, and the ways in which mappers tag it."""

import pytest

from harbor_gym.maps.importer import import_harbor
from harbor_gym.maps.lettings import Size
from harbor_gym.maps.structures import width_m
from tests.maps import sketches
from tests.maps.sketches import MARINA, PIER, WATER, Sketch, ring


@pytest.fixture
def imported(tmp_path):
    return lambda sketch, encoding="osm": import_harbor(sketch.write(tmp_path, encoding), Size(7.16, 2.59))


def marina(**pier_tags):
    sketch = sketches.coast()
    sketch.dock(0)
    for _, tags in list(sketch.ways.values())[1:]:
        tags.update(pier_tags)
    sketch.way(ring(-70, 0, 70, 90), MARINA)
    return sketch


def tagged(text):
    return dict(each.split("=") for each in text.split())


@pytest.mark.parametrize(
    ("metres", "spellings"),
    [
        (
            3.81,
            ["12'6\"", "12' 6\"", "12'-6\"", "12'6", "12'6''", "12\u20196\u201d", "12 ft 6 in", "12.5 Feet", '150"'],
        ),
        (2.5, ["2.5", "2,5", " 2.5m ", "2.5 metres", "250 cm", "2500mm", "~2.5", "ca. 2,5 m", "2-2.5", "2.5;2"]),
        (1.8288, ["6'", "6ft.", "4-6 ft", "4' to 6'", "2 yd"]),
        (0.8, [".8", "~.8"]),
        (None, ["", "narrow", "0", "-2", "500", "2 m 50", "3 boats", "1/2"]),
    ],
)
def test_widths_are_read_as_mappers_write_them(metres, spellings):
    for key in ("width", "est_width"):
        assert {text: width_m({key: text}) for text in spellings} == pytest.approx(dict.fromkeys(spellings, metres))


def test_a_width_that_cannot_be_read_is_reported(imported):
    assert "'narrow'" in imported(marina(width="narrow")).warnings[0]


@pytest.mark.parametrize(
    "tags",
    [
        "bridge=no ferry=no ruins=no tunnel=no",
        "waterway=dock dock=floating",
        "natural=water building=yes",
        "man_made=Pier;pontoon mooring=ferry;yacht",
        "man_made=yes waterway=dock",
        "man_made=yes seamark:type=shoreline_construction seamark:shoreline_construction:category=pier",
    ],
)
def test_piers_are_the_same_under_other_tags(imported, tags):
    assert imported(marina(**tagged(tags))).text == imported(marina()).text


def test_what_stands_at_a_point_in_the_water_is_a_piling(imported):
    standing = [f"seamark:type=beacon_{sort}" for sort in ("cardinal", "isolated_danger", "safe_water")]
    standing += ["seamark:type=light_minor", "seamark:type=buoy_lateral", "man_made=beacon", "man_made=lighthouse"]
    standing += ["natural=rock place=islet", "bridge:support=pier", "seamark:type=mooring"]
    sketch = marina()
    for number, tags in enumerate([*standing, "seamark:type=harbour", "historic=wreck location=underwater"]):
        sketch.node((-60 + 10 * number, 100), tagged(tags))
        sketch.node((-60 + 10 * number, -10), tagged(tags))
    harbor = imported(sketch, "pbf").harbor
    places = sorted(tuple(round(each) for each in sketch.metres(harbor, pile[:2])) for pile in harbor.pilings)
    assert places == [(-60 + 10 * number, 100) for number in range(len(standing))]


def test_what_covers_an_area_of_water_is_solid_and_takes_no_boats(imported):
    solid = ["waterway=dock dock=floating", "natural=water waterway=dock dock=drydock", "seamark:type=floating_dock"]
    solid += ["building=houseboat", "building=yes", "historic=ship", "man_made=dolphin", "place=island"]
    open_water = ["building=roof", "building=boathouse", "man_made=bridge", "waterway=dock", "barrier=wall"]
    sketch, easts = marina(), range(-90, 100, 15)
    for east, tags in zip(easts, solid + open_water, strict=True):
        sketch.way(ring(east - 5, 100, east + 5, 125), tagged(tags))
    sketch.way(ring(-15, 15, 15, 60), building="yes")  # over the slips
    result = imported(sketch, "pbf")
    found = sketch.is_solid(result.harbor, *((east, 110) for east in easts), (90, 100))
    assert found == [True] * len(solid) + [False] * len(open_water) + [True]
    assert result.sorts["finger"] == 18
    assert sketch.centres(result.harbor)[:, 1].max() < 65


def test_buildings_ashore_change_nothing(imported):
    sketch = marina()
    sketch.way(ring(20, -20, 50, 0.5), building="yes")
    assert imported(sketch).text == imported(marina()).text


@pytest.mark.parametrize(
    ("tags", "is_ground"),
    [
        ("natural=water tunnel=culvert", True),
        ("waterway=riverbank tunnel=yes", True),
        ("natural=water covered=yes", True),
        ("landuse=reservoir location=underground", True),
        ("waterway=dock dock=drydock", True),
        ("natural=water tunnel=no covered=no layer=-1", False),
        ("natural=water barrier=wall", False),
        ("natural=water man_made=quay", False),
    ],
)
def test_ground_lies_over_buried_water(imported, tags, is_ground):
    sketch = marina()
    sketch.way(ring(30, -80, 42, 1), tagged(tags))
    assert sketch.is_solid(imported(sketch).harbor, (36, -20)) == [is_ground]


@pytest.mark.parametrize(("node", "tags"), [((50, 60), "amenity=ferry_terminal"), ((51, 30), "ferry=yes")])
def test_a_ferry_terminal_at_a_node_keeps_its_pier_free(imported, node, tags):
    by_node, by_way = marina(), marina()
    by_node.way([(50, 0), (50, 60)], PIER)
    assert imported(by_node).sorts["alongside"] > 0
    by_node.node(node, tagged(tags))
    by_way.way([(50, 0), (50, 60)], PIER, amenity="ferry_terminal")
    assert imported(by_node).text == imported(by_way).text


def test_a_ferry_terminal_on_an_outline_with_fingers_takes_only_the_berths_near_it(imported):
    sketch = sketches.river()
    sketch.node((64, 20), {"amenity": "ferry_terminal"})
    east, _ = sketch.centres(imported(sketch).harbor).T
    assert len(east) >= 8
    assert east.max() < 46


SHORE, ISLAND = ring(-900, -900, 900, 900), ring(-80, -120, 80, 0)
LAKES = {
    "without its outer ring": lambda lake: lake.relation([], [ISLAND[:3], ISLAND[2:]], WATER, missing=1),
    "with its outer ring cut": lambda lake: lake.relation([SHORE[:3]], [ISLAND], WATER, missing=1),
    "repeated on its outer ring": lambda lake: (lake.relation([SHORE], [ISLAND], WATER), lake.way(SHORE, WATER)),
    "repeated on its inner ring": lambda lake: (lake.relation([SHORE], [ISLAND], WATER), lake.way(ISLAND, WATER)),
    "under a reservoir": lambda lake: (
        lake.relation([SHORE], [ISLAND], WATER),
        lake.way(ring(-950, -950, 950, 950), landuse="reservoir"),
    ),
    "without a hole": lambda lake: (lake.way(SHORE, WATER), lake.way(ISLAND, place="island")),
    "on a larger island": lambda lake: (
        lake.relation([SHORE], [ISLAND], WATER),
        lake.way(ring(-2000, -2000, 2000, 2000), place="island"),
    ),
}


@pytest.mark.parametrize("lake", LAKES)
def test_an_island_stands_in_its_lake(imported, lake):
    sketch = Sketch()
    LAKES[lake](sketch)
    sketch.dock(0)
    sketch.way(ring(-30, 0, 30, 70), MARINA)
    result = imported(sketch)
    assert sketch.is_solid(result.harbor, (0, -20), (40, 60)) == [True, False]
    assert result.sorts["finger"] == 18
