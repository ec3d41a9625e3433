"""Frames per second of each view at 960 x 640, through `render()` of an `rgb_array` environment, on one core."""

import statistics
import time

import gymnasium

from harbor_gym.policies.loading import resolve_policy
from harbor_gym.registry import find_task
from harbor_gym.rendering.camera import CAMERAS

TASKS = ("docking-v0", "seakeeping-v0", "sailing")


def frames_per_s(task: str, camera: str, frames: int = 60) -> float:
    """From the median CPU time of a frame, with the scripted pilot driving."""
    registration = find_task(task)
    env = gymnasium.make(registration.id, render_mode="rgb_array", camera=camera)
    pilot = resolve_policy("pilot", registration, env.get_wrapper_attr("batch"))
    observation, _ = env.reset(seed=0)
    seconds = []
    for _ in range(frames):
        observation, _, terminated, truncated, _ = env.step(pilot(observation[None])[0])
        started = time.process_time()
        env.render()
        seconds.append(time.process_time() - started)
        if terminated or truncated:
            observation, _ = env.reset()
    env.close()
    return 1 / statistics.median(seconds)


def measure() -> dict[str, float]:
    """For each view, the rate in whichever task draws it most slowly."""
    return {camera: min(frames_per_s(task, camera) for task in TASKS) for camera in CAMERAS}


if __name__ == "__main__":
    for name in TASKS:
        print(f"{name:12}", *(f"{camera} {frames_per_s(name, camera):.0f}" for camera in CAMERAS), sep="  ")
