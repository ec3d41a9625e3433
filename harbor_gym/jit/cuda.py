"""All that is particular to CUDA: making a function of one boat a kernel with a thread for each, and running it.

numba-cuda compiles, and cuda.core, on which numba-cuda itself is built, links and launches. numba-cuda's own launcher
would wrap each of a step's forty arrays anew at every call, and can neither compile nor link without a GPU.
"""

import hashlib
import math
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from types import FunctionType, SimpleNamespace
from typing import Any
from unittest.mock import patch

import numba
import torch
from cuda import core
from numba import cuda
from numba.cuda import libdevice
from numba.cuda.descriptor import cuda_target
from numba.cuda.extending import intrinsic, typeof_impl

from harbor_gym.jit import compiling
from harbor_gym.jit.tensors import DeviceRecords
from harbor_gym.storage import write_atomically

Capability = tuple[int, int]
PerBoat = Callable[..., None]

THREADS_PER_BLOCK = 32  # one warp, so that a few thousand boats already reach every multiprocessor
_ENTRY = "boats"
_DIGEST_BYTES = 32


def _trailing_zeros(bits: int) -> int:
    return cuda.ffs(bits) - 1


@intrinsic
def _nearest_whole(typing_context: Any, number: Any) -> Any:
    def round_off(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        rint = libdevice.rintf if number == numba.float32 else libdevice.rint
        return context.get_function(rint, signature)(builder, values)

    return number(number), round_off


def _no_hint(array: Any, offset_bytes: int) -> None:
    """A GPU hides the wait for memory by running other boats."""


_SPELT_DIFFERENTLY: dict[Any, Any] = {
    compiling.prefetch: cuda.jit(_no_hint, device=True, forceinline=True),
    compiling.trailing_zeros: cuda.jit(_trailing_zeros, device=True, forceinline=True),
    compiling.nearest_whole: _nearest_whole,
    compiling.scratch_like: intrinsic(compiling.scratch_like.__wrapped__),
}


@cache
def _device_function(function: Any) -> Any:
    for portable, stand_in, inline in compiling.PORTABLE:
        if portable is function:
            return cuda.jit(stand_in, device=True, forceinline=inline)
    return None


def _substitute_in_kernels(kind: type) -> None:
    """Have numba-cuda see our device functions where a kernel names an object of this kind. The CPU is unaffected."""
    usual = typeof_impl.dispatch(kind)

    @typeof_impl.register(kind)
    def type_of(named: Any, context: Any) -> Any:
        ours = _SPELT_DIFFERENTLY.get(named) or _device_function(named)
        return usual(named, context) if ours is None else cuda_target.typing_context.resolve_value_type(ours)


for _kind in {FunctionType, *map(type, _SPELT_DIFFERENTLY)}:
    _substitute_in_kernels(_kind)


def compile_to_ptx(per_boat: PerBoat, types: tuple[Any, ...], capability: Capability) -> str:
    """`types` are those of the number of boats, of the mask and of the tuple of arguments. It needs no GPU."""

    def each_boat(count: int, mask: Any, arguments: tuple[Any, ...]) -> None:
        index = cuda.grid(1)
        if index < count and (mask is None or mask[index]):
            per_boat(index, *arguments)

    # For the functions that a kernel calls, numba-cuda would ask the driver and not heed `cc`.
    with patch("numba.cuda.dispatcher.get_current_device", lambda: SimpleNamespace(compute_capability=capability)):
        ptx, _ = cuda.compile_ptx(each_boat, types, cc=capability)
    # A symbol spells out every field of every record that its function takes, which comes to tens of kilobytes.
    (entry,) = re.findall(r"\.entry\s+([\w$]+)", ptx)
    numbers: dict[str, int] = {}
    return re.sub(
        r"\b_ZN[\w$]+", lambda found: f"part_{numbers.setdefault(found[0], len(numbers))}", ptx.replace(entry, _ENTRY)
    )


def assemble(ptx: str, capability: Capability) -> bytes:
    """Machine code, so that the driver may be older than the compiler. It needs no GPU."""
    options = core.LinkerOptions(arch="sm_{}{}".format(*capability))
    return bytes(core.Linker(core.ObjectCode.from_ptx(ptx.encode()), options=options).link("cubin").code)


def machine_code(per_boat: PerBoat, types: tuple[Any, ...], capability: Capability) -> bytes:
    """Compiled on first use, and kept beside the CPU's kernels."""
    folder = _cache_folder(per_boat)
    recipe = repr((types, capability, numba.__version__, version("numba-cuda"))).encode() + Path(__file__).read_bytes()
    name = f"{compiling.source_name(per_boat)}-{hashlib.sha256(recipe).hexdigest()[:12]}.cubin"
    if folder:
        with suppress(OSError):
            kept = Path(folder, name).read_bytes()
            if hashlib.sha256(kept[_DIGEST_BYTES:]).digest() == kept[:_DIGEST_BYTES]:
                return kept[_DIGEST_BYTES:]
    _announce_compiling()
    code = assemble(compile_to_ptx(per_boat, types, capability), capability)
    if folder:
        with suppress(OSError):  # a full disk, say, costs only the next start-up
            write_atomically(Path(folder, name), hashlib.sha256(code).digest() + code)
    return code


def _cache_folder(per_boat: PerBoat) -> str | None:
    """`None` if there is nowhere to write."""
    return compiling.loop_over_boats(per_boat).stats.cache_path


@cache
def _announce_compiling() -> None:
    print("harbor_gym: compiling for the GPU, which takes about a minute the first time.", file=sys.stderr)


def parameters(values: Iterable[Any]) -> list[Any]:
    """Arguments as a kernel from numba takes them: tuples unpacked, and each array as the fields of numba's struct."""
    flat: list[Any] = []
    for value in values:
        if isinstance(value, tuple):
            flat += parameters(value)
        elif isinstance(value, DeviceRecords):
            *shape, size = value.rows.shape
            flat += (0, 0, math.prod(shape), size, value.rows.data_ptr(), *shape, *value.rows.stride()[:-1])
        elif isinstance(value, torch.Tensor):
            size = value.element_size()
            flat += (0, 0, value.numel(), size, value.data_ptr(), *value.shape, *(size * n for n in value.stride()))
        else:
            flat.append(0 if value is None else value)  # numba passes `None` as a pointer
    return flat


@cache
def launcher(per_boat: PerBoat, types: tuple[Any, ...], device: torch.device) -> Callable[..., None]:
    """A function of the count, the mask and the arguments. It queues the kernel behind torch's work, and returns."""
    code, gpu = machine_code(per_boat, types, torch.cuda.get_device_capability(device)), core.Device(device.index)
    with torch.cuda.device(device):
        gpu.set_current()
        kernel = core.ObjectCode.from_cubin(code).get_kernel(_ENTRY)

    def launch(count: int, mask: torch.Tensor | None, arguments: tuple[Any, ...]) -> None:
        shape = core.LaunchConfig(grid=math.ceil(count / THREADS_PER_BLOCK), block=THREADS_PER_BLOCK)
        with torch.cuda.device(device):
            gpu.set_current()  # torch gives a thread its context only once it has launched something there
            stream = core.Stream.from_handle(torch.cuda.current_stream(device).cuda_stream)
            core.launch(stream, shape, kernel, *parameters((count, mask, arguments)))

    return launch
