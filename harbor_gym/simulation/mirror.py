"""Running a batch on a device, over copies of its arrays as torch tensors."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch

from harbor_gym.errors import InputError
from harbor_gym.jit.tensors import DeviceRecords, as_numpy, each_leaf, kernel_types, torch_dtype
from harbor_gym.simulation.arguments import as_floats
from harbor_gym.simulation.host import Host


class Mirror(Host):
    """An array is copied to the device when a launch first needs it. Until `to_host`, only the copy then counts."""

    has_tensors = True

    def __init__(self, num_boats: int, threads: int, device: torch.device) -> None:
        super().__init__(num_boats, threads)
        self.device = device
        self._copies: dict[int, tuple[np.ndarray, Any]] = {}
        self._launchers: dict[Any, Callable[..., None]] = {}

    def launch(self, per_boat: Callable[..., None], *arguments: Any, mask: Any = None) -> None:
        """Tensors must be contiguous, and arrays stand for their copies."""
        arguments, key = self.of(arguments), (per_boat, mask is None)
        if key not in self._launchers:
            self._launchers[key] = self._launcher(per_boat, kernel_types(mask, arguments))
        if self.num_boats:
            self._launchers[key](self.num_boats, mask, arguments)

    def _launcher(self, per_boat: Callable[..., None], types: tuple[Any, ...]) -> Callable[..., None]:
        if self.device.type == "cpu":
            run = partial(super().launch, per_boat)
            return lambda _, mask, arguments: run(*self.as_numpy(arguments), mask=as_numpy(mask))
        from harbor_gym.jit import cuda

        return cuda.launcher(per_boat, types, self.device)

    def resized(self, num_boats: int) -> "Mirror":
        return Mirror(num_boats, 1, self.device)

    def empty(self, shape: Any, dtype: Any = np.float64) -> torch.Tensor:
        return torch.empty(shape, dtype=torch_dtype(dtype), device=self.device)

    def as_floats(self, name: str, values: Any, shape: tuple[int, ...], one_row: bool = False) -> torch.Tensor:
        """The numbers in a tensor go unchecked, since the host would have to wait for them."""
        if not isinstance(values, torch.Tensor):
            return self.upload(as_floats(name, values, shape, one_row=one_row))
        if values.shape not in (shape, shape[1:] if one_row else shape) or values.is_complex():
            raise InputError(f"{name} must be real, with shape {shape}, not {values.dtype} of {tuple(values.shape)}")
        return self.empty(shape).copy_(values.detach())

    def as_mask(self, mask: Any) -> torch.Tensor:
        chosen = self.empty(self.num_boats, np.bool_)
        if mask is None:
            return chosen.fill_(True)
        if isinstance(mask, torch.Tensor) and mask.dtype == torch.bool and mask.shape == chosen.shape:
            return chosen.copy_(mask)
        return self.upload(super().as_mask(as_numpy(mask)))

    def of(self, array: Any) -> Any:
        return each_leaf(self._copy_of, array)

    def _copy_of(self, value: Any) -> Any:
        if not isinstance(value, np.ndarray):
            return value
        if id(value) not in self._copies:
            self._copies[id(value)] = value, self.upload(value)
        return self._copies[id(value)][1]

    def upload(self, array: Any) -> Any:
        if isinstance(array, tuple | dict):
            return each_leaf(self.upload, array)
        if not isinstance(array, np.ndarray):
            return array
        if array.dtype.names:
            return DeviceRecords(self.upload(_as_bytes(array)), array.dtype)
        with torch.inference_mode(False):  # or it could never be written to outside that mode
            return torch.tensor(np.ascontiguousarray(array), device=self.device).reshape(array.shape)

    def copy(self, array: Any) -> Any:
        return array.clone()

    def take_columns(self, rows: Any, columns: np.ndarray) -> Any:
        return rows.index_select(1, self.of(columns))

    def as_numpy(self, values: Any) -> Any:
        return each_leaf(as_numpy, values)

    def to_host(self) -> None:
        """This waits for the device."""
        for array, copy in self._copies.values():
            if not array.flags.writeable:
                continue
            if isinstance(copy, DeviceRecords):
                _as_bytes(array)[:] = as_numpy(copy.rows)
            else:
                array[...] = as_numpy(copy)
        self._copies.clear()

    def forget(self, array: np.ndarray) -> None:
        self._copies.pop(id(array), None)

    def __getstate__(self) -> dict[str, Any]:
        copies = [(array, as_numpy(copy)) for array, copy in self._copies.values()]  # torch cannot pickle uint32
        return super().__getstate__() | {"_launchers": {}, "_copies": copies}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._copies = {id(array): (array, self.upload(copy)) for array, copy in state["_copies"]}


def _as_bytes(records: np.ndarray) -> np.ndarray:
    return records[..., np.newaxis].view(np.uint8)
