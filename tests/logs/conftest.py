import numpy as np
import pytest

import harbor_gym as hg
from scripts.validation.made_logs import make_runs
from tests.commands import run


@pytest.fixture(scope="session")
def columns():
    (made,) = make_runs(hg.load_boat("runabout"), 1, 60, seed=4, noise=0)
    assert np.abs(np.diff(made["heading_deg"])).max() > 350, "the heading must wrap"
    return made


@pytest.fixture
def replay(tmp_path):
    def replay(content, *words, command=lambda *words: run(*words).json, boat="runabout"):
        (tmp_path / "log.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return command("boat", "replay", boat, tmp_path / "log.csv", "--horizon", 5, "--json", *words)

    return replay
