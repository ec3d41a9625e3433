"""No drive pulls harder than momentum theory allows for its power."""

import math

import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.specs.files import bundled_names
from harbor_gym.trials.driving import drive
from scripts.validation.hulls import make_boat

HULL = {"kind": "displacement", "length_m": 8, "beam_m": 2.8, "draft_m": 0.6, "mass_kg": 4000}
SCREW = {"power_w": 20e3, "diameter_m": 0.4, "max_shaft_rpm": 1500, "thrust_deduction": 0, "wake_fraction": 0}
SCREWS = {
    "a thrust beyond the series": SCREW | {"thrust_coefficients": [1.5, -0.5, -0.5]},
    "the same astern": SCREW | {"astern_thrust_coefficient": 1.5},
    "a thrust that never falls": SCREW | {"thrust_coefficients": [0.5, 0, 0]},
    "no power given": SCREW | {"power_w": None, "thrust_coefficients": [2, -1, 0]},
    "a speed that it cannot idle at": SCREW | {"max_shaft_rpm": 6000, "idle_share": 0.5},
}
BOATS = {name: hg.load_boat(name) for name in bundled_names("boats")}
BOATS = {name: boat for name, boat in BOATS.items() if boat.engines}
BOATS |= {name: make_boat(HULL, propeller=[screw]) for name, screw in SCREWS.items()}


def ideal_pull_n(boat):
    """An open disc of area A gives (2 rho A P²)^(1/3), and a nozzle, whose jet does not narrow, (4 rho A P²)^(1/3)."""
    screws = [(2, screw.diameter_m, screw.power_w * screw.drivetrain_efficiency) for screw in boat.spec.propeller]
    jets = [(4, jet.nozzle_diameter_m, jet.power_w * jet.pump_efficiency) for jet in boat.spec.waterjet]
    return sum((k * 1025 * math.pi / 4 * size_m**2 * power_w**2) ** (1 / 3) for k, size_m, power_w in screws + jets)


def held_thrust_n(boat, throttles, speeds_m_s=0.0):
    sim = hg.Simulation(boat, len(throttles), dof=3, idle=True)
    velocity = np.outer(np.broadcast_to(speeds_m_s, len(throttles)), np.eye(6)[0])
    for _ in range(300):
        sim.step(drive(sim, throttles), min(sim.physics_step_s, 0.05))
        sim.set_state(velocity=velocity)
    forces = sim.forces()
    return (forces["propeller"] + forces["waterjet"])[:, 0]


@pytest.mark.parametrize("name", BOATS)
def test_the_bollard_pull_is_what_the_boat_pulls_and_no_more_than_the_ideal(name):
    boat = BOATS[name]
    ahead_n, astern_n = held_thrust_n(boat, [1, -1])
    assert boat.bollard_pull_n == pytest.approx(ahead_n, rel=0.06)  # a raked shaft loses a little
    assert astern_n < 0
    assert max(boat.bollard_pull_n, ahead_n, -astern_n) <= 1.001 * ideal_pull_n(boat)


@pytest.mark.parametrize("name", ["a thrust beyond the series", "a thrust that never falls"])
def test_under_way_a_measured_thrust_takes_no_more_than_the_power(name):
    speeds = np.array([1.0, 3, 6, 9])
    thrust_n = held_thrust_n(BOATS[name], np.ones(4), speeds)
    through_disc = 0.5 * (speeds + np.sqrt(speeds**2 + 2 * thrust_n / (1025 * math.pi * 0.2**2)))
    assert thrust_n.min() > 200
    assert (thrust_n * through_disc).max() <= 1.001 * 0.95 * 20e3


def test_harbour_power_is_a_thrust_and_not_a_share_of_the_bollard_pull():
    boat = BOATS["runabout"]
    assert boat.harbour_throttle == pytest.approx(0.29706, abs=1e-5)
    assert held_thrust_n(boat, [boat.harbour_throttle]) == pytest.approx(14 * 2359 ** (2 / 3), rel=0.04)
