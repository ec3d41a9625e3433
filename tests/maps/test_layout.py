import numpy as np
import pytest
import shapely

from harbor_gym.errors import InputError
from harbor_gym.maps.features import Box
from harbor_gym.maps.importer import import_harbor
from harbor_gym.maps.lettings import Size
from harbor_gym.specs import geometry
from harbor_gym.specs.harbor import outline
from tests.maps import sketches
from tests.maps.sketches import BREAKWATER, COAST, MARINA, PIER, WATER, Sketch, coast, ring

RUNABOUT, TRAWLER = Size(7.16, 2.59), Size(11.0, 3.8)


@pytest.fixture
def imported(tmp_path):
    return lambda sketch, boat=RUNABOUT: import_harbor(sketch.write(tmp_path), boat)


def slips(harbor):
    return [berth for berth in harbor.berths if berth.kind in ("finger", "double")]


@pytest.mark.parametrize("boat", [RUNABOUT, TRAWLER])
@pytest.mark.parametrize("draw", [sketches.walled, sketches.basin, sketches.river, sketches.lake, sketches.pair])
def test_every_berth_fits_the_boat_and_is_reached_with_all_neighbours_there(imported, draw, boat):
    harbor = imported(draw(turn_deg=37), boat).harbor
    fixed = shapely.union_all([shapely.Polygon(shape) for shape in harbor.quays + harbor.piers])
    full = shapely.union_all([fixed, *(shapely.Polygon(moored.outline_m) for moored in harbor.moored)])
    water = shapely.box(*harbor.bounds_m.ravel()) - full
    reaches = shapely.get_parts(water.buffer(-boat.beam_m))
    served = []
    for start in harbor.starts:
        assert full.distance(shapely.Polygon(outline(start))) > 0.6 * boat.length_m
        (reach,) = reaches[shapely.contains_xy(reaches, *start.centre_m)]
        for index in harbor.berths_served(start):
            berth, heading = harbor.berths[index], np.radians(harbor.berths[index].heading_deg)
            assert berth.length_m >= boat.length_m + 1
            assert berth.width_m >= boat.beam_m + 0.5
            assert harbor.obstruction(geometry.rectangle(berth.centre_m, heading, *boat), index) is None
            aside = berth.width_m / 2 + boat.length_m / 2
            before = {None: (-(berth.length_m + boat.length_m) / 2, 0), "port": (0, aside), "starboard": (0, -aside)}
            assert reach.contains(shapely.Point(geometry.placed(before[berth.quay_side], berth.centre_m, heading)))
            if berth.quay_side:
                quay = geometry.placed(
                    (0, np.sign(before[berth.quay_side][1]) * -berth.width_m / 2), berth.centre_m, heading
                )
                assert fixed.distance(shapely.Point(quay)) < 0.5
            served.append(index)
    assert sorted(served) == list(range(len(harbor.berths)))
    shapes = shapely.polygons([outline(berth) for berth in harbor.berths])
    assert shapely.union_all(shapes).area == pytest.approx(shapely.area(shapes).sum(), rel=0.005)


@pytest.mark.parametrize("where", [{}, {"lat_deg": 78.2}, {"lat_deg": -16.8, "lon_deg": 179.9999}])
def test_two_fingers_hold_two_boats_at_true_size_anywhere_on_earth(imported, where):
    harbor = imported(sketches.walled(**where)).harbor
    doubles = [berth for berth in slips(harbor) if berth.width_m == pytest.approx((9 - 0.8) / 2, abs=0.02)]
    assert (len(slips(harbor)), len(doubles)) == (36, 32)
    assert [berth.length_m for berth in doubles] == pytest.approx([9.0] * 32, abs=0.05)
    assert {berth.kind for berth in doubles} == {"double"}
    assert {round(berth.heading_deg) for berth in doubles} == {90, 270}
    assert sum(berth.name.startswith("K-") for berth in slips(harbor)) == 18


def test_a_wider_boat_gets_a_gap_to_itself_and_a_ship_gets_a_message(imported):
    harbor = imported(sketches.walled(), TRAWLER).harbor
    assert len(slips(harbor)) == 20
    with pytest.raises(InputError, match="smaller --boat"):
        imported(sketches.walled(), Size(120, 20))


@pytest.mark.parametrize("outline_mapped", [True, False])
def test_the_start_lies_outside_the_mouth_heading_in_and_the_walls_are_bare(imported, outline_mapped):
    sketch = sketches.walled(outline_mapped)
    result = imported(sketch)
    (start,) = result.harbor.starts
    ((east, north),) = sketch.centres(result.harbor, [start])
    assert 60 < east < 95
    assert 105 < north < 140
    assert start.heading_deg == pytest.approx(180, abs=25)
    assert (start.berths, start.distance_lengths) == ((), None)
    assert (np.abs(sketch.centres(result.harbor) - (25, 31)) < (62, 32)).all()
    assert bool(result.warnings) != outline_mapped


def test_without_fingers_boats_lie_end_on_to_piers_and_quays_but_not_to_moles_or_rocks(imported):
    sketch = sketches.basin()
    sketch.way(ring(-90, -125, 85, 8), MARINA)
    harbor = imported(sketch).harbor
    east, north = sketch.centres(harbor).T
    for pier_east in (-29.5, 20):
        assert (np.abs(east - pier_east) < 7).sum() >= 20
    assert (east > 74).sum() >= 5
    assert north[east < 70].max() < -50
    assert east[north > -110].min() > -40
    assert {berth.kind for berth in harbor.berths} == {"mediterranean"}
    assert sketch.centres(harbor, harbor.starts)[0, 1] > 8
    assert sketch.is_solid(harbor, (-15, -155), (0, 4), (0, -30), (0, 20)) == [True, True, False, False]


def test_a_basin_without_piers_is_entered_from_outside_its_channel(imported):
    sketch = Sketch()
    west = [(-900, 0), (-15, 0), (-15, -30), (-70, -30), (-70, -120)]
    sketch.way([(-east, north) for east, north in west] + west[::-1], COAST)
    sketch.way(ring(-70, -120, 70, -30), MARINA)
    harbor = imported(sketch).harbor
    assert len(harbor.berths) > 60
    assert sketch.centres(harbor, harbor.starts)[0, 1] > 0
    assert sketch.centres(harbor)[:, 1].max() < -30


def test_a_river_bank_is_land_and_takes_no_boats(imported):
    sketch = sketches.river()
    result = imported(sketch)
    assert result.sorts["finger"] == 14
    assert sketch.is_solid(result.harbor, (10, -5), (10, 5), (10, 60)) == [True, False, False]
    assert sketch.centres(result.harbor)[:, 1].min() > 15


def test_a_lake_keeps_its_island_and_a_pier_its_hole(imported):
    sketch = sketches.lake()
    result = imported(sketch)
    assert result.sorts["finger"] == 18
    assert sketch.is_solid(result.harbor, (0, 95), (0, 75), (0, -5)) == [True, False, True]
    pier_area = sum(geometry.signed_area(pier) for pier in result.harbor.piers)
    assert pier_area == pytest.approx(40 * 41 - 30 * 30 + 2 * 56 + 10 * 10 * 0.8, rel=0.01)


def test_each_marina_has_its_own_entrance_and_berths(imported):
    sketch = sketches.pair()
    result = imported(sketch)
    assert sorted(result.marinas) == [("East", 18), ("West", 18)]
    for start in result.harbor.starts:
        own = [berth for berth in result.harbor.berths if berth.name in start.berths]
        assert len(own) == 18
        assert max(np.hypot(*np.subtract(berth.centre_m, start.centre_m)) for berth in own) < 120


def test_slanting_fingers_hold_two_boats_each(imported):
    sketch = coast()
    sketch.way([(0, 0), (0, 81)], PIER)
    for north in range(15, 82, 11):
        sketch.way([(0, north), (9, north + 6)], PIER)
    harbor = imported(sketch).harbor
    assert sum(berth.heading_deg == pytest.approx(236.3, abs=0.5) for berth in slips(harbor)) >= 13


def test_fingers_may_stand_straight_off_the_shore(imported):
    sketch = coast()
    for east in range(0, 50, 5):
        sketch.way([(east, -1), (east, 10)], PIER)
    berths = imported(sketch).harbor.berths
    assert [berth.kind for berth in berths] == ["finger"] * 11
    assert [berth.width_m for berth in berths[1:-1]] == pytest.approx([5 - 0.8] * 9, abs=0.02)


def test_a_row_of_piles_makes_box_berths(imported):
    sketch = sketches.walled()
    sketch.way([(-30, 92), (30, 92)], PIER)
    for east in np.arange(-28, 30, 4.2):
        sketch.node((east, 81), {"seamark:type": "pile"})
    result = imported(sketch)
    assert (result.sorts["box"], len(result.harbor.pilings)) == (13, 14)


def test_the_seaward_side_of_a_pier_and_a_ferry_landing_stay_empty(imported):
    sketch = coast()
    sketch.way([(0, -2), (0, 40)], PIER)
    sketch.way([(-40, 40), (40, 40)], PIER)
    sketch.way([(80, -2), (80, 40)], PIER, ferry="yes")
    sketch.way(ring(-60, 0, 100, 60), MARINA)
    east, north = sketch.centres(imported(sketch).harbor).T
    assert len(east) > 20
    assert east.max() < 40
    assert north.max() < 40


def test_berths_behind_a_wall_are_left_out_with_a_warning(imported):
    sketch = coast()
    sketch.dock(0, fingers=8)
    sketch.dock(80, fingers=3)
    sketch.way([(45, -2), (45, 70), (115, 70), (115, -2)], BREAKWATER)
    sketch.way(ring(-30, 0, 120, 100), MARINA)
    result = imported(sketch)
    assert sketch.centres(result.harbor)[:, 0].max() < 45
    assert "cannot reach" in result.warnings[0]


def test_a_given_width_is_used(imported):
    sketch = coast()
    sketch.dock(0, width="4 m")
    assert slips(imported(sketch, Size(5, 2)).harbor)[3].length_m == pytest.approx(8, abs=0.05)


def test_a_coastline_that_stops_short_is_carried_on(imported):
    sketch = Sketch()
    sketch.way([(50, 0), (10, 0)], COAST)
    sketch.way([(5, 0), (-30, 0)], COAST)
    sketch.dock(0)
    result = imported(sketch)
    assert sketch.is_solid(result.harbor, (-50, -5), (7, -5), (-50, 5)) == [True, True, False]
    assert any("stops short" in warning for warning in result.warnings)


def test_a_basin_that_is_only_an_outline_becomes_water(imported):
    sketch = Sketch()
    sketch.way(ring(-900, 100, 900, 160), WATER)
    sketch.way(ring(-40, 0, 40, 100), MARINA)
    sketch.dock(0)
    result = imported(sketch)
    assert result.sorts["finger"] == 18
    assert sketch.is_solid(result.harbor, (-45, 50), (-35, 50)) == [True, False]
    assert "outline" in result.warnings[0]


@pytest.mark.parametrize("quay_is_mapped", [False, True])
def test_among_fingers_boats_lie_end_on_to_quays_and_alongside_bare_piers(imported, quay_is_mapped):
    sketch = coast()
    sketch.way([(-45, -2), (-45, 130), (110, 130)], BREAKWATER)
    sketch.way([(150, -2), (150, 130)], BREAKWATER)
    sketch.dock(0, fingers=9)
    sketch.way([(40, 0), (40, 50)], PIER)
    sketch.way(ring(-45, -20, 150, 130), MARINA)
    if quay_is_mapped:
        sketch.way([(45, 0), (145, 0)], {"man_made": "quay"})
    harbor = imported(sketch).harbor
    end_on, alongside = (
        sketch.centres(harbor, [berth for berth in harbor.berths if berth.kind == kind])
        for kind in ("mediterranean", "alongside")
    )
    assert len(slips(harbor)) == 34
    assert (end_on[:, 0] > 45).sum() >= 15
    assert end_on[:, 1] == pytest.approx((RUNABOUT.length_m + 1.4) / 2, abs=0.3)
    assert (np.abs(alongside[:, 0] - 40) < 4).sum() >= 4


def long_basin(length_m, width_m, mouth_m, walls="coast", marina="basin", **where):
    """The dock is at its head, and its mouth lies 10 m beyond north = `length_m`."""
    sketch, side, jaw = Sketch(**where), width_m / 2, mouth_m / 2
    half = list(dict.fromkeys([(jaw, length_m + 10), (jaw, length_m), (side, length_m), (side, 0)]))
    shore = half + [(-east, north) for east, north in half[::-1]]
    if walls == "coast":
        sketch.way([(2000, length_m + 10), *shore, (-2000, length_m + 10)], COAST)
    elif walls == "canal":
        sketch.way(ring(-6000, length_m + 9, 6000, length_m + 70), WATER, water="canal")
        sketch.way([*shore, shore[0]], WATER)
    else:
        sketch.way([(2000, 0), (-2000, 0)], COAST)
        sketch.way(shore[:4], BREAKWATER)
        sketch.way(shore[4:], BREAKWATER)
    sketch.dock(0)
    if marina == "node":
        sketch.node((0, -10), MARINA)
    else:
        sketch.way(ring(-side, 0, side, length_m) if marina == "basin" else ring(-30, 0, 30, 70), MARINA)
    return sketch


@pytest.mark.parametrize(
    ("length_m", "width_m", "mouth_m", "how"),
    [
        (600, 70, 24, {}),
        (2000, 70, 16, {"turn_deg": 40, "walls": "breakwaters"}),
        (700, 70, 70, {}),
        (900, 900, 250, {"walls": "breakwaters"}),
        (800, 150, 30, {"marina": "dock", "turn_deg": 200}),
        (700, 400, 40, {"marina": "node", "walls": "breakwaters"}),
        (600, 70, 24, {"marina": "node", "walls": "canal"}),
    ],
)
def test_the_start_lies_just_outside_the_mouth_of_a_basin_of_any_size(imported, length_m, width_m, mouth_m, how):
    sketch = long_basin(length_m, width_m, mouth_m, **how)
    result = imported(sketch)
    ((east, north),) = sketch.centres(result.harbor, result.harbor.starts)
    assert 10 < north - length_m < 80
    assert abs(east) < mouth_m / 2 + 10
    assert (result.sorts["finger"], result.warnings) == (18, [])


def test_an_outline_round_a_whole_bay_keeps_the_start_by_the_piers_and_says_so(imported):
    sketch = coast()
    sketch.dock(0)
    sketch.way(ring(-800, 0, 800, 1200), MARINA)
    result = imported(sketch)
    assert np.hypot(*sketch.centres(result.harbor, result.harbor.starts)[0]) < 200
    assert "start lies inside" in result.warnings[0]


def test_every_pier_in_a_box_takes_boats_though_a_marina_is_there_too(tmp_path):
    sketch = coast()
    sketch.dock(0)
    sketch.way(ring(-30, 0, 30, 70), MARINA)
    sketch.way([(200, 0), (200, 60)], PIER)
    harbor = import_harbor(sketch.write(tmp_path), RUNABOUT, Box.parse("53.99,9.99,54.01,10.01")).harbor
    assert (sketch.centres(harbor)[:, 0] > 190).sum() > 10
    assert len(slips(harbor)) == 18
