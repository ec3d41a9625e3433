import warnings

import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.errors import InputError
from tests.physics.test_contact import WALL, bow_m, drift, launch, simulate

WAVES = {"wave_height_m": 0.6, "wave_period_s": 4, "wave_from_deg": 30}


def test_contact_says_what_was_touched_and_how_hard(tmp_path):
    moored = "[[moored_boat]]\ncentre_m = [-50, 0]\nheading_deg = 90\nlength_m = 10\nbeam_m = 4\n"
    sim = simulate(tmp_path, WALL + moored + "[[piling]]\ncentre_m = [-100, 0]\nradius_m = 1\n", 4)
    launch(sim, np.array([0, -52, -101, -150]) - bow_m(sim) - 0.01, speed=0.2)
    drift(sim, 0.5)
    contact = sim.contact()
    kinds = [contact[f"touched_{kind}"].tolist() for kind in ("pier", "boat", "piling")]
    assert kinds == np.eye(3, 4, dtype=bool).tolist()
    assert contact["closing_speed_m_s"] == pytest.approx([0.2, 0.2, 0.2, 0], abs=0.01)
    assert contact["boat_closing_speed_m_s"] == pytest.approx([0, 0.2, 0, 0], abs=0.01)
    sim.step(np.zeros((4, 2)), 5, continued=True)
    assert sim.contact()["closing_speed_m_s"].tolist() == contact["closing_speed_m_s"].tolist()
    drift(sim, 0.5)
    assert not sim.contact()["touching"].any()


def test_the_spreads_are_those_that_act():
    sim = hg.Simulation("runabout", 50, seed=0, mass_spread=0.2, windage_spread=0.1, wind_speed_m_s=5, dof=3)
    spreads, forces = sim.spreads(), sim.forces()
    assert forces["gravity"][:, 2] == pytest.approx(9.81 * sim.boat.mass_kg * spreads["mass"])
    assert np.ptp(forces["wind"][:, 0] / spreads["windage"]) < 1e-9 < 0.1 < np.ptp(spreads["windage"])
    assert (spreads["drag"] == 1).all()


@pytest.mark.parametrize("dof", [3, 6])
def test_a_spread_may_be_a_range(dof):
    def drawn(**spreads):
        return hg.Simulation("runabout", 200, seed=0, dof=dof, **spreads).spreads()

    shifted = drawn(mass_spread=[0.2, 0.4], thrust_spread=(-0.3, -0.3))
    assert (shifted["mass"].min(), shifted["mass"].max()) == pytest.approx((1.2, 1.4), abs=0.01)
    assert (shifted["thrust"] == 0.7).all()
    np.testing.assert_equal(drawn(drag_spread=[-0.2, 0.2]), drawn(drag_spread=0.2))


@pytest.mark.parametrize(
    ("spread", "message"),
    [
        ([0.4, 0.2], r"mass_spread: a range is \[low, high\]"),
        ([0.2, 1.4], r"mass_spread\[1\]: .* 0.5"),
        *((spread, "mass_spread: give a number from 0 to 0.5, or") for spread in (-0.1, 0.6, [0.1], "heavy", np.nan)),
    ],
)
def test_a_spread_that_cannot_be_drawn_is_refused(spread, message):
    with pytest.raises(ValueError, match=message):
        hg.Simulation("runabout", mass_spread=spread)


def test_the_ride_is_the_rms_of_the_motion():
    sim, rolls = hg.Simulation("runabout", seed=0, **WAVES), []
    for _ in range(600):
        drift(sim, 0.05)
        rolls.append(sim.pose[0, 3])
    assert sim.ride()["rms_roll_rad"][0] == pytest.approx(np.sqrt(np.mean(np.square(rolls))), rel=0.02)
    assert sim.ride()["rms_acceleration_m_s2"][0] > 0.1


def test_a_cleared_berth_is_empty():
    sim = hg.Simulation("runabout", 40, seed=0, harbor="marina", dof=3)
    neighbour = [boat.berth for boat in sim.harbor.moored].index(5)
    sim.clear_berth(5, mask=np.arange(40) < 20)
    there = [sim.neighbours(boat)[neighbour] for boat in range(40)]
    assert not any(there[:20])
    assert any(there[20:])


def test_selected_boats_go_on_as_the_originals_do():
    sim = hg.Simulation("runabout", 3, seed=0, **WAVES)
    chosen = sim.select([2, 2, 0])
    sim.step(np.full((3, 2), 0.5), 3), chosen.step(np.full((3, 2), 0.5), 3)
    np.testing.assert_array_equal(chosen.pose, sim.pose[[2, 2, 0]])


@pytest.mark.parametrize(
    ("options", "difference"), [({"harbor": "town_quay"}, "harbour"), ({"separate_throttles": False}, "controls")]
)
def test_a_snapshot_of_something_else_is_refused(options, difference):
    usual = {"harbor": "marina", "separate_throttles": True, "dof": 3}
    with pytest.raises(InputError, match=difference):
        hg.Simulation("cruiser", **usual).restore(hg.Simulation("cruiser", **usual | options).snapshot())


def test_so_is_one_of_another_boat_of_the_same_name(tmp_path):
    sims = []
    for mass_kg in (1500, 1600):
        hull = f'kind = "displacement"\nlength_m = 6\nbeam_m = 2\ndraft_m = 0.3\nmass_kg = {mass_kg}'
        (tmp_path / "boat.toml").write_text(f'format = 1\nname = "mine"\n[hull]\n{hull}')
        sims.append(hg.Simulation(tmp_path / "boat.toml", dof=3))
    with pytest.raises(InputError, match="in its boat"):
        sims[0].restore(sims[1].snapshot())


@pytest.mark.parametrize(
    "call",
    [
        lambda sim: sim.ranges(4, float("nan")),
        lambda sim: sim.ranges(4, -1),
        lambda sim: sim.ranges(0, 5),
        lambda sim: sim.ranges(10**9, 5),
        lambda sim: sim.surface_of(3, 0, 0),
        lambda sim: sim.step(np.zeros((2, 3)), 1.0),
        lambda sim: sim.select([-1]),
        lambda sim: sim.clear_berth(10**6),
    ],
)
def test_a_bad_argument_reaches_no_kernel(call):
    with pytest.raises(InputError):
        call(hg.Simulation("runabout", 3, harbor="marina", dof=3))


def test_one_coordinate_for_each_boat_goes_with_that_boats_row_of_points():
    sim, north, east = hg.Simulation("runabout", 3, seed=0, **WAVES), np.arange(9.0).reshape(3, 3), np.array([5, 9, 20])
    expected = [sim.surface_of(boat, north[boat], east[boat]) for boat in range(3)]
    np.testing.assert_array_equal(sim.surface_height(north, east), expected)


def test_weather_given_at_a_reset_lasts_one_episode():
    sim = hg.Simulation("runabout", 2, seed=0)
    sim.reset(mask=[False, True], wind_speed_m_s=7, **WAVES)
    assert sim.conditions()["wind_speed_m_s"].tolist() == [0, 7]
    assert (sim.surface_height(1, 1) != 0).tolist() == [False, True]
    sim.reset()
    assert not sim.surface_height(1, 1).any()
    assert not sim.wind_m_s.any()


def test_a_weather_key_without_its_partner_is_refused():
    with pytest.raises(InputError, match="current_to_deg would have no effect: current_speed_m_s is 0"):
        hg.Simulation("runabout", dof=3, current_to_deg=90)
    with warnings.catch_warnings(action="error"):
        hg.Simulation("runabout", wind_from_deg=90, wave_from_deg="matching", wave_height_m=0.2, wave_period_s=4)
