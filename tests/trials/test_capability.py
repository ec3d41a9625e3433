import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.trials.capability import capability
from tests.driven import boat, two_thrusters


def test_two_thrusters_hold_the_beam_wind_that_their_thrust_balances():
    driven = two_thrusters(windage={"side_area_m2": 25, "centre_from_stern_m": 0.45 * 12.85})  # midway between them
    thrust_n, side_drag = driven.spec.bow_thruster.thrust_n, 0.95
    expected = np.sqrt(2 * thrust_n / (0.5 * 1.225 * side_drag * 25))
    assert capability(driven).figures["beam_wind_m_s"] == pytest.approx(expected, rel=0.03)


def test_a_joystick_holds_the_ferry_in_a_little_less_wind_but_not_in_more():
    table = capability(hg.load_boat("ferry")).table
    sim = hg.Simulation("ferry", 8, dof=3, joystick=True)
    for row, (column, share) in enumerate((column, share) for share in (0.7, 1.1) for column in (0, 3, 6, 15)):
        wind = {"wind_speed_m_s": share * table["wind_m_s"][column], "wind_from_deg": table["wind_from_deg"][column]}
        sim.reset(mask=np.arange(8) == row, **wind)
    for _ in range(600):
        pose, velocity = sim.pose[:, [0, 1, 5]], sim.velocity[:, [0, 1, 5]]
        sim.step(-np.array([0.3, 0.3, 3]) * pose - np.array([1.5, 1.5, 5]) * velocity, 0.25)
    held = (np.hypot(*sim.pose[:, :2].T) < 5) & (abs(sim.pose[:, 5]) < 0.15)
    assert held.tolist() == [True] * 4 + [False] * 4


def test_one_drive_holds_only_end_on_and_none_is_refused():
    table = capability(hg.load_boat("runabout")).table
    assert table["wind_from_deg"][table["wind_m_s"] > 0].tolist() == [0, 180]
    with pytest.raises(ValueError, match="no propeller"):
        capability(boat("displacement", 5, 2.5, 0.25, 1600))
