import gymnasium
import pytest

import harbor_gym as hg
from scripts import soak


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("Docking", {"throttle_limit": 1}),
        ("Docking", soak.STEEPEST_WAVE),
        ("Seakeeping", soak.WORST_SEA),
        ("Sailing", soak.WORST_SEA),
    ],
)
def test_violent_controls_in_the_worst_weather_break_nothing(name, options):
    env = gymnasium.make_vec(f"Harbor{name}-v0", 24, **soak.WORST | options)
    assert not +soak.soak_task(env, 100)
    if name == "Docking":
        assert not +soak.soak_ramming(env, 100)


def test_a_small_boat_tumbling_in_breakers_stays_out_of_the_piers():
    options = {"boat": "otter", "berth": "alongside", **soak.WORST, **soak.STEEPEST_WAVE}
    assert not +soak.soak_ramming(gymnasium.make_vec("HarborCrosswind-v0", 256, **options), 30)


def test_the_soak_would_notice_a_boat_inside_a_pier():
    sim = hg.Simulation("runabout", 2, harbor="marina")
    sim.set_state([[0] * 6, [20, 0, 0, 0, 0, 0]])
    assert soak.inside_a_pier(sim) == 1
