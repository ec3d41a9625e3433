import pytest

from tests.commands import QUICK_PPO, SPRINT, as_flags, run


@pytest.fixture(scope="session")
def trained(tmp_path_factory):
    """A finished run. Tests that change it take a copy."""
    folder = tmp_path_factory.mktemp("runs") / "first"
    result = run("train", *SPRINT, "--steps", 4096, "--out", folder, *as_flags(QUICK_PPO))
    assert result.status == 0, result.err
    return folder
