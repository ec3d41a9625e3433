import sys

import imageio.v3 as iio
import imageio_ffmpeg
import numpy as np
import pygame
import pytest

from harbor_gym.evaluation.episodes import evaluate
from harbor_gym.interactive import watching
from harbor_gym.interactive.replay import Replay
from harbor_gym.outcome import Outcome
from harbor_gym.rendering.video import write_video
from harbor_gym.rendering.window import Window
from tests.commands import refusal, run


@pytest.mark.parametrize(("task", "policy"), [("crosswind-v0", "random"), ("seakeeping-v0", "pilot")])
def test_a_replay_is_the_evaluation_episode_and_moves_smoothly(task, policy):
    episodes, replay = evaluate(task, policy, range(5, 9), {}), Replay(task, policy, 7, {})
    places = np.array([moment.pose[:2] for moment in replay.moments(0.04)])
    assert (replay.result.outcome, replay.result.time_s) == (episodes.outcomes[2], episodes.durations_s[2])
    assert replay.result.metrics == {name: values[2] for name, values in episodes.metrics.items()}
    strides = np.hypot(*np.diff(places[:-20], axis=0).T)
    assert np.abs(np.diff(strides)).max() < 0.25 * strides.max()


@pytest.mark.parametrize("suffix", ["mp4", "GIF"])
def test_a_video_lasts_as_long_as_the_episode_at_25_frames_a_second(tmp_path, suffix):
    path = tmp_path / f"-a b's.{suffix}"
    episode = evaluate("docking-v0", "random", [2], {})
    speed = min(episode.durations_s[0] / 0.8, 50)
    code, printed, _ = run("watch", "docking-v0", "--policy", "random", "--seed", 2, "--speed", speed, "--video", path)
    assert code == 0
    assert f"seed 2: {Outcome(episode.outcomes[0]).name.lower()} after {episode.durations_s[0]:.1f} s" in printed
    assert list(tmp_path.iterdir()) == [path]
    reader = imageio_ffmpeg.read_frames(path)
    details, frames = next(reader), list(reader)
    assert (details["fps"], details["size"]) == (25, (960, 640))
    assert len(frames) / 25 == pytest.approx(episode.durations_s[0] / speed, abs=0.081)
    assert frames[0] != frames[-1]


def test_a_video_that_fails_midway_leaves_the_old_one(tmp_path):
    def frames():
        yield np.zeros((64, 64, 3), np.uint8)
        raise KeyboardInterrupt

    path = tmp_path / "kept.gif"
    write_video(path, [np.full((64, 64, 3), 200, np.uint8)] * 2)
    with pytest.raises(KeyboardInterrupt):
        write_video(path, frames())
    assert list(tmp_path.iterdir()) == [path]
    assert iio.imread(path).min() == 200


def test_watching_live_shows_each_episode_and_then_closes(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setattr(watching, "_DEBRIEF_S", 0.1)
    monkeypatch.setattr(Window, "show", lambda *_: 0.1)
    code, printed, _ = run("watch", "docking-v0", "--policy", "pilot", "--seed", 4, "--episodes", 2, "--speed", 50)
    assert (code, [line[:7] for line in printed.splitlines() if line.startswith("seed")]) == (0, ["seed 4:", "seed 5:"])


@pytest.mark.parametrize("task", ["docking-v0", "crosswind-v0", "seakeeping-v0", "sailing"])
def test_play_runs_until_escape(monkeypatch, task):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    keys, frames = [pygame.K_ESCAPE, pygame.K_f, pygame.K_c, pygame.K_UP], []

    def flip():
        frames.append(pygame.surfarray.array3d(pygame.display.get_surface()))
        if keys:
            pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=keys.pop()))

    monkeypatch.setattr(pygame.display, "flip", flip)
    assert run("play", task, "--sandbox", "--helm", "wheel")[0] == 0
    assert len(frames) == 5
    assert min(frame.std() for frame in frames) > 20


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["watch", "docking-v0", "--video", "film.avi"], ".mp4 or .gif"),
        (["watch", "docking-v0", "--video", "nowhere/film.mp4"], "folder that exists"),
        (["watch", "docking-v0", "--speed", "nan"], "--speed"),
        (["watch", "docking-v0", "--policy", "pilto"], "did you mean 'pilot'"),
        (["play", "docking-v0", "--seed", "-1"], "seeds must be"),
        (["play", "docking-v0", "--set", "wind_sped_m_s=3"], "wind_speed_m_s"),
    ],
)
def test_mistakes_are_named(words, cause):
    assert cause in refusal(*words)


@pytest.mark.parametrize("command", ["play", "watch"])
def test_without_pygame_the_commands_say_what_to_install(monkeypatch, command):
    monkeypatch.setitem(sys.modules, "pygame", None)
    assert "harbor-gym[render]" in refusal(command, "docking-v0")
