import numpy as np
import pytest

from harbor_gym.policies.loading import shipped_agents
from harbor_gym.registry import TASKS
from scripts.reference_trajectories import STORE, episodes

BUNDLED = [name for name in TASKS if name in shipped_agents()]
IN_WAVES = ("seakeeping-v0", "seakeeping-v1", "sailing")


@pytest.mark.parametrize("name", BUNDLED)
def test_an_environment_still_gives_its_stored_episodes(name):
    with np.load(STORE / f"{TASKS[name].id}.npz") as stored:
        now = episodes(name, stored.get("orders", ()))
        assert stored["outcomes"].any(axis=0).all()
        assert name in IN_WAVES or stored["touched"].any()
        np.testing.assert_array_equal(now["outcomes"], stored["outcomes"])
        np.testing.assert_array_equal(now["touched"], stored["touched"])
        for key in ("observations", "rewards"):
            # Wave sums are float32, and processors add them in different orders.
            np.testing.assert_allclose(now[key], stored[key], atol=2e-2 if name in IN_WAVES else 5e-4)
