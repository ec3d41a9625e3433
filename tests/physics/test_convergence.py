"""What a boat does must not depend on the substep."""

import math

import numpy as np
import pytest
from scipy.integrate import solve_ivp

import harbor_gym as hg
from harbor_gym.physics import buoyancy
from harbor_gym.physics.added_mass import HEAVE_ADDED_SHARE
from scripts.validation.hulls import make_boat


def test_a_wedge_that_is_dropped_slows_as_von_karman_says():
    """It shares its momentum with the water that it carries, until its chines are under."""
    length_m, mass_kg, deadrise, entry_m_s = 6.0, 1500.0, math.radians(30), 12.0
    offsets = {
        "stations_from_stern_m": [0, 6],
        "heights_above_keel_m": [0, 1.2],
        "half_breadths_m": [[0, 1.2 / math.tan(deadrise)]] * 2,
    }
    hull = {
        "kind": "displacement",
        "length_m": 6,
        "beam_m": 4.2,
        "draft_m": 0.4,
        "mass_kg": mass_kg,
        "cg_from_stern_m": 3,
    }
    sim = hg.Simulation(make_boat(hull | {"cg_above_keel_m": 0.4, "offsets": offsets}), air_density_kg_m3=0)
    sim.set_state([0, 0, -0.6, 0, 0, 0], [0, 0, entry_m_s, 0, 0, 0])

    def falling(_, state):
        depth, speed = max(state[0], 0), state[1]
        half_beam = depth / math.tan(deadrise)
        carried, section = HEAVE_ADDED_SHARE * 0.5 * math.pi * half_beam**2, half_beam * depth
        slam = HEAVE_ADDED_SHARE * math.pi * half_beam / math.tan(deadrise) * speed**2
        damper = 2 * buoyancy.HEAVE_DAMPING_RATIO * math.sqrt(9.81 * 2 * half_beam * (section + carried))
        upwards = 9.81 * section + slam + (damper + buoyancy.VERTICAL_DRAG * half_beam * speed) * speed
        return speed, (9.81 * mass_kg - 1025 * length_m * upwards) / (mass_kg + 1025 * length_m * carried)

    depth_m, speed_m_s = solve_ivp(falling, (0, 0.2), (-0.2, entry_m_s), rtol=1e-8, max_step=1e-3).y[:, -1]
    sim.step(np.zeros((1, 0)), 0.2)
    assert sim.pose[0, 2] + 0.4 == pytest.approx(depth_m, rel=0.015)
    assert sim.velocity[0, 2] == pytest.approx(speed_m_s, abs=0.004 * entry_m_s)


def landings(step_s):
    """The hardest that each boat lands, in g, in 3 s of a steep head sea; and its speed then."""
    sea = {"wave_height_m": 1.0, "wave_period_s": 4.0, "wave_from_deg": 0}
    sim = hg.Simulation("runabout", 300, seed=0, physics_step_s=step_s, **sea)
    sim.set_state(velocity=[11, 0, 0, 0, 0, 0])
    peaks = []
    for _ in range(15):
        sim.step(np.tile([0.7, 0], (300, 1)), 0.2)
        peaks.append(sim.states["peak_acceleration_m_s2"] / 9.81)
    return np.max(peaks[4:], axis=0), sim.velocity[:, 0]


def test_landings_in_a_head_sea_are_as_hard_at_a_quarter_of_the_substep():
    (usual_g, usual_m_s), (fine_g, fine_m_s) = landings(None), landings(hg.Simulation("runabout").physics_step_s / 4)
    hard = fine_g > 1.5
    assert hard.sum() > 50
    assert usual_g[hard].mean() == pytest.approx(fine_g[hard].mean(), rel=0.015)
    assert usual_m_s.mean() == pytest.approx(fine_m_s.mean(), rel=0.004)
