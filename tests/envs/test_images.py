import copy
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as check_sb3_env

from harbor_gym.envs.forms import coverage
from harbor_gym.envs.forms.birds_eye import GOAL, HARBOR, MOTION
from harbor_gym.envs.forms.images import SPAN_LENGTHS
from harbor_gym.errors import InputError
from harbor_gym.specs import geometry
from tests import sprint
from tests.commands import refusal
from tests.envs.test_contracts import assert_same, random_actions, rollout

ID = "HarborDocking-v0"
CENTRES = np.stack(np.mgrid[:64, :64] + 0.5, axis=-1)


def on_the_water(env, pixels, boat=0):
    """North and east of these rows and columns."""
    pose, metres = env.sim.pose[boat], SPAN_LENGTHS * env.sim.boat.length_m / 64
    return geometry.placed((np.asarray(pixels) - 32) * (-metres, metres), pose[:2], pose[5])


def centre_of(weights):
    return np.average(CENTRES.reshape(-1, 2), axis=0, weights=np.float64(weights).ravel())


@pytest.mark.parametrize(
    ("corners", "area"),
    [
        ([(10.5, 10.25), (10.5, 20), (30, 20), (30, 10.25)], 19.5 * 9.75),
        ([(3.3, 30.1), (20.7, 55.5), (41.2, 9.9)], 657.07),
        ([(-50, -9), (-50, 99), (1e4, 99), (1e4, -9)], 64 * 64),
        ([(-8, 0), (0, 8), (8, 0), (0, -8)], 32),
        ([(70, 0), (70, 9), (np.nan, 5)], 0),
    ],
)
def test_a_polygon_is_as_bright_as_its_area_within_the_picture(corners, area):
    sheet, out = np.zeros(1, coverage.SHEET).view(np.recarray)[0], np.zeros((64, 64), np.uint8)
    for start, end in zip(corners, [*corners[1:], corners[0]], strict=True):
        coverage.add_side(sheet, start, end, 1.0)
    coverage.develop(sheet, 0.0, out)
    assert out.sum() / 255 == pytest.approx(area, abs=0.1)


def test_the_harbour_is_where_the_physics_has_it():
    env = gymnasium.make_vec(ID, 8, observation="image")
    images, _ = env.reset(seed=0)
    assert (images.shape, images.dtype) == ((8, 3, 64, 64), np.uint8)
    solid = images[0, HARBOR].ravel()
    ashore = env.sim.harbor.is_ashore(on_the_water(env, CENTRES.reshape(-1, 2)))
    assert ashore[solid == 255].mean() > 0.98
    assert not ashore[solid == 0].any()
    # Rays know which neighbours are at home. Each crosses only water, and ends at something that is drawn.
    pixels_per_m, angles = 64 / SPAN_LENGTHS / env.sim.boat.length_m, np.arange(64) * np.pi / 32
    for image, ranges in zip(images[:, HARBOR], pixels_per_m * env.sim.ranges(64, 15.0), strict=True):
        at = [32 + reach * np.array([-np.cos(angles), np.sin(angles)]) for reach in (ranges + 0.25, 0.8 * ranges)]
        ends, on_the_way = (image[tuple(point.astype(int))] for point in at)
        assert (ends[ranges < 14.9 * pixels_per_m] > 0).all()
        assert (on_the_way < 128).mean() > 0.95  # a ray that grazes a corner shares a pixel with it


def test_the_goal_and_the_motion_can_be_read_to_a_fraction_of_a_pixel():
    env = gymnasium.make_vec(ID, 1, observation="image", current_speed_m_s=0)
    env.reset(seed=0)
    north, east, yaw = env.goal[0]

    def image_from(ahead_m, velocity):
        env.sim.set_state([*geometry.placed((ahead_m, 0), (north, east), yaw), 0, 0, 0, yaw], velocity)
        return env.batch.observe()[0].astype(float)

    berthed, moving, outside = image_from(0, [0] * 6), image_from(0, [0.1, 0.05, 0, 0, 0, 0]), image_from(-9, [0] * 6)
    hull, pixels_per_m = berthed[MOTION], 64 / SPAN_LENGTHS / env.sim.boat.length_m
    assert berthed[HARBOR][hull == 255].max() == 0
    assert ((berthed[GOAL] > 76) == (hull > 128)).mean() > 0.998
    ghost = moving[MOTION] - 0.35 * hull
    assert centre_of(ghost) - centre_of(hull) == pytest.approx(3 * pixels_per_m * np.array([-0.1, 0.05]), abs=0.02)
    assert centre_of(outside[GOAL] > 128) - centre_of(hull) == pytest.approx([-9 * pixels_per_m, 0], abs=0.6)
    rows, columns = np.nonzero(image_from(0, [0, 0, 0, 0, 0, 0.25])[MOTION] > 160)
    assert np.corrcoef(rows, columns)[0, 1] < -0.5  # the bow of the ghost points up and to the right


def test_arrival_shows_each_boat_its_own_route():
    env = gymnasium.make_vec("HarborArrival-v0", 6, observation="image", harbor_seeds=[0, 1])
    images, _ = env.reset(seed=0)
    assert set(env.sim.harbor_index) == {0, 1}
    for boat, image in enumerate(images):
        line = CENTRES[(image[GOAL] > 40) & (np.hypot(*(CENTRES - 32).T) > 16)]
        route = env.task.route_of(boat)
        off_m = geometry.distance_to_segments(on_the_water(env, line, boat)[:, None], route[:-1], route[1:]).min(1)
        assert len(line) > 10
        assert off_m.max() < 0.6
        assert env.sim.harbors[env.sim.harbor_index[boat]].is_ashore(
            on_the_water(env, CENTRES[image[HARBOR] == 255], boat)
        ).sum() >= 0.9 * np.sum(image[HARBOR] == 255)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize("env_id", [ID, "HarborDocking-v1"])
def test_the_episode_is_that_of_the_plain_vector(env_id, mode):
    options = {"max_episode_steps": 3, "autoreset_mode": mode, "hide": "range_*"}
    plain, both = (
        gymnasium.make_vec(env_id, 3, observation=each, **options) for each in ("vector", "image_and_vector")
    )
    assert_same(both.reset(seed=0)[0]["vector"], plain.reset(seed=0)[0])
    for actions in random_actions(plain.single_action_space, 8, 3):
        seen, *rest = both.step(actions)
        for boat in np.flatnonzero(rest[-1].get("_final_obs", [])):
            rest[-1]["final_obs"][boat] = rest[-1]["final_obs"][boat]["vector"]
        assert_same((seen["vector"], *rest), plain.step(actions))


def test_the_checkers_pass_and_copies_go_on():
    check_env(gymnasium.make(ID, observation="image").unwrapped, skip_render_check=True)
    check_sb3_env(gymnasium.make(ID, observation="image_and_vector"))
    env = gymnasium.make_vec(ID, 4, observation="image", threads=2)
    env.reset(seed=0)
    twins, actions = (copy.deepcopy(env), pickle.loads(pickle.dumps(env))), random_actions(env.action_space, 2)
    assert_same([rollout(twin, actions) for twin in twins], [rollout(env, actions)] * 2)


def test_what_cannot_take_or_give_an_image_says_so(tmp_path):
    with pytest.raises(InputError, match="Sprint is on open water"):
        gymnasium.make(sprint.ID, observation="image")
    with pytest.raises(InputError, match="'cpu-tensors' takes only a flat vector, and here an observation is an image"):
        gymnasium.make_vec(ID, 2, observation="image", device="cpu-tensors")
    with pytest.raises(InputError, match="hide would have no effect"):
        gymnasium.make(ID, observation="image", hide="surge")
    assert "takes only a flat vector" in refusal("train", "docking", "--set", "observation=image", "--out", tmp_path)
