from pathlib import Path

import numpy as np
import pytest

from harbor_gym.errors import InputError
from harbor_gym.specs import geometry
from harbor_gym.specs.harbor import load_harbor
from harbor_gym.specs.harbor_file import MAX_OBSTACLES

STORED = Path(__file__).parents[1] / "data" / "format_1" / "harbor.toml"
HEAD = 'format = 1\nname = "test"\n'
PILING = "[[piling]]\ncentre_m = [0, 0]\n"
BERTH = '[[berth]]\nname = "a"\ncentre_m = [0, 0]\nheading_deg = 0\nlength_m = 9\nwidth_m = 4\n'
START = "[[start]]\ncentre_m = [0, 0]\nheading_deg = 0\nlength_m = 9\nwidth_m = 4\n"
ROW = '[[slip_row]]\nname = "r"\nmouth_m = [0, 0]\nheading_deg = 0\nlength_m = 9\n'


def load_text(tmp_path, text):
    path = tmp_path / "mine.toml"
    path.write_bytes(text.encode())
    return load_harbor(path)


def test_the_stored_harbour_of_format_1_keeps_its_meaning():
    harbor = load_harbor(STORED)
    assert harbor.name == "Sønderho"
    assert [berth.name for berth in harbor.berths] == ["fuel", "A-1", "A-2", "A-3", "A-4", "A-5"]
    assert harbor.berths[1].centre_m == pytest.approx((5, -9))
    assert (len(harbor.quays), len(harbor.piers), len(harbor.pilings), len(harbor.moored)) == (1, 7, 7, 7)
    assert harbor.bounds_m.tolist() == [[-40, -60], [20, 60]]


def test_a_file_loads_the_same_however_it_was_saved(tmp_path):
    text = STORED.read_text(encoding="utf-8").replace("length_m = 14", "length_m = 14.0")
    assert load_text(tmp_path, "\ufeff" + text.replace("\n", "\r\n")).spec == load_harbor(STORED).spec


def test_corners_may_run_either_way_and_repeat_the_first(tmp_path):
    corners = [[0, 0], [0, 4], [2, 4], [2, 2], [6, 2], [6, 0]]
    for given in (corners, corners[::-1], [*corners, corners[0]]):
        (pier,) = load_text(tmp_path, f"{HEAD}[[pier]]\ncorners_m = {given}").piers
        assert len(pier) == 6
        assert geometry.signed_area(pier) == 16


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEAD, "empty"),
        (HEAD + PILING + "radus_m = 1", r"piling\[0\].*radus_m.*did you mean 'radius_m'"),
        (HEAD + PILING + "radius_m = -1", r"piling\[0\].radius_m.*greater"),
        (HEAD + PILING + "radius_m = nan", r"radius_m.*finite"),
        (HEAD + "[[piling]]\ncentre_m = [6e6, 5e5]", r"centre_m\[0\].*10000"),
        (HEAD + "[[pier]]\ncorners_m = [[0, 0], [4, 4], [0, 4], [4, 0]]", r"pier\[0\].corners_m.*crosses itself"),
        (HEAD + "[[quay]]\ncorners_m = [[0, 0], [1, 1], [2, 2]]", r"quay\[0\].corners_m.*one line"),
        (HEAD + "[[pier]]\ncorners_m = [[0, 0], [1, 1]]", "at least 3"),
        (HEAD + BERTH.replace('"a"', r'"\u001b[2J"'), r"berth\[0\].name.*control character"),
        (HEAD + BERTH + BERTH, "'a' is used 2 times"),
        (HEAD + BERTH.replace('"a"', '"bow_in"'), "way of berthing"),
        (HEAD + BERTH + START + 'berths = ["b"]', r"start\[0\].berths: no berth is named 'b'"),
        (HEAD + BERTH + START + "distance_lengths = [3, 1]", r"distance_lengths.*\[low, high\]"),
        (HEAD + START + "[[quay]]\ncorners_m = [[-50, -50], [-50, 50], [50, 0]]", r"start\[0\] overlaps a quay"),
        (HEAD + BERTH + "[bounds]\nnorth_m = [5, 9]\neast_m = [0, 9]", "berth 'a' lies outside"),
        (HEAD + ROW + "row_length_m = 3\nwidth_m = 4", r"slip_row\[0\]: row_length_m has no room"),
        (HEAD + ROW + "row_length_m = 20000\nwidth_m = 1", r"slip_row\[0\].*limit of 10,000"),
        (HEAD + PILING * (MAX_OBSTACLES + 1), "limit of 10,000"),
        ('format = 2\nname = "later"\nlocks = 3', "format 2 is newer"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_mistake_is_named_with_its_file_and_key(tmp_path, text, cause):
    with pytest.raises(InputError, match=f"mine.toml: .*{cause}"):
        load_text(tmp_path, text)


@pytest.mark.parametrize(("length", "beam"), [(1, 0.5), (2, 1.08), (7.16, 2.59), (11, 3.9), (30, 3.8), (100, 16)])
def test_the_marina_keeps_its_proportions_for_any_boat(length, beam):
    marina = load_harbor("marina").fitted_to(length, beam)
    north = [berth for berth in marina.berths if berth.name.startswith("north")]
    south = [berth for berth in marina.berths if berth.name.startswith("south")]
    slip = north[len(north) // 2]
    assert beam < slip.width_m <= beam + 1.1
    assert (slip.centre_m[0] - south[0].centre_m[0] - slip.length_m) / slip.length_m == pytest.approx(1.75)
    assert {berth.occupancy for berth in north + south} == {0.7}

    index = marina.berths.index(slip)
    assert marina.obstruction(geometry.rectangle(slip.centre_m, 0, length, 0.999 * slip.width_m), index) is None
    for side in (-1, 1):
        edge = np.add(slip.centre_m, (0, side * slip.width_m / 2))
        assert marina.obstruction(geometry.rectangle(edge, 0, 0.01, 0.01), index) == "pier"
        mouth = edge - (slip.length_m / 2, 0)
        assert np.linalg.norm(marina.pilings[:, :2] - mouth, axis=1).min() < 0.05 * length


def test_a_harbour_that_does_not_opt_in_keeps_its_metres():
    quay = load_harbor("town_quay")
    assert quay.fitted_to(30, 4) is quay
