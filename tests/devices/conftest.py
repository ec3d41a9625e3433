import pytest
import torch

from harbor_gym.simulation.mirror import Mirror


@pytest.fixture(params=["cpu-tensors", "cuda"])
def device(request):
    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("no GPU")
    return request.param


@pytest.fixture
def without_data(monkeypatch):
    """A device whose tensors have only shapes. Waiting for a value fails there, as does mixing in a host tensor."""
    monkeypatch.setattr("harbor_gym.simulation.devices.torch_device", lambda _: torch.device("meta"))
    monkeypatch.setattr(Mirror, "_launcher", lambda *_: lambda *_: None)
    return "cpu-tensors"
