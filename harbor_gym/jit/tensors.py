"""Torch tensors as the arguments of kernels."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
import torch


def torch_dtype(dtype: Any) -> torch.dtype:
    return getattr(torch, np.dtype(dtype).name)


class DeviceRecords:
    """An array of records, for which torch has no type, as a row of bytes each."""

    def __init__(self, rows: torch.Tensor, dtype: np.dtype) -> None:
        self.rows, self.dtype = rows, dtype

    def __getitem__(self, field: str) -> torch.Tensor:
        """A view of a number, or a row of them, in every record."""
        kind, offset = self.dtype.fields[field][:2]  # type: ignore[index]
        columns = self.rows[:, offset : offset + kind.itemsize].view(torch_dtype(kind.base))
        return columns if kind.shape else columns[:, 0]


def each_leaf(change: Callable[[Any], Any], value: Any) -> Any:
    """The same nest of tuples and dicts, with all else changed."""
    if isinstance(value, tuple):
        parts = [each_leaf(change, part) for part in value]
        return getattr(value, "_make", tuple)(parts)
    return {key: each_leaf(change, part) for key, part in value.items()} if isinstance(value, dict) else change(value)


def as_numpy(value: Any) -> Any:
    """A tensor as an array, which on the CPU shares its memory. Anything else stays as it is."""
    if isinstance(value, DeviceRecords):
        return as_numpy(value.rows).reshape(-1).view(value.dtype).reshape(value.rows.shape[:-1])
    return value.numpy(force=True) if isinstance(value, torch.Tensor) else value


def kernel_types(mask: torch.Tensor | None, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """numba's types for a launch: of the number of boats, the mask and the arguments."""

    def example(value: Any) -> Any:
        if isinstance(value, DeviceRecords):
            return np.empty((1,) * (value.rows.ndim - 1), value.dtype)
        if isinstance(value, torch.Tensor):
            return np.empty((1,) * value.ndim, str(value.dtype).removeprefix("torch."))
        return value

    return tuple(map(numba.typeof, each_leaf(example, (0, mask, arguments))))
