"""A trained policy that NumPy alone can run, and its file: an .npz archive of arrays and one JSON header."""

import io
import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from harbor_gym.errors import InputError
from harbor_gym.specs.files import Spec, validate
from harbor_gym.storage import archive_members, check_format, write_atomically

FORMAT = 1
MAX_POLICY_BYTES = 200_000_000
ACTIVATIONS: dict[str, Any] = {"tanh": np.tanh, "relu": lambda values: np.maximum(values, 0.0)}
SQUASHES: dict[str, Any] = {"tanh": np.tanh, "clip": lambda values: np.clip(values, -1.0, 1.0)}


class PolicyHeader(Spec):
    format: int = FORMAT
    task: str
    variant: dict[str, str | bool]
    """The boat, and those of the task's options that make it a different job."""
    observation_names: tuple[str, ...]
    observation_units: tuple[str, ...] = ()
    action_names: tuple[str, ...]
    control_step_s: float = Field(gt=0)
    steps: int = Field(ge=0)
    layers: int = Field(ge=1, le=64)
    activation: Literal["tanh", "relu"]
    squash: Literal["tanh", "clip"]
    normalised_limit: float = Field(gt=0)


@dataclass(frozen=True, eq=False)
class Network:
    """A multilayer perceptron behind its normaliser. Each layer is (weight, bias), weights inputs by outputs."""

    header: PolicyHeader
    mean: NDArray[np.floating]
    std: NDArray[np.floating]
    layers: Sequence[tuple[NDArray[np.floating], NDArray[np.floating]]]

    def __call__(self, observations: ArrayLike) -> NDArray[np.float32]:
        # In double precision the batch size does not show in the actions, so one episode can be replayed alone.
        values = np.asarray(observations, np.float64)
        if values.shape[-1:] != self.mean.shape:
            raise InputError(f"this policy takes {len(self.mean)} observations, not an array of shape {values.shape}")
        limit = self.header.normalised_limit
        values = np.clip((values - self.mean) / self.std, -limit, limit)
        *hidden, (last_weight, last_bias) = self.layers
        for weight, bias in hidden:
            values = ACTIVATIONS[self.header.activation](values @ weight + bias)
        return SQUASHES[self.header.squash](values @ last_weight + last_bias).astype(np.float32)

    def save(self, path: Path) -> None:
        arrays: dict[str, Any] = {"header": self.header.model_dump_json(), "mean": self.mean, "std": self.std}
        for index, (weight, bias) in enumerate(self.layers):
            arrays |= {f"weight_{index}": weight, f"bias_{index}": bias}
        content = io.BytesIO()
        np.savez(content, **arrays)
        write_atomically(path, content.getvalue())


def read_network(path: Path) -> Network:
    """Read a policy file. Nothing in it is executed."""
    if "policy.pth" in archive_members(path):
        raise InputError(
            f"{path} is a Stable-Baselines3 model, and loading one runs code from it. If you trust it, "
            f"name it as the policy sb3:{path}"
        )
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_POLICY_BYTES:
                raise InputError(f"{path}: unpacks to more than the limit of {MAX_POLICY_BYTES:,} bytes")
        with np.load(path, allow_pickle=False) as arrays:
            header = validate(PolicyHeader, check_format(json.loads(str(arrays["header"])), path, FORMAT), path)
            layers = [(arrays[f"weight_{index}"], arrays[f"bias_{index}"]) for index in range(header.layers)]
            network = Network(header, arrays["mean"], arrays["std"], layers)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, EOFError, MemoryError, RuntimeError) as error:
        raise InputError(f"{path}: not a policy file, or a damaged one ({error})") from None
    _check_arrays(network, path)
    return network


def _check_arrays(network: Network, path: Path) -> None:
    width = len(network.header.observation_names)
    expected: list[tuple[Any, tuple[int, ...]]] = [(network.mean, (width,)), (network.std, (width,))]
    for index, (weight, bias) in enumerate(network.layers, 1):
        outputs = len(network.header.action_names) if index == len(network.layers) else np.size(bias)
        expected += [(weight, (width, outputs)), (bias, (outputs,))]
        width = outputs
    if any(np.shape(array) != shape or array.dtype.kind != "f" for array, shape in expected):
        raise InputError(f"{path}: the arrays do not form the network that the header describes")
    if not all(np.isfinite(array).all() for array, _ in expected) or (network.std <= 0).any():
        raise InputError(
            f"{path}: holds weights or statistics that are not finite, or a deviation that is not positive"
        )
