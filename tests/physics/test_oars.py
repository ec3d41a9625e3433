import numpy as np
import pytest

import harbor_gym as hg


def rowing(port, starboard, dof=6):
    sim = hg.Simulation("longship", len(port), dof=dof)
    controls = np.column_stack([np.tile([0, -1, 0], (len(port), 1)), port, starboard]).astype(float)
    sim.states["actuators"][:, :5] = controls
    return sim, controls


@pytest.mark.parametrize("dof", [3, 6])
def test_half_the_oars_make_a_passage_speed_ahead_and_less_astern(dof):
    # The Sea Stallion made 1.29 m/s with every other oar manned (Viking Ship Museum).
    sim, controls = rowing([0.5, 1.0, -0.5, 0.0], [0.5, 1.0, -0.5, 0.0], dof)
    sim.step(controls, 400)
    half, full, astern, idle = sim.velocity[:, 0]
    assert 1.0 < half < 2.2
    assert half < full < 1.5 * half
    assert -half < astern < -0.5
    assert abs(idle) < 1e-6


@pytest.mark.parametrize("dof", [3, 6])
def test_opposite_sides_turn_the_ship_on_the_spot(dof):
    sim, controls = rowing([1.0, -1.0], [-1.0, 1.0], dof)
    sim.step(controls, 50)
    assert (sim.pose[:, 5] * [1, -1] > np.pi / 2).all()
    assert np.hypot(*sim.pose[:, :2].T).max() < 0.2 * sim.boat.length_m


def test_thrust_falls_with_speed_and_never_exceeds_the_crews_power():
    speeds = np.linspace(-2, 8, 51)
    sim, _ = rowing(np.ones(51), np.ones(51))
    sim.set_state(velocity=np.outer(speeds, [1, 0, 0, 0, 0, 0]))
    thrust, oars = sim.forces()["oars"][:, 0], sim.boat.spec.oars
    crew_w = oars.count * oars.power_per_rower_w * oars.efficiency
    assert (np.diff(thrust[speeds >= 0]) < 0).all()
    assert np.ptp(thrust[speeds <= 0]) < 1e-6
    assert 0.95 * crew_w < (thrust * speeds).max() < crew_w


def test_oars_bite_only_where_they_reach_the_water():
    sim, _ = rowing(np.ones(5), np.ones(5))
    pose = sim.pose
    pose[1, 3], pose[2, 2], pose[3, 2], pose[4, 3] = 0.2, -1.5, 1.0, np.pi
    sim.set_state(pose)
    level, heeled, lifted, swamped, capsized = sim.forces()["oars"]
    assert level[5] == pytest.approx(0, abs=1e-6)
    assert heeled[0] == pytest.approx(0.5 * level[0], rel=0.05)
    assert heeled[5] < 0, "heeled to starboard, only that side rows"
    assert lifted[0] == swamped[0] == capsized[0] == 0
