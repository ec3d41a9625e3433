import copy
import os
import pickle
import subprocess
import sys

import gymnasium
import imageio_ffmpeg
import numpy as np
import pygame
import pytest

import harbor_gym  # noqa: F401
from harbor_gym.errors import MissingExtraError
from harbor_gym.registry import TASKS
from harbor_gym.rendering.camera import CAMERAS

BUNDLED = [TASKS[name].id for name in ("docking-v0", "crosswind-v0", "seakeeping-v0", "sailing")]


def make(env_id="HarborDocking-v0", **options):
    env = gymnasium.make(env_id, **{"render_mode": "rgb_array", **options})
    env.reset(seed=3)
    return env


def drive(env, steps, render=False):
    actions = np.random.default_rng(0).uniform(-0.3, 1, (steps, *env.action_space.shape))
    observations = []
    for action in actions:
        observations.append(env.step(action)[0])
        if render:
            env.render()
    return np.array(observations)


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("env_id", BUNDLED)
def test_frames_are_fresh_full_and_changing_and_leave_the_trajectory_alone(env_id, camera):
    drawn, plain = make(env_id, camera=camera), make(env_id)
    first = drawn.render()
    kept = first.copy()
    np.testing.assert_array_equal(drive(drawn, 3, render=True), drive(plain, 3))
    assert drawn.unwrapped.sim.states.tobytes() == plain.unwrapped.sim.states.tobytes()
    later = drawn.render()
    assert (later.shape, later.dtype) == ((640, 960, 3), np.uint8)
    assert later.std() > 20
    assert (later != first).any(2).mean() > 0.002
    np.testing.assert_array_equal(first, kept)
    np.testing.assert_array_equal(drawn.render(), later)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_made_after_rendering_continues_the_episode(duplicate):
    env = make("HarborSeakeeping-v0", camera="chase")
    drive(env, 2, render=True)
    twin = duplicate(env)
    np.testing.assert_array_equal(drive(twin, 2, render=True), drive(env, 2))


def test_each_slot_of_a_vector_env_is_drawn_as_its_single_env():
    envs = gymnasium.make_vec("HarborSeakeeping-v0", 3, render_mode="rgb_array", camera="helm", threads=2)
    envs.reset(seed=2)
    frames = envs.render()
    assert len(frames) == 3
    np.testing.assert_array_equal(frames[1], make("HarborSeakeeping-v0", camera="helm").render())
    assert (frames[0] != frames[1]).any()


@pytest.mark.parametrize("seed", [3, 4])
def test_a_reset_leaves_no_track_behind(seed):
    used, fresh = make(), make()
    drive(used, 6, render=True)
    used.reset(seed=seed), fresh.reset(seed=seed)
    np.testing.assert_array_equal(used.render(), fresh.render())


def test_rendering_survives_pygame_being_shut_down_by_another():
    env = make()
    env.render()
    pygame.quit()
    assert make("HarborSailing-v0").render().std() > 20


def test_a_recorded_video_lasts_as_long_as_the_episode(tmp_path):
    env = gymnasium.wrappers.RecordVideo(make(), str(tmp_path / "videos"), disable_logger=True)
    env.reset(seed=3)
    drive(env, 8)
    env.close()
    (video,) = tmp_path.glob("videos/*.mp4")
    _, seconds = imageio_ffmpeg.count_frames_and_secs(video)
    assert seconds == pytest.approx(env.unwrapped.sim.time_s[0], abs=1.01 * env.unwrapped.control_step_s)


def test_rgb_array_opens_neither_a_display_nor_audio():
    program = (
        "import gymnasium, pygame\n"
        "env = gymnasium.make('harbor_gym:HarborDocking-v0', render_mode='rgb_array')\n"
        "env.reset(seed=0)\n"
        "assert env.render().std() > 20\n"
        "assert not pygame.display.get_init() and pygame.mixer.get_init() is None"
    )
    bare = {key: value for key, value in os.environ.items() if "DISPLAY" not in key and not key.startswith("SDL_")}
    subprocess.run([sys.executable, "-c", program], env=bare, check=True)


def test_human_mode_shows_the_frames_between_steps_until_it_is_closed(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    shown = []
    monkeypatch.setattr(
        pygame.display, "flip", lambda: shown.append(pygame.surfarray.array3d(pygame.display.get_surface()))
    )
    env, plain = make(render_mode="human"), make()
    np.testing.assert_array_equal(drive(env, 1), drive(plain, 1))
    assert len({frame.tobytes() for frame in shown}) == 1 + 15
    assert pygame.mixer.get_init() is None
    pygame.event.post(pygame.event.Event(pygame.QUIT))
    np.testing.assert_array_equal(drive(env, 2), drive(plain, 2))
    assert not pygame.display.get_init()
    env.close()


def test_without_pygame_stepping_works_and_rendering_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygame", None)
    env = make()
    assert np.isfinite(drive(env, 2)).all()
    with pytest.raises(MissingExtraError, match=r"harbor-gym\[render\]"):
        env.render()
