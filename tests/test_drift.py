import json

import numpy as np
import pytest

from scripts.reference_trajectories import STORE, trajectory


@pytest.mark.parametrize("name", ["Docking", "Crosswind", "Seakeeping", "Sailing"])
def test_an_environment_still_gives_its_stored_trajectory(name):
    stored = json.loads(STORE.read_text())[f"Harbor{name}-v0"]
    for key, values in trajectory(f"Harbor{name}-v0").items():
        # Wave sums are float32, and processors add them in different orders.
        np.testing.assert_allclose(values, stored[key], atol=2e-3 if name in ("Seakeeping", "Sailing") else 2e-5)
