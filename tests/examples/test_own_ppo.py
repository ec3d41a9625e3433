import pytest

from examples import own_ppo
from harbor_gym.registry import NEWEST, find_task


@pytest.mark.parametrize("name", [*NEWEST, "arrival"])
def test_it_trains_and_scores_every_episode(name, capsys, monkeypatch):
    monkeypatch.setattr(own_ppo, "EPISODES", 20)
    own_ppo.main(find_task(name).id, "0", "1")
    assert f"{find_task(name).id}, seed 0: 0.0 % of 20 episodes" in capsys.readouterr().out
