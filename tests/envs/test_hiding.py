import gymnasium
import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.envs.vector import BoatVectorEnv
from harbor_gym.errors import InputError
from harbor_gym.tasks.docking import Docking
from tests import sprint
from tests.commands import QUICK_PPO, SPRINT, as_flags, run
from tests.devices.twins import assert_same, twin_envs
from tests.envs.test_contracts import random_actions

ID = "HarborDocking-v0"
FLAWS = {"sensor_noise": 0.01, "sensor_bias": 0.02, "action_delay_s": [0, 0.8], "max_episode_steps": 4}
SPRINT_NAMES = sprint.Sprint.observation_names


class Clocked(Docking):
    """Reads its base's columns by place, so it would notice if any went missing."""

    def __init__(self, num_boats, **options):
        super().__init__(num_boats, **options)
        self.observation_names = (*self.observation_names, "clock", "twice_surge")

    def observe(self):
        seen = super().observe()
        return np.column_stack([seen, self.sim.time_s, 2 * seen[:, 11]])


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
@pytest.mark.parametrize(
    ("task", "hide", "count"),
    [(Docking, ["wind_*", "goal_ahead", "range_15"], 6), (Clocked, ["goal_*", "clock"], 5), (sprint.Sprint, None, 1)],
)
def test_an_episode_is_the_same_but_for_the_hidden_columns(task, hide, count, mode):
    hide = hide or SPRINT_NAMES[1]
    full, less = (BoatVectorEnv(task, 3, mode, hide=each, **FLAWS) for each in ([], hide))
    kept = [full.observation_names.index(name) for name in less.observation_names]
    assert (kept, less.single_observation_space.shape) == (sorted(kept), (len(full.observation_names) - count,))
    assert less.observation_units == tuple(full.observation_units[column] for column in kept)
    assert (not less.batch.obstacle_to_fusing) == (task is Docking)
    np.testing.assert_array_equal(less.reset(seed=1)[0], full.reset(seed=1)[0][:, kept], strict=True)
    for actions in random_actions(full.single_action_space, 9, 3):
        (seen, *ours, info), (all_seen, *theirs, full_info) = less.step(actions), full.step(actions)
        np.testing.assert_equal((seen, ours), (all_seen[:, kept], theirs))
        for boat in np.flatnonzero(full_info.get("_final_obs", [])):
            np.testing.assert_array_equal(info["final_obs"][boat], full_info["final_obs"][boat][kept])


def test_single_and_sb3_environments_hide_too():
    single = gymnasium.make(ID, hide="range_*", max_episode_steps=1)
    vec_env = hg.make_sb3_env(ID, 2, seed=0, hide="range_*", max_episode_steps=1)
    np.testing.assert_array_equal(vec_env.reset()[0], single.reset(seed=0)[0])
    last = vec_env.step(np.ones((2, 2)))[3][0]["terminal_observation"]
    np.testing.assert_array_equal(last, single.step(np.ones(2))[0])
    assert last.shape == vec_env.observation_space.shape == (len(single.unwrapped.task.observation_names) - 16,)


def test_a_device_hides_the_same_columns():
    plain, on_device = twin_envs(ID, 3, "cpu-tensors", hide=["wind_*", "surge"], autoreset_mode="SameStep", **FLAWS)
    assert_same(on_device.reset(seed=0), plain.reset(seed=0))
    for actions in random_actions(plain.single_action_space, 4, 3):
        found, expected = on_device.step(actions), plain.step(actions)
        assert_same(found[:4], expected[:4])
    assert_same(found[4]["final_obs"], np.stack(expected[4]["final_obs"]))


@pytest.mark.parametrize(
    "hide", [["sway", "surge", "sway"], ("su*", "sway", "surge"), "surge, sway", {"sway", "surge"}]
)
def test_names_may_be_given_in_any_usual_way(hide):
    env = gymnasium.make(ID, hide=hide).unwrapped
    assert set(env.task.observation_names) - set(env.observation_names) == {"surge", "sway"}


@pytest.mark.parametrize(
    ("hide", "message"),
    [
        ("surg", "hide: no observation is named 'surg'; did you mean 'surge'"),
        (["wind"], r"did you mean 'wind_\*'"),
        ("wave_*", r"no observation is named 'wave_\*'"),
        ("*", "at least one must be left"),
        (3, "hide: Input should be a valid tuple"),
    ],
)
def test_what_cannot_be_hidden_is_refused(hide, message):
    with pytest.raises(InputError, match=message):
        gymnasium.make(ID, hide=hide)


def test_noise_on_a_hidden_observation_is_refused():
    with pytest.raises(InputError, match=r"sensor_noise\.surge would have no effect: hide"):
        gymnasium.make(ID, hide="surge", sensor_noise={"surge": 0.1, "sway": 0.1})


def test_a_task_may_not_have_an_option_of_its_own_by_that_name():
    class Shy(sprint.Sprint):
        class Options(sprint.Sprint.Options):
            hide: bool = False

    with pytest.raises(InputError, match="has 'hide', which is an option of every environment"):
        BoatVectorEnv(Shy)


def test_a_trained_policy_names_only_what_it_saw(tmp_path):
    flags = ["--set", f"hide=['{SPRINT_NAMES[0]}']"]
    assert run("train", *SPRINT, "--steps", 256, "--out", tmp_path, *as_flags(QUICK_PPO), *flags).status == 0
    header = hg.load_policy(tmp_path).header
    assert (header.observation_names, header.observation_units) == (
        SPRINT_NAMES[1:],
        sprint.Sprint.observation_units[1:],
    )
