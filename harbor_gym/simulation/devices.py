"""What `device` may be, and what is missing if it cannot be had. torch is imported only for one that needs it."""

import re
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from harbor_gym.errors import InputError, require
from harbor_gym.simulation.host import Host

CPU, CPU_TENSORS, CUDA = "cpu", "cpu-tensors", "cuda"
MethodT = TypeVar("MethodT", bound=Callable[..., Any])


def make_backend(device: Any, num_boats: int, threads: int) -> Host:
    if not uses_tensors(device):
        return Host(num_boats, threads)
    place = torch_device(device)
    from harbor_gym.simulation.mirror import Mirror

    return Mirror(num_boats, threads, place)


def on_host(method: MethodT) -> MethodT:
    """For a method of a simulation that is written in NumPy. From a device the whole state comes to the host."""

    @wraps(method)
    def anywhere(sim: Any, *arguments: Any, **keywords: Any) -> Any:
        backend = sim.backend
        if not backend.has_tensors:
            return method(sim, *arguments, **keywords)
        return backend.upload(method(sim.on_cpu(), *backend.as_numpy(arguments), **backend.as_numpy(keywords)))

    return cast(MethodT, anywhere)


def uses_tensors(device: Any) -> bool:
    """`device` is a name or a `torch.device`."""
    if device is None or str(device) == CPU:
        return False
    if not re.fullmatch(rf"{CPU_TENSORS}|{CUDA}(:\d{{1,2}})?", str(device)):
        raise InputError(f"device must be '{CPU}', '{CUDA}', '{CUDA}:N' or '{CPU_TENSORS}', not {device!r}")
    return True


def torch_device(device: Any) -> Any:
    torch = require("torch", "cuda")
    if device == CPU_TENSORS:
        return torch.device(CPU)
    require("numba_cuda", "cuda")
    if not torch.cuda.is_available():
        cause = "torch finds none, or no driver for it" if torch.version.cuda else "this build of torch has no CUDA"
        raise InputError(f"device {str(device)!r} needs an NVIDIA GPU, but {cause} (torch {torch.__version__})")
    index = int(str(device).partition(":")[2] or torch.cuda.current_device())
    if index >= torch.cuda.device_count():
        raise InputError(f"device {str(device)!r}: the last GPU that torch finds is {torch.cuda.device_count() - 1}")
    return torch.device(CUDA, index)
