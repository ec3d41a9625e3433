import copy
import pickle
import sys
import zipfile
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from sb3_contrib import TQC, RecurrentPPO
from stable_baselines3 import A2C, DDPG, DQN, PPO, SAC, TD3, HerReplayBuffer
from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

import harbor_gym as hg
from harbor_gym.envs.batch import Batch
from harbor_gym.errors import InputError
from harbor_gym.evaluation.episodes import run_episodes
from harbor_gym.policies.sb3_files import locate
from tests import sprint
from tests.commands import SPRINT, refusal, run
from tests.policies.test_loading import Trap

SMALL = {"policy_kwargs": {"net_arch": [8]}, "seed": 0, "device": "cpu"}
ON_POLICY, OFF_POLICY = {"n_steps": 8, "batch_size": 16, "n_epochs": 1}, {"buffer_size": 100}
OBSERVATIONS = np.random.default_rng(0).normal(3, 2, (5, 3)).astype(np.float32)
EVALUATE = ("evaluate", *SPRINT, "--episodes", 4, "--policy")


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def small(algorithm, policy, env, **settings):
    return algorithm(policy, env, **copy.deepcopy(SMALL) | settings)


@pytest.fixture(scope="module")
def trained():
    """A model from under VecNormalize, and its environment."""
    env = VecNormalize(hg.make_sb3_env(sprint.ID, 2))
    model = small(PPO, "MlpPolicy", env, **ON_POLICY).learn(16)
    model.policy.action_net.weight.data *= 100  # out of neutral
    return model, env


def save(trained, model, *figures):
    trained[0].save(model)
    for path in map(Path, figures):
        path.parent.mkdir(parents=True, exist_ok=True)
        trained[1].save(path)


def own_return(predict, seed):
    """By the loop that Stable-Baselines3's documentation gives."""
    env, state, total, ended = gymnasium.make(sprint.ID), None, 0.0, False
    observation, starts = env.reset(seed=seed)[0], np.ones(1, bool)
    while not ended:
        action, state = predict(observation, state=state, episode_start=starts, deterministic=True)
        observation, reward, terminated, truncated, _ = env.step(action)
        total, ended, starts = total + reward, terminated or truncated, np.zeros(1, bool)
    return total


@pytest.mark.parametrize(
    ("algorithm", "settings"),
    [
        (PPO, ON_POLICY | {"use_sde": True}),
        (A2C, {}),
        (SAC, OFF_POLICY | {"use_sde": True}),
        *((algorithm, OFF_POLICY) for algorithm in (TD3, DDPG, TQC)),
    ],
)
def test_each_algorithm_acts_as_its_own_predict(algorithm, settings):
    model = small(algorithm, "MlpPolicy", hg.make_sb3_env(sprint.ID, 2), **settings)
    model.save("model")
    policy = hg.load_policy("sb3:model")
    np.testing.assert_allclose(policy(OBSERVATIONS), model.predict(OBSERVATIONS, deterministic=True)[0], atol=1e-6)
    np.testing.assert_array_equal(policy(OBSERVATIONS[2].tolist()), policy(OBSERVATIONS)[2])
    assert policy.vecnormalize is None


def test_a_score_is_that_of_the_model_behind_its_figures(trained):
    (model, env), evaluate = trained, ("evaluate", *SPRINT, "--episodes", 1, "--seed", 5, "--json", "--policy")
    save(trained, "model", "vecnormalize.pkl")
    result, without = run(*evaluate, "sb3:model.zip"), run(*evaluate, "sb3:model.zip,none").json
    expected = own_return(lambda seen, **rest: model.predict(env.normalize_obs(seen), **rest), 5)
    assert (result.json["mean_return"], result.json["vecnormalize"]) == (pytest.approx(expected), "vecnormalize.pkl")
    assert "uses the VecNormalize figures in vecnormalize.pkl" in result.err
    assert (without["mean_return"], without["vecnormalize"]) == (pytest.approx(own_return(model.predict, 5)), None)
    assert without["mean_return"] != pytest.approx(expected)
    envelope = run("envelope", *SPRINT, "--policy", "sb3:model", "--levels", "1,2", "--episodes", 1, "--json")
    assert (envelope.json["vecnormalize"], envelope.err.count("note:")) == ("vecnormalize.pkl", 1)


@pytest.mark.parametrize(
    ("model", "figures", "decoys"),
    [
        ("run/ppo.zip", "run/vec_normalize.pkl", ["vecnormalize.pkl", "run/other/vecnormalize.pkl"]),
        ("ppo.zip", "ppo_vecnormalize.pkl", ["vecnormalize.pkl", "ppo_2_vecnormalize.pkl"]),
        ("rl_model_200_steps.zip", "rl_model_vecnormalize_200_steps.pkl", ["rl_model_vecnormalize_2000_steps.pkl"]),
        ("Sprint-v0_1/Sprint-v0.zip", "Sprint-v0_1/Sprint-v0/vecnormalize.pkl", []),
        ("Sprint-v0_1/best_model.zip", "Sprint-v0_1/Sprint-v0/vecnormalize.pkl", []),
        ("lr=0.1,n=2/ppo.zip", "lr=0.1,n=2/vecnormalize.pkl", []),
    ],
)
def test_the_figures_are_found_where_users_keep_them(trained, model, figures, decoys):
    Path(model).parent.mkdir(exist_ok=True)
    save(trained, model, figures, *decoys)
    assert locate(f"sb3:{model}").figures == locate(f"sb3:{model.removesuffix('.zip')}").figures == Path(figures)
    assert [locate(f"sb3:{model},{decoy}").figures for decoy in decoys] == list(map(Path, decoys))


@pytest.mark.parametrize("figures", [("vecnormalize.pkl", "vec_normalize.pkl"), ("rl_model_vecnormalize_8_steps.pkl",)])
def test_figures_that_may_be_another_models_are_refused(trained, figures):
    save(trained, "best_model", *figures)
    message = refusal(*EVALUATE, "sb3:best_model.zip")
    assert all(words in message for words in ("cannot tell", *figures))


def test_missing_figures_are_an_error_and_strangers_are_passed_over(trained):
    save(trained, "model")
    assert "found none. Write sb3:model.zip,FIGURES.pkl, or sb3:model.zip,none" in refusal(*EVALUATE, "sb3:model")
    with pytest.raises(InputError, match="found none"):
        hg.load_policy("sb3:model")
    small(PPO, "MlpPolicy", hg.make_sb3_env(sprint.ID, 2), **ON_POLICY).learn(16).save("plain")
    trained[1].save("vecnormalize.pkl")
    assert "uses no VecNormalize figures" in run(*EVALUATE, "sb3:plain").err


def test_an_off_policy_model_is_not_taken_for_a_normalised_one(trained):
    save(trained, "ppo", "ppo_vecnormalize.pkl")
    small(SAC, "MlpPolicy", hg.make_sb3_env(sprint.ID, 2), **OFF_POLICY).learn(8).save("sac")
    assert locate("sb3:sac.zip").figures is None


def test_a_recurrent_model_forgets_each_episode_and_scores_alike_in_any_batch():
    model = small(RecurrentPPO, "MlpLstmPolicy", hg.make_sb3_env(sprint.ID, 2), **ON_POLICY)
    # Brisk enough that its episodes end at different steps, and that its memory shows.
    model.policy.action_net.weight.data *= 300
    model.policy.action_net.bias.data[0] = 0.7
    model.save("lstm")
    policy = hg.load_policy("sb3:lstm.zip")
    alone, together = (run_episodes(Batch(sprint.Sprint, boats), policy, range(8)) for boats in (1, 3))
    assert len(set(alone.durations_s)) > 2
    np.testing.assert_array_equal(alone.returns, together.returns)
    assert alone.returns[7] == pytest.approx(own_return(model.predict, 7), abs=1e-4)
    policy.reset()
    assert not np.allclose(policy(OBSERVATIONS), policy(OBSERVATIONS))
    with pytest.raises(InputError, match="remembers 5 episodes, not 2"):
        policy(OBSERVATIONS[:2])


class Pictures(gymnasium.Env):
    observation_space, action_space = spaces.Box(0, 255, (36, 36, 3), np.uint8), spaces.Box(-1, 1, (2,))


class Goals(Pictures):
    observation_space = spaces.Dict(
        {key: spaces.Box(-9, 9, (3,)) for key in ("observation", "achieved_goal", "desired_goal")}
    )

    def reset(self, **_):
        return self.observation_space.sample(), {}


def test_images_and_goals_reach_the_model_unharmed():
    goals = VecNormalize(DummyVecEnv([Goals]))
    goals.reset()
    goals.save("her_vecnormalize.pkl")
    her = small(SAC, "MultiInputPolicy", goals, replay_buffer_class=HerReplayBuffer, **OFF_POLICY)
    cnn = small(PPO, "CnnPolicy", Pictures(), n_steps=2, batch_size=2)
    for name, model, space in (("her", her, goals.observation_space), ("cnn", cnn, Pictures.observation_space)):
        model.save(name)
        seen = gymnasium.vector.utils.batch_space(space, 3).sample()
        expected = model.predict(goals.normalize_obs(seen) if model is her else seen, deterministic=True)[0]
        np.testing.assert_allclose(hg.load_policy(f"sb3:{name}")(seen), expected, atol=1e-5)


def test_what_cannot_run_is_refused_with_its_cause(trained):
    save(trained, "model", "figures.pkl")
    small(DQN, "MlpPolicy", "CartPole-v1", **OFF_POLICY).save("discrete")
    small(SAC, "MlpPolicy", "Pendulum-v1", **OFF_POLICY).save("pendulum")
    VecNormalize(DummyVecEnv([lambda: gymnasium.make("CartPole-v1")])).save("cartpole.pkl")
    Path("notes.zip").write_text("no archive")
    Path("list.pkl").write_bytes(pickle.dumps([1]))
    with zipfile.ZipFile("model.zip") as whole, zipfile.ZipFile("cut.zip", "w") as cut:
        cut.writestr("data", whole.read("data"))
        cut.writestr("policy.pth", whole.read("policy.pth")[:100])
    causes = {
        "absent.zip": "no such model",
        ".": "no such model",
        "notes.zip": "is not a Stable-Baselines3 model",
        "cut.zip,none": "cannot load cut.zip",
        "discrete": "its actions are Discrete(2)",
        "pendulum": "its actions are Box(-2.0, 2.0, (1,)",
        "model,absent.pkl": "there is no file 'absent.pkl'",
        "model,list.pkl": "holds a list",
        "model,notes.zip": "as a saved VecNormalize",
        "model,cartpole.pkl": "shape (3,), not shape (4,); cartpole.pkl is from another",
    }
    for choice, cause in causes.items():
        assert cause in refusal(*EVALUATE, f"sb3:{choice}")
    assert "takes observations of shape (3,), not" in refusal("evaluate", "docking", "--policy", "sb3:model,none")
    assert "this command reads" in refusal(*EVALUATE, "sb3:model,figures.pkl", "--csv", "figures.pkl")


@pytest.mark.parametrize(
    ("module", "advice"), [("sb3_contrib", "install sb3-contrib"), ("stable_baselines3", "[train]")]
)
def test_a_missing_library_is_named(monkeypatch, module, advice):
    small(TQC, "MlpPolicy", hg.make_sb3_env(sprint.ID, 2), **OFF_POLICY).save("model")
    for name in [name for name in sys.modules if name.startswith((module, "harbor_gym.policies.sb3"))]:
        monkeypatch.delitem(sys.modules, name)
    monkeypatch.setitem(sys.modules, module, None)
    assert advice in refusal(*EVALUATE, "sb3:model")


def test_nothing_is_unpickled_without_the_prefix(trained):
    save(trained, "model")
    Path("vecnormalize.pkl").write_bytes(pickle.dumps(Trap(Path("sprung"))))
    assert "If you trust it: sb3:model.zip" in refusal(*EVALUATE, "model.zip")
    assert "no Stable-Baselines3 model" in refusal("export", "sb3:model.zip")
    assert not Path("sprung").exists()
    assert "runs code when it is loaded" in " ".join(run("watch", "--help").out.replace("│", " ").split())
