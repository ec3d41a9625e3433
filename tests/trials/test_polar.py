from functools import cache

import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.trials.polar import polar
from tests.commands import refusal, run

ORC_ANGLES_DEG = (52, 60, 75, 90)
# Speeds in m/s at those angles, from the certificates that the Offshore Racing Congress issued to each boat.
FIRST_31_7 = {
    4.116: (2.958, 3.076, 3.154, 3.148),
    6.173: (3.436, 3.519, 3.596, 3.653),
    8.231: (3.565, 3.668, 3.812, 3.874),
}
HALLBERG_RASSY_342 = {4.116: (2.778, 2.922, 3.046, 3.03), 8.231: (3.452, 3.539, 3.642, 3.709)}
ANOTHER_YACHT = """
format = 1
name = "Hallberg-Rassy 342"
keel = [{span_m = 1.27}]
rudder = [{}]
sail = {area_m2 = 59.5}
hull = {kind = "displacement", length_m = 10.32, beam_m = 3.45, draft_m = 0.6, mass_kg = 6725}
"""


@cache
def speeds(boat, wind_m_s):
    table = polar(hg.load_boat(boat), wind_m_s, (0, *ORC_ANGLES_DEG, 180)).table
    return dict(zip(table["true_wind_angle_deg"], table["speed_m_s"], strict=True))


@pytest.mark.parametrize("wind_m_s", FIRST_31_7)
def test_the_sloop_is_within_15_percent_of_its_certificate(wind_m_s):
    ours = [speeds("sloop", wind_m_s)[angle] for angle in ORC_ANGLES_DEG]
    assert ours == pytest.approx(FIRST_31_7[wind_m_s], rel=0.15)


@pytest.mark.parametrize("wind_m_s", HALLBERG_RASSY_342)
def test_so_is_another_yacht_from_its_brochure(tmp_path, wind_m_s):
    (tmp_path / "yacht.toml").write_text(ANOTHER_YACHT)
    ours = [speeds(tmp_path / "yacht.toml", wind_m_s)[angle] for angle in ORC_ANGLES_DEG]
    assert ours == pytest.approx(HALLBERG_RASSY_342[wind_m_s], rel=0.15)


@pytest.mark.parametrize(("boat", "wind_m_s"), [("longship", 6.0), ("sloop", 4.116), ("sloop", 6.173)])
def test_a_reach_beats_a_run_which_is_slower_than_the_wind_and_nothing_sails_straight_upwind(boat, wind_m_s):
    found = speeds(boat, wind_m_s)
    assert 0 not in found
    assert found[180] < wind_m_s
    assert found[90] > 1.15 * found[180]


def test_doubling_the_wind_adds_little_near_hull_speed():
    assert speeds("sloop", 8.231)[90] < 1.35 * speeds("sloop", 4.116)[90]


def test_the_longship_beats_to_windward_like_the_sea_stallion(tmp_path):
    # It made good 0.93 m/s at about 60 degrees (Viking Ship Museum).
    found = run("trial", "polar", "--boat", "longship", "--json", "--plot", tmp_path / "polar.png").json
    assert 50 <= found["beat_true_wind_angle_deg"] <= 70
    assert 0.6 <= found["beat_vmg_upwind_m_s"] <= 1.4
    assert 3 < found["beat_leeway_deg"] < 15
    assert np.max(found["table"]["vmg_upwind_m_s"]) <= found["beat_vmg_upwind_m_s"] + 1e-3
    assert (tmp_path / "polar.png").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("words", "cause"), [(("--boat", "runabout"), "[sail]"), (("--wind", "0"), "--wind"), (("--wind", "nan"), "--wind")]
)
def test_a_polar_that_cannot_be_sailed_is_refused(words, cause):
    assert cause in refusal("trial", "polar", *words)
