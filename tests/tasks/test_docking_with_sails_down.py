"""The sailing boats in harbour, with their sails down."""

import numpy as np
import pytest

from harbor_gym import Outcome
from harbor_gym.envs.batch import Batch
from harbor_gym.evaluation.episodes import run_episodes
from harbor_gym.policies.mpc import Mpc
from harbor_gym.tasks.docking import Crosswind, Docking

CALM = {"wind_speed_m_s": 0, "current_speed_m_s": 0}


def coxswain(task):
    """Rows down a line that slants in to the quay, bow or stern first, stops, and squares up on the spot."""

    def orders(_observations):
        (north, east, *_, yaw), (u, *_, r) = task.sim.pose.T, task.sim.velocity.T
        place = (north - task.goal[:, 0] + 1j * (east - task.goal[:, 1])) * np.exp(-1j * task.goal[:, 2])
        along, out = place.real, place.imag - 1.5  # the quay is to port
        slant = np.arctan(0.25 + (out - 0.25 * np.abs(along)) / 10).clip(-0.6, 0.9)
        wanted = np.where(np.abs(along) < 2, 0.0, np.sign(along) * slant) + task.goal[:, 2]
        off = (wanted - yaw + np.pi) % (2 * np.pi) - np.pi
        swing = np.clip(6 * off - 25 * r, -1, 1)
        push = np.clip(2 * (np.clip(-0.05 * along, -1, 1) * (np.abs(off) < 0.4) - u), -1, 1) * (1 - np.abs(swing))
        return np.column_stack([np.zeros((len(u), 3)), push + swing, push - swing])

    return orders


def test_the_longship_rows_to_an_alongside_berth():
    batch = Batch(Docking, 40, boat="longship", berth="alongside", **CALM)
    episodes = run_episodes(batch, coxswain(batch.task), range(40))
    assert batch.task.sim.dof == 3
    assert np.mean(episodes.outcomes == Outcome.SUCCESS) > 0.6


@pytest.mark.parametrize("task", [Docking, Crosswind])
def test_the_sloop_motors_into_its_slip(task):
    batch = Batch(task, 3, boat="sloop")
    assert Outcome.SUCCESS in run_episodes(batch, Mpc(batch.task), range(3)).outcomes
