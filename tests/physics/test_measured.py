import itertools

import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.logs.hull_figures import hull_figures
from scripts.validation.hulls import make_boat

HULL = {"kind": "displacement", "length_m": 5, "beam_m": 2.5, "draft_m": 0.25, "mass_kg": 1600, "cg_from_stern_m": 2.5}


def drags(**keys):
    """Sideways at 1 m/s, and spinning at 1 rad/s."""
    sim = hg.Simulation(make_boat(HULL | keys), 2, dof=3)
    sim.set_state(velocity=[[0, 1, 0, 0, 0, 0], [0, 0, 0, 0, 0, 1]])
    return -sim.forces()["hull"][[0, 1], [1, 5]]


def test_a_measured_term_replaces_the_estimate_of_its_own_order_and_axis():
    side, spin = drags()
    assert min(side, spin) > 300
    assert drags(damping={"Y_v": -50, "Y_vv": -120, "N_r": -150, "N_rr": -900}) == pytest.approx([170, 1050])
    assert drags(damping={"Y_vv": -120}) == pytest.approx([120, spin])
    assert drags(damping={"N_rrr": -900}) == pytest.approx([side, 900])
    assert drags(damping={"Y_v": -50, "N_r": -150}) == pytest.approx([side + 50, spin + 150])


def test_a_cross_flow_drag_that_is_given_always_acts_and_may_be_nil():
    assert drags(cross_flow_drag=0, damping={"Y_v": -50, "N_r": -150}) == pytest.approx([50, 150])
    both = drags(cross_flow_drag=1, damping={"Y_vv": -120, "N_rr": -900})
    assert both == pytest.approx(drags(cross_flow_drag=1) + np.array([120, 900]))


def test_measured_resistance_is_all_the_drag_along_a_hull_at_any_drift_angle():
    sim = hg.Simulation(make_boat(HULL | {"damping": {"X_uu": -30}}), dof=3)
    sim.set_state(velocity=[2, 2, 0, 0, 0, 0])
    assert sim.forces()["hull"][0, 0] == pytest.approx(-120)


# The WAM-V as the VRX simulator damps it, and a planing hull whose centre of gravity lies well aft.
WAM_V = {"kind": "displacement", "hulls": 2, "length_m": 4.9, "beam_m": 2.49, "draft_m": 0.15, "mass_kg": 258}
WAM_V_DAMPING = {"Y_v": -100, "Y_vv": -100, "N_r": -800, "N_rr": -800}
LAUNCH = {"kind": "planing", "length_m": 6, "beam_m": 2.2, "draft_m": 0.35, "mass_kg": 1200, "cg_from_stern_m": 2.2}
LAUNCH_DAMPING = {"Y_v": -300, "Y_vv": -900, "N_r": -400, "N_rr": -4000}
ADDED = {"surge_kg": 10, "sway_kg": 150, "yaw_kg_m2": 300}


def turn_after_a_nudge(hull, dof=3):
    """Speeds and rates of turn, two minutes after a nudge, at two equal throttles."""
    sim = hg.Simulation(make_boat(hull, propeller=[{"power_w": 4000}] * 2), 2, dof=dof)
    sim.set_state(velocity=[0, 0.05, 0, 0, 0, 0.05])
    sim.step([[0.4], [1]], 120)
    return sim.velocity[:, 0], np.degrees(abs(sim.velocity[:, 5]))


@pytest.mark.parametrize(("hull", "damping"), [(WAM_V, WAM_V_DAMPING), (LAUNCH, LAUNCH_DAMPING)])
def test_a_boat_runs_straight_whichever_measured_terms_are_left_out(hull, damping):
    others = [key for key in damping if key != "Y_v"]
    for keys in itertools.chain.from_iterable(itertools.combinations(others, count) for count in range(4)):
        given = {"damping": {key: damping[key] for key in ("Y_v", *keys)}}
        speeds, turning = turn_after_a_nudge(hull | given)
        assert speeds.min() > 1
        assert turning.max() < 0.02, keys


@pytest.mark.parametrize(
    "keys",
    [
        {"damping": {"N_r": -800, "Y_vv": -100}},
        {"damping": {"Y_v": -100, "N_v": -60}},
        {"damping": {"Y_v": -100, "N_rr": -800}, "added_mass": ADDED},
        {"damping": WAM_V_DAMPING, "added_mass": ADDED, "factors": {"munk": 0}},
    ],
)
@pytest.mark.parametrize("dof", [3, 6])
def test_other_parts_of_a_measured_model_run_straight_too(keys, dof):
    speeds, turning = turn_after_a_nudge(WAM_V | keys, dof)
    assert speeds.min() > 1
    assert turning.max() < 0.02


def test_measured_damping_without_added_mass_gives_the_turn_of_its_own_equations():
    """With the centre of gravity amidships, N = -N_r r and m u r = Y_v v."""
    damping = {"X_u": -100, "Y_v": -100, "N_r": -800}
    boat = make_boat(WAM_V | {"cg_from_stern_m": 2.45, "cross_flow_drag": 0, "damping": damping})
    sim = hg.Simulation(boat, dof=3, air_density_kg_m3=0)
    sim.external_force = np.array([300, 0, 0, 0, 0, 40])
    sim.step(np.zeros((1, 0)), 100)
    r, slip = 40 / 800, 258 * (40 / 800) / 100
    u = 3 / (1 + slip**2)
    assert sim.velocity[0, [0, 1, 5]] == pytest.approx([u, -slip * u, r], rel=1e-3)


def test_a_fit_that_writes_the_added_mass_leaves_the_boat_on_its_course():
    hull = WAM_V | {"damping": dict(WAM_V_DAMPING)}
    for figure in hull_figures(hg.Simulation(make_boat(hull), dof=3)):
        figure.write({"hull": hull}, figure.estimate)
    assert hull["added_mass"]["sway_kg"] > 50
    assert turn_after_a_nudge(hull)[1].max() < 0.02
