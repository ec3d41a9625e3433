import numpy as np
import pytest

from scripts.validation import sailing
from tests.commands import refusal, run


@pytest.mark.parametrize("compare", [sailing.yachts, sailing.points_of_sail, sailing.longship])
def test_the_comparisons_with_certificates_and_trials_hold(compare):
    checks = compare()
    assert checks
    assert [check for check in checks if not check.holds] == []


def test_doubling_the_wind_adds_little_near_hull_speed():
    assert sailing.speeds_of("First 31.7", 8.231)[90] < 1.35 * sailing.speeds_of("First 31.7", 4.116)[90]


def test_the_command_gives_a_table_the_best_beat_and_a_plot(tmp_path):
    found = run("trial", "polar", "--boat", "sloop", "--wind", 8, "--json", "--plot", tmp_path / "polar.png").json
    assert 30 <= found["beat_true_wind_angle_deg"] <= 45
    assert found["table"]["true_wind_angle_deg"][-1] == 180
    assert np.max(found["table"]["vmg_upwind_m_s"]) == pytest.approx(found["beat_vmg_upwind_m_s"], rel=0.02)
    assert (tmp_path / "polar.png").stat().st_size > 10_000


@pytest.mark.parametrize(
    ("words", "cause"), [(("--boat", "runabout"), "[sail]"), (("--wind", "0"), "--wind"), (("--wind", "nan"), "--wind")]
)
def test_a_polar_that_cannot_be_sailed_is_refused(words, cause):
    assert cause in refusal("trial", "polar", *words)
