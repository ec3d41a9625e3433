import gymnasium
import numpy as np
import pytest

from harbor_gym.envs.batch import Batch
from harbor_gym.evaluation.episodes import run_episodes
from harbor_gym.interactive.replay import Replay
from harbor_gym.policies.loading import resolve_policy
from harbor_gym.policies.memory import as_policy
from harbor_gym.registry import find_task
from tests import remembering, sprint
from tests.commands import SPRINT, refusal

SEEDS = range(10)
FORMS = ["Counter", "counter", "counter.act", "model", "model.predict", "wrapped", "told"]


@pytest.fixture(scope="module")
def durations_s():
    """Of each seed's episode, driven by hand."""
    env, found = gymnasium.make(sprint.ID), []
    for seed in SEEDS:
        env.reset(seed=seed)
        steps = 1
        while not any(env.step([steps > remembering.WAIT_STEPS, 0])[2:4]):
            steps += 1
        found.append(steps * env.unwrapped.control_step_s)
    assert len(set(found)) > 2
    return found


@pytest.mark.parametrize("choice", ["pilot", *(f"tests.remembering:{form}" for form in FORMS)])
def test_each_boat_forgets_its_own_episode_whatever_the_batch_size(choice, durations_s):
    for boats in (3, 1):
        batch = Batch(remembering.Piloted, boats)
        policy = resolve_policy(choice, find_task("sprint"), batch)
        assert run_episodes(batch, policy, SEEDS).durations_s.tolist() == durations_s


@pytest.mark.parametrize("form", ["counter", "model"])
def test_a_replay_forgets_when_it_starts_again(form, durations_s):
    replay = Replay("sprint", f"tests.remembering:{form}", 0, {})
    replay.at(3.0)
    for seed in (0, 1):
        replay.restart(seed)
        replay.at(np.inf)
        assert replay.result.time_s == durations_s[seed]


def test_a_reset_without_a_mask_is_refused():
    assert "Maskless.reset takes no mask" in refusal("evaluate", *SPRINT, "--policy", "tests.remembering:Maskless")


def test_a_function_whose_observations_are_called_state_is_given_no_other():
    assert as_policy(lambda state: 2 * state)(np.ones((1, 2))).tolist() == [[2, 2]]


def test_a_class_that_takes_arguments_is_refused():
    assert "name an instance" in refusal("evaluate", *SPRINT, "--policy", "tests.remembering:Piloted")
