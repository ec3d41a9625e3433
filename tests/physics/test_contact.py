import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.naval.outline import FENDER_LENGTHS
from harbor_gym.physics.contact import FRICTION
from harbor_gym.specs import geometry

WALL = "[[quay]]\ncorners_m = [[0, -200], [0, 200], [50, 200], [50, -200]]\n"


def simulate(tmp_path, harbor, num_boats=1, boat="runabout", **options):
    path = tmp_path / "harbor.toml"
    path.write_text(f'format = 1\nname = "test"\n{harbor}')
    return hg.Simulation(boat, num_boats=num_boats, seed=0, harbor=path, **{"dof": 3, **options})


def launch(sim, north, east=0.0, yaw=0.0, speed=0.0, course=0.0, turn=0.0):
    pose, velocity = sim.pose, np.zeros((sim.num_boats, 6))
    pose[:, 0], pose[:, 1], pose[:, 5] = north, east, yaw
    velocity[:, 0], velocity[:, 1], velocity[:, 5] = speed * np.cos(course - yaw), speed * np.sin(course - yaw), turn
    sim.set_state(pose=pose, velocity=velocity)


def drift(sim, seconds):
    sim.step(np.zeros((sim.num_boats, len(sim.control_names))), seconds)


def hulls(sim):
    return np.array([geometry.placed(sim.boat.outline_m, pose[:2], pose[5]) for pose in sim.pose])


def bow_m(sim):
    return sim.boat.outline_m[:, 0].max()


def brochure_boat(tmp_path, length):
    path = tmp_path / "boat.toml"
    beam, draft = length / 4, length / 16
    sizes = f"length_m = {length}\nbeam_m = {beam}\ndraft_m = {draft}\nmass_kg = {500 * length * beam * draft}"
    path.write_text(f'format = 1\nname = "any"\n[hull]\nkind = "displacement"\n{sizes}')
    return path


@pytest.mark.parametrize("dof", [3, 6])
def test_a_fender_gives_and_returns_part_of_the_speed(tmp_path, dof):
    sim = simulate(tmp_path, WALL, dof=dof)
    launch(sim, -bow_m(sim) - 0.05, speed=0.25)
    drift(sim, 2.0)
    assert sim.contact()["closing_speed_m_s"][0] == pytest.approx(0.25, rel=0.05)
    assert sim.contact()["north_m"][0] == pytest.approx(0, abs=0.05)
    assert not sim.contact()["touched_boat"][0]
    assert -0.2 < sim.velocity[0, 0] < -0.01
    drift(sim, 0.5)
    assert not sim.contact()["touching"][0]


def test_closing_speed_is_along_the_normal_at_the_touching_point(tmp_path):
    sim = simulate(tmp_path, WALL, num_boats=2)
    outline, yaw = sim.boat.outline_m, np.radians([80, 90])
    reach = [geometry.placed(outline, (0, 0), heading)[:, 0].max() for heading in yaw]
    launch(sim, -0.001 - np.array(reach), yaw=yaw, speed=np.array([1.0, 0.0]), course=yaw, turn=np.array([0.0, 0.1]))
    drift(sim, 0.01)
    assert sim.contact()["closing_speed_m_s"][0] == pytest.approx(np.cos(yaw[0]), rel=0.03)
    drift(sim, 0.5)
    lever_m = -sim.contact()["east_m"][1]
    assert lever_m > 0.5
    assert sim.contact()["closing_speed_m_s"][1] == pytest.approx(0.1 * lever_m, rel=0.2)


def test_a_boat_pressed_to_the_quay_rests_there_until_pulled_harder_than_friction(tmp_path):
    sim = simulate(tmp_path, WALL, num_boats=2)
    launch(sim, -sim.boat.beam_m / 2 - 0.01, yaw=np.pi / 2)
    press = np.zeros((2, 6))
    press[:, 1] = -500.0
    sim.external_force = press
    drift(sim, 30.0)
    press[:, 0] = 500.0 * FRICTION * np.array([0.5, 1.5])
    sim.external_force = press
    drift(sim, 10.0)
    assert sim.forces()["contact"][:, 1] == pytest.approx(500.0, rel=0.1)
    assert abs(sim.velocity[0, 0]) < 0.002 < 0.05 < sim.velocity[1, 0]
    assert 0 < hulls(sim)[0, :, 0].max() < 0.2 * FENDER_LENGTHS * sim.boat.length_m


def test_a_near_miss_is_no_touch(tmp_path):
    sim = simulate(tmp_path, "[[piling]]\ncentre_m = [0, 0]\nradius_m = 0.15", num_boats=2)
    launch(sim, -6.0, east=sim.boat.beam_m / 2 + 0.15 + np.array([0.03, -0.03]), speed=2.0)
    drift(sim, 8.0)
    assert sim.contact()["touching"].tolist() == [False, True]


def test_a_moored_boat_is_told_from_a_pier(tmp_path):
    sim = simulate(tmp_path, "[[moored_boat]]\ncentre_m = [1, 0]\nheading_deg = 90\nlength_m = 8\nbeam_m = 2")
    launch(sim, -bow_m(sim) - 0.02, speed=0.05)
    drift(sim, 2.0)
    assert sim.contact()["touched_boat"][0]


def test_only_the_neighbours_of_this_episode_are_in_the_way(tmp_path):
    neighbour = "[[moored_boat]]\ncentre_m = [1, 0]\nheading_deg = 90\nlength_m = 8\nbeam_m = 2\noccupancy = 0.7"
    sim = simulate(tmp_path, neighbour, num_boats=1000)
    launch(sim, -bow_m(sim) - 0.02, speed=0.2)
    drift(sim, 0.5)
    assert sim.contact()["touching"].tolist() == [sim.neighbours(row).any() for row in range(sim.num_boats)]
    assert sim.contact()["touching"].mean() == pytest.approx(0.7, abs=0.05)


BARRIERS = {
    "thin finger": lambda size: [[(0, -60 * size), (0, 60 * size), (0.02, 60 * size), (0.02, -60 * size)]],
    "seam": lambda size: [[(0, 0), (0, side * size), (0.02, side * size), (0.02, 0)] for side in (-60, 60)],
    "finely drawn": lambda size: [
        [(0, -60 * size)]
        + [(0.001 * size * (step % 2), 0.005 * size * step) for step in range(-300, 301)]
        + [(0, 60 * size), (0.2 * size, 60 * size), (0.2 * size, -59 * size)]
    ],
    "inner corner": lambda size: [[(0, 0), (-40 * size, 40 * size), (0.02, 0), (-40 * size, -40 * size)]],
}


@pytest.mark.parametrize("length", [1, 7, 100])
@pytest.mark.parametrize("barrier", BARRIERS)
def test_no_boat_passes_through_a_wall_at_20_m_s(tmp_path, barrier, length):
    piers = "".join(f"[[pier]]\ncorners_m = {np.array(pier).tolist()}\n" for pier in BARRIERS[barrier](length))
    sim = simulate(tmp_path, piers, num_boats=64, boat=brochure_boat(tmp_path, length))
    rng = np.random.default_rng(0)
    yaw = np.where(np.arange(64) < 32, rng.normal(0, 0.02, 64), rng.uniform(-np.pi, np.pi, 64))
    launch(sim, -length * rng.uniform(0.9, 1.2, 64), length * rng.normal(0, 0.03, 64), yaw, speed=20.0)
    touched = np.zeros(64, bool)
    for _ in range(60):
        drift(sim, length / 200)
        north, east = hulls(sim).T
        beyond = (north + np.abs(east)) / np.sqrt(2) if barrier == "inner corner" else north
        assert beyond.max() < 0.06 * length
        touched |= sim.contact()["touching"]
    assert touched[:32].all()
    assert not sim.diverged.any()


@pytest.mark.parametrize("length", [1, 7, 100])
def test_no_piling_passes_through_a_boat_at_20_m_s(tmp_path, length):
    piling = "[[piling]]\ncentre_m = [0, 0]\nradius_m = 0.02"
    sim = simulate(tmp_path, piling, num_boats=64, boat=brochure_boat(tmp_path, length))
    rng = np.random.default_rng(0)
    yaw = np.where(np.arange(64) < 32, 0.0, rng.uniform(-np.pi, np.pi, 64))
    launch(sim, -length * rng.uniform(0.6, 0.7, 64), length * rng.uniform(-0.05, 0.05, 64), yaw, speed=20.0)
    touched = np.zeros(64, bool)
    for _ in range(20):
        drift(sim, length / 200)
        touched |= sim.contact()["touching"]
        for hull in hulls(sim):
            if geometry.contains(hull, np.zeros(2)):
                assert geometry.distance_to_segments(np.zeros(2), hull, geometry.following(hull)).min() < 0.04 * length
    assert touched[:32].all()


def test_a_boat_placed_in_a_quay_is_eased_out(tmp_path):
    sim = simulate(tmp_path, WALL)
    launch(sim, 1.0 - bow_m(sim))
    for _ in range(40):
        drift(sim, 0.5)
        assert np.abs(sim.velocity).max() < 1.0
    assert hulls(sim)[..., 0].max() < 0
