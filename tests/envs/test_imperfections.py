import gymnasium
import numpy as np
import pytest

from tests import sprint


def errors(steps, **options):
    """Observed less true, as (steps, boats, observations)."""
    real, perfect = gymnasium.make_vec(sprint.ID, 1000, **options), gymnasium.make_vec(sprint.ID, 1000)
    first = real.reset(seed=0)[0] - perfect.reset(seed=0)[0]
    idle = np.zeros((1000, 2))
    return np.array([first, *(real.step(idle)[0] - perfect.step(idle)[0] for _ in range(steps - 1))])


def test_noise_has_its_deviation_and_is_new_each_step():
    noise = errors(4, sensor_noise={"surge": 0.2})
    assert not noise[..., ::2].any()
    assert noise[..., 1].std() == pytest.approx(0.2, rel=0.05)
    assert abs(noise[..., 1].mean()) < 0.01
    assert abs(np.corrcoef(noise[1, :, 1], noise[2, :, 1])[0, 1]) < 0.1


def test_bias_has_its_deviation_and_lasts_the_episode():
    bias = errors(3, sensor_bias=0.1)
    np.testing.assert_allclose(bias[0].std(axis=0), 0.1, rtol=0.1)
    np.testing.assert_allclose(bias[2], bias[0], atol=1e-5)
    assert abs(np.corrcoef(bias[0].T)[0, 1]) < 0.1


@pytest.mark.parametrize(("delay_s", "felt"), [(0, [1, 0, 0, 0]), (1.0, [0, 0, 1, 0]), (0.6, [0, 0.8, 0.2, 0])])
def test_an_action_arrives_after_the_delay(delay_s, felt):
    delayed, prompt = gymnasium.make(sprint.ID, action_delay_s=delay_s), gymnasium.make(sprint.ID)
    delayed.reset(seed=0), prompt.reset(seed=0)
    for given, arriving in zip([1, 0, 0, 0], felt, strict=True):
        np.testing.assert_allclose(delayed.step([given, given])[0], prompt.step([arriving, arriving])[0], atol=1e-6)


def test_a_reset_forgets_actions_under_way():
    env = gymnasium.make(sprint.ID, action_delay_s=0.5)
    env.reset(seed=0)
    env.step([1, 1])
    env.reset()
    env.step([0, 0])
    assert not env.unwrapped.task.actions.any()


def test_a_range_of_delays_is_drawn_per_boat():
    envs = gymnasium.make_vec(sprint.ID, 200, action_delay_s=[0.1, 0.4])
    envs.reset(seed=0)
    envs.step(np.ones((200, 2)))
    shares = envs.task.actions[:, 0]
    assert (shares.min(), shares.max()) == pytest.approx((0.2, 0.8), abs=0.03)
