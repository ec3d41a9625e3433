import subprocess
import sys

import numpy as np
import pytest

from harbor_gym import Outcome, rewards
from harbor_gym.errors import InputError


def test_progress_adds_up_to_the_whole_way_whatever_the_route():
    distances = np.array([10.0, 12.0, 7.0, 7.0, 9.0, 2.0])
    assert rewards.progress(distances[:-1], distances[1:], scale=4).sum() == 2


def test_tolerance_is_one_in_the_band_and_half_a_margin_outside():
    values = rewards.tolerance(np.array([-3.0, -1.0, 0.0, 2.0, 4.0, 200.0]), -1, 2, margin=2)
    assert values == pytest.approx([0.5, 1, 1, 1, 0.5, 0], abs=1e-3)


def test_excess_counts_only_what_lies_above_the_limit():
    assert rewards.excess(np.array([-5.0, 1.0, 2.0]), limit=1, scale=0.5).tolist() == [0, 0, 2]


def test_event_marks_one_outcome():
    assert rewards.event(np.array([0, 1, 2]), Outcome.SUCCESS).tolist() == [0, 1, 0]


def test_weighted_sum_goes_by_name():
    terms = {"speed": np.array([1.0, 2.0]), "fuel": np.array([10.0, 0.0]), "unused": np.ones(2)}
    assert rewards.weighted_sum(terms, {"fuel": -0.1, "speed": 3}).tolist() == [2, 6]
    with pytest.raises(InputError, match="did you mean 'speed'"):
        rewards.weighted_sum(terms, {"sped": 1})


def test_importing_the_functions_loads_no_compiler():
    subprocess.run(
        [sys.executable, "-c", "import sys, harbor_gym.rewards; assert 'numba' not in sys.modules"], check=True
    )
