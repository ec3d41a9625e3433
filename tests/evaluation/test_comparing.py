from types import SimpleNamespace

import numpy as np
import pytest

from harbor_gym.evaluation.scores import across_seeds, success_difference
from harbor_gym.outcome import Outcome
from tests.commands import run


def episodes(succeeded):
    return SimpleNamespace(outcomes=np.where(succeeded, Outcome.SUCCESS, Outcome.CRASH))


def test_the_interval_of_a_difference_covers_the_truth_and_uses_the_pairing():
    hardness, luck = np.random.default_rng(0).uniform(size=(2, 1000, 400))
    pairs = zip(hardness < 0.5, (hardness < 0.49) | ((hardness > 0.5) & (luck < 0.08)), strict=True)
    low, high = np.transpose([success_difference(*map(episodes, pair))["success_difference_ci95"] for pair in pairs])
    assert 0.93 < np.mean((low < 0.03) & (high > 0.03)) < 0.98
    assert np.mean(high - low) < 0.05  # unpaired, it would be 0.14


def test_the_interval_across_seeds_is_students():
    found = across_seeds([{"success_rate": rate, "crash_rate": 0.0} for rate in (0.5, 0.6, 0.7)])
    assert found["success_ci95"] == pytest.approx([0.6 - 0.2484, 0.6 + 0.2484], abs=1e-4)  # t is 4.303 for 2 degrees


def test_evaluate_gives_each_later_policys_difference():
    policies = ("--policy", "docking", "--policy", "random")
    first, later = run("evaluate", *policies, "--episodes", 20, "--json").json["policies"].values()
    assert "success_difference" not in first
    assert later["success_difference"] == pytest.approx(-first["success_rate"])
    assert later["success_difference_ci95"][0] <= later["success_difference"] < later["success_difference_ci95"][1] < 0
