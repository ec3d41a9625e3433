import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.naval.trim import best_trim

both_rigs = pytest.mark.parametrize("boat", ["longship", "sloop"])
CIRCLE = np.linspace(-np.pi, np.pi, 1441)


def set_sail(sim, angle=0.0, hoist=1.0):
    column = sim.control_names.index("sail_hoist")
    sim.states["actuators"][:, column], sim.states["actuators"][:, column + 1] = hoist, angle


def orders(sim, **named):
    return np.column_stack([np.broadcast_to(named.get(name, 0.0), sim.num_boats) for name in sim.control_names])


def in_wind(boat, from_rad, angle=0.0, hoist=1.0, dof=3, wind_m_s=8.0):
    """Boats at rest, with the wind from these angles to starboard."""
    sim = hg.Simulation(boat, len(from_rad), dof=dof, wind_speed_m_s=wind_m_s)
    pose = sim.pose
    pose[:, 5] = -np.asarray(from_rad)
    sim.set_state(pose=pose)
    set_sail(sim, angle, hoist)
    return sim


def lift_and_drag(force, from_rad):
    downstream_x, downstream_y = -np.cos(from_rad), -np.sin(from_rad)
    return force[:, 0] * downstream_y - force[:, 1] * downstream_x, force[:, 0] * downstream_x + force[
        :, 1
    ] * downstream_y


def assert_continuous(values):
    assert np.abs(np.diff(values)).max() < 0.08 * np.abs(values).max()


@both_rigs
@pytest.mark.parametrize("angle", [-1.0, -0.3, 0.0, 0.6, 1.0])
@pytest.mark.parametrize("hoist", [-0.8, 1.0])
def test_round_the_circle_drag_never_pushes_and_both_forces_are_continuous(boat, angle, hoist):
    lift, drag = lift_and_drag(in_wind(boat, CIRCLE, angle, hoist).forces()["sail"], CIRCLE)
    assert drag.min() > 0
    assert lift.min() < 0 < lift.max()
    assert_continuous(lift)
    assert_continuous(drag)


@pytest.mark.parametrize(
    ("boat", "source", "helm"),
    [("longship", "keel", 0), ("sloop", "keel", 0), ("sloop", "rudder", 0), ("longship", "rudder", 0.8)],
)
def test_round_the_circle_keel_and_rudder_never_push(boat, source, helm):
    sim = hg.Simulation(boat, len(CIRCLE), dof=3)
    sim.set_state(velocity=np.column_stack([np.cos(CIRCLE), np.sin(CIRCLE), np.zeros((len(CIRCLE), 4))]))
    sim.states["actuators"][:, sim.control_names.index("steering")] = helm
    lift, drag = lift_and_drag(sim.forces()[source], CIRCLE)
    assert drag.min() > 0
    assert_continuous(lift)
    assert_continuous(drag)


@both_rigs
def test_in_still_air_the_sail_takes_energy_from_any_motion(boat):
    sim, random = hg.Simulation(boat, 500), np.random.default_rng(0)
    pose = sim.pose
    pose[:, 3:] = random.uniform(-1, 1, (500, 3))
    sim.set_state(pose, random.normal(size=(500, 6)) * [4, 2, 1, 0.5, 0.2, 0.2])
    set_sail(sim, random.uniform(-1, 1, 500), random.uniform(-0.9, 1, 500))
    assert np.sum(sim.forces()["sail"] * sim.velocity, axis=1).max() < 0


@both_rigs
def test_one_tack_mirrors_the_other(boat):
    mirrored = in_wind(boat, -CIRCLE, -0.4).forces()["sail"] * [1, -1, 1, -1, 1, -1]
    np.testing.assert_allclose(in_wind(boat, CIRCLE, 0.4).forces()["sail"], mirrored, atol=1e-3)


@both_rigs
def test_the_sail_feels_the_wind_less_the_boats_own_velocity(boat):
    moving = in_wind(boat, [-np.pi / 2], 0.5, wind_m_s=4.0)
    moving.set_state(velocity=[3, 0, 0, 0, 0, 0])
    at_rest = in_wind(boat, [-np.arctan2(4, 3)], 0.5, wind_m_s=5.0)
    np.testing.assert_allclose(moving.forces()["sail"], at_rest.forces()["sail"], rtol=1e-6)


@pytest.mark.parametrize(("boat", "edge_on_deg"), [("longship", 90 - 0.5 * 65), ("sloop", 0.5 * 85)])
def test_it_is_taken_aback_then_luffs_then_draws_then_stalls(boat, edge_on_deg):
    from_rad = -np.radians(edge_on_deg + np.array([-30, 0, 1, 25, 85]))
    sim = in_wind(boat, from_rad, 0.5)
    force = sim.forces()["sail"]
    lift, drag = np.abs(lift_and_drag(force, from_rad))
    sim.step(orders(sim, sail_hoist=1, sail_angle=0.5), 0.01)
    assert sim.states["sail_fill"] == pytest.approx([-1, 0, 0, 1, 1], abs=0.01)
    assert force[0, 0] < 0 < force[3, 0]
    assert lift[1:3].max() < 0.01 * lift[3]
    assert lift[4] < 0.2 * lift[3]
    assert drag[4] > 1.5 * drag[3]


@both_rigs
def test_a_lowered_sail_gives_no_force_and_a_reefed_one_heels_less_for_its_area(boat):
    lowered, half, full = in_wind(boat, np.full(3, -np.pi / 2), 0.0, np.array([-1, 0, 1])).forces()["sail"]
    assert not lowered.any()
    assert 0 < half[1] < full[1]
    assert 0 < half[3] / half[1] < 0.8 * full[3] / full[1]


@both_rigs
def test_hoist_and_angle_move_at_their_rates(boat):
    sim = hg.Simulation(boat)
    sail, column = sim.boat.spec.sail, sim.control_names.index("sail_hoist")
    sim.step(orders(sim, sail_hoist=1, sail_angle=-1), 2.0)
    expected = [-1 + 2 * 2.0 / sail.hoist_time_s, -2.0 * sail.rate_deg_s / sail.max_angle_deg]
    assert sim.actuators[0, column : column + 2] == pytest.approx(expected)


@both_rigs
def test_on_a_reach_the_boat_heels_and_slips_away_from_the_wind(boat):
    sim = in_wind(boat, [-1.3, 1.3], dof=6)
    sim.set_state(velocity=[2, 0, 0, 0, 0, 0])
    sim.step(orders(sim, sail_hoist=1, sail_angle=best_trim(sim.boat, [-1.0, 1.0])), 8.0)
    assert (sim.velocity[:, 0] > 2).all()
    assert (sim.pose[:, 3] * [1, -1] > 0.03).all()
    assert (sim.velocity[:, 1] * [1, -1] > 0.05).all()


@both_rigs
def test_no_setting_holds_headway_straight_upwind(boat):
    angle, hoist = (grid.ravel() for grid in np.meshgrid(np.linspace(-1, 1, 41), [-0.5, 0.2, 1.0]))
    sim = in_wind(boat, np.zeros(len(angle)), angle, hoist)
    sim.set_state(velocity=[1, 0, 0, 0, 0, 0])
    for _ in range(240):
        sim.step(orders(sim, sail_hoist=hoist, sail_angle=angle), 0.5)
        sim.set_state(sim.pose * [1, 1, 1, 1, 1, 0], sim.velocity * [1, 1, 1, 1, 1, 0])
    assert sim.velocity[:, 0].max() < 0


def test_a_sail_under_water_feels_no_wind():
    sim = in_wind("sloop", [np.pi / 2], dof=6)
    sim.set_state(pose=[0, 0, 0, np.pi, 0, np.pi / 2])
    assert not sim.forces()["sail"].any()


def test_too_much_sail_lays_the_longship_on_its_side_and_a_reef_saves_it():
    hoist = np.array([1.0, -0.7])
    sim = in_wind("longship", [-1.2, -1.2], 1.0, hoist, dof=6, wind_m_s=40.0)
    most_heel = np.zeros(2)
    for _ in range(30):
        sim.step(orders(sim, sail_hoist=hoist, sail_angle=1), 0.5)
        most_heel = np.maximum(most_heel, np.abs(sim.pose[:, 3]))
    assert most_heel[1] < 0.7
    assert most_heel[0] > 1.2
