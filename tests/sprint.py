"""A tiny task in plain NumPy that a learner solves in seconds, and policies for it."""

from typing import ClassVar

import numpy as np

import harbor_gym as hg

ID = "Sprint-v0"


class Sprint(hg.Task):
    """Get a few metres north within eight seconds."""

    class Options(hg.Task.Options):
        head_start_m: float = 0.0

    defaults: ClassVar = {"boat": "runabout", "dof": 3, "wind_speed_m_s": [0, 1], "wind_from_deg": [0, 360]}
    observation_names = ("to_go", "surge", "yaw")
    observation_units = ("m", "m/s", "rad")
    reward_weights: ClassVar = {"speed": 0.1, "time": -0.5, "success": 5.0}
    pilot = "tests.sprint:make_pilot"
    time_limit_s = 8.0

    def start(self, mask):
        self.goal[mask, 0] = self.sim.uniform(2.0, 8.0, mask)[mask] - self.options.head_start_m

    def observe(self):
        pose = self.sim.pose
        return np.column_stack([self.goal[:, 0] - pose[:, 0], self.sim.velocity[:, 0], pose[:, 5]])

    def outcomes(self):
        north = self.sim.pose[:, 0]
        return np.select([north > self.goal[:, 0], north < -3], [hg.Outcome.SUCCESS, hg.Outcome.OUT_OF_BOUNDS])

    def reward_terms(self, outcomes):
        return {"speed": self.sim.velocity[:, 0], "time": 1.0, "success": outcomes == hg.Outcome.SUCCESS}

    def metrics(self):
        return {"north_m": self.sim.pose[:, 0]}


def full_ahead(observations):
    return np.tile([1.0, 0.0], (len(observations), 1))


def idle(observations):
    print("a policy that prints")
    return np.zeros((len(observations), 2))


def only_when_near(observations):
    return full_ahead(observations) * (observations[:, :1] < 5)


def make_pilot(task):
    return full_ahead


def throttle_cost(task):
    return -np.abs(task.actions[:, 0])


hg.register_task(ID, "tests.sprint:Sprint")
