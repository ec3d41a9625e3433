import pytest

from tests.commands import refusal, run


@pytest.mark.parametrize(
    ("words", "key", "low", "high"),
    [
        ("turning --boat kvlcc2 --speed 1.179 --rudder -35", "tactical_diameter_m", 20, 25),
        ("turning --boat otter", "advance_m", 1, 10),
        ("zigzag --boat longship --speed 1", "first_reversal_s", 5, 200),
        ("stop --boat trawler --speed 3", "stopping_distance_m", 5, 30),
        ("speed --boat cruiser", "top_speed_kn", 28, 40),
        ("drift --boat sloop", "drift_over_wind", 0.02, 0.2),
        ("waves --boat trawler --from 90", "peak_roll_per_slope", 1.5, 6),
        ("resistance --boat runabout --speed 13", "trim_deg", 2.5, 5),
    ],
)
def test_each_trial_gives_json_and_a_plot(tmp_path, words, key, low, high):
    assert low < run("trial", *words.split(), "--json", "--plot", tmp_path / "trial.png").json[key] < high
    assert (tmp_path / "trial.png").stat().st_size > 5000


def test_without_json_a_trial_prints_a_table():
    assert "overshoots_deg" in run("trial", "zigzag", "--boat", "trawler").out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("turning --boat trawler --speed 12", "cannot reach 12 m/s"),
        ("turning --rudder 80", "within 30 degrees"),
        ("resistance --speed nan", "speed must be"),
        ("resistance --speed 1e9", "at most"),
        ("speed --plot chart.txt", ".png"),
    ],
)
def test_mistakes_are_named(words, message):
    assert message in refusal("trial", *words.split())
