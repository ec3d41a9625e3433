import re

import gymnasium
from gymnasium.utils.env_checker import check_env

from examples import own_task
from tests.commands import QUICK_PPO, as_flags, run

HOLD_STATION = ("hold_station", "--import", "examples.own_task")


def test_an_idle_boat_drifts_off(capsys):
    own_task.main()
    held, episodes = map(int, re.findall(r"\d+", capsys.readouterr().out))
    assert episodes >= 64
    assert held < episodes / 2


def test_in_a_calm_an_idle_boat_succeeds():
    env = gymnasium.make("HoldStation-v0", wind_speed_m_s=0, current_speed_m_s=0)
    env.reset(seed=0)
    assert [env.step([0] * env.action_space.shape[0])[4]["is_success"] for _ in range(120)] == [False] * 119 + [True]


def test_it_is_a_proper_environment_that_can_be_drawn():
    env = gymnasium.make("HoldStation-v0", render_mode="rgb_array")
    check_env(env.unwrapped, skip_render_check=True)
    assert env.unwrapped.render().std() > 0
    env.close()


def test_it_trains_and_evaluates_from_the_command_line(tmp_path):
    trained = run("train", *HOLD_STATION, "--steps", 256, "--out", tmp_path, *as_flags(QUICK_PPO), "--json").json
    evaluated = run("evaluate", *HOLD_STATION, "--policy", tmp_path, "--episodes", 32, "--json").json
    assert evaluated["mean_return"] == trained["score"]["mean_return"]
