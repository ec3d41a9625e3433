import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.errors import InputError

DINGHY = """
format = 1
name = "dinghy"
[hull]
kind = "displacement"
length_m = 4.2
beam_m = 1.5
draft_m = 0.2
mass_kg = 260
[[keel]]
[[rudder]]
"""


def load(tmp_path, tables):
    path = tmp_path / "dinghy.toml"
    path.write_text(DINGHY + tables)
    return hg.load_boat(path)


@pytest.mark.parametrize("rig", ["fore_and_aft", "square"])
def test_an_area_and_a_count_are_enough_to_sail_and_to_row(tmp_path, rig):
    boat = load(tmp_path, f'[sail]\narea_m2 = 7\nrig = "{rig}"\n[oars]\ncount = 2')
    assert None not in {*boat.spec.sail.model_dump().values(), *boat.spec.oars.model_dump().values()}
    sim = hg.Simulation(boat, 2, wind_speed_m_s=3, wind_from_deg=180)
    sim.step([[0, 1, rig != "square", 0, 0], [0, -1, 0, 1, 1]], 20)
    assert (sim.velocity[:, 0] > 0.6).all()


def test_given_figures_are_kept_and_the_sail_follows_its_mast(tmp_path):
    sail = load(tmp_path, "[sail]\narea_m2 = 7\nheight_m = 5\nmast_from_stern_m = 3").spec.sail
    assert (sail.height_m, sail.mast_from_stern_m) == (5, 3)
    assert 2.5 < sail.centre_from_stern_m < 3


@pytest.mark.parametrize(
    ("tables", "cause"),
    [
        ("[sail]\narea_m2 = 75", r"sail.area_m2 = 75 does not suit"),
        ("[sail]\narea_m2 = 7\nheight_m = 16", r"sail.height_m = 16 does not suit"),
        ("[sail]\narea_m2 = 7\nmast_from_stern_m = 9", r"sail.mast_from_stern_m"),
        ('[sail]\narea_m2 = 7\nrig = "lateen"', r"sail.rig.*square"),
        ("[sail]\narea = 7", r"area_m2"),
        ("[oars]\ncount = 3", r"oars.count: must be even"),
        ("[oars]\ncount = 60", r"oars.count = 60.*can carry"),
        ("[oars]\ncount = 2\nfrom_stern_m = [3, 1]", r"oars.from_stern_m must be"),
        ("[oars]\ncount = 2\nabove_water_m = 5", r"oars.above_water_m"),
    ],
)
def test_a_rig_that_cannot_be_is_refused_by_file_and_key(tmp_path, tables, cause):
    with pytest.raises(InputError, match=f"dinghy.toml: .*{cause}"):
        load(tmp_path, tables)


def test_the_most_sail_allowed_stays_finite_in_the_most_wind(tmp_path):
    boat = load(tmp_path, "[sail]\narea_m2 = 35\nheight_m = 17\n[oars]\ncount = 20")
    sim, random = hg.Simulation(boat, 16, seed=0, wind_speed_m_s=40, gust_intensity=0.3), np.random.default_rng(0)
    for _ in range(15):
        sim.step(random.choice([-1.0, 1.0], (16, 5)), 4)
    assert not sim.diverged.any()
