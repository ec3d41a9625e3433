"""A user's Stable-Baselines3 model as a policy. Loading one unpickles it, and so runs whatever code it holds."""

import pickle
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from harbor_gym.errors import InputError, MissingExtraError, require
from harbor_gym.policies.memory import PREDICT_KEYWORDS, Predictor
from harbor_gym.policies.sb3_files import Sb3Files, read_settings

require("stable_baselines3", "train")

import torch  # noqa: E402
from stable_baselines3.common.policies import ActorCriticPolicy  # noqa: E402
from stable_baselines3.common.save_util import load_from_zip_file  # noqa: E402
from stable_baselines3.common.vec_env import VecNormalize  # noqa: E402

_NEEDED = ("policy_class", "policy_kwargs", "observation_space", "action_space", "use_sde")


class Sb3Policy(Predictor):
    """Deterministic, on the CPU, and behind its `VecNormalize` figures, which stay as they were saved."""

    header = None  # its file holds neither a task nor names

    def __init__(self, files: Sb3Files) -> None:
        self.vecnormalize = files.figures
        """The file that the figures came from, or `None`."""
        self._path, self._network = files.model, _load_network(files.model)
        self._normaliser = _load_normaliser(files.figures) if files.figures else None
        if self._normaliser:
            self._count(self._normaliser.observation_space.sample(), f"{files.figures} is from another training run")
        super().__init__(self._network.predict, PREDICT_KEYWORDS)

    def __call__(self, observations: Any) -> NDArray[Any]:
        """For one observation or a batch."""
        observations = observations if isinstance(observations, Mapping) else np.asarray(observations)
        self._count(observations)
        return super().__call__(self._normaliser.normalize_obs(observations) if self._normaliser else observations)

    def checked_for(self, observation_space: spaces.Space[Any], action_space: spaces.Box) -> Self:
        """The policy, unless it is for other spaces. The bounds of observations may differ."""
        advice = "give the task and the --set options that it was trained with; no wrapper but VecNormalize is applied"
        self._count(observation_space.sample(), advice)
        if (own := self._network.action_space) != action_space:
            raise InputError(f"{self._path} does not fit: its actions are {own}, not {action_space}; {advice}")
        return self

    def _count(self, observations: Any, advice: str = "give it one or a batch") -> int:
        """An error unless the network takes them."""
        own = self._network.observation_space
        with suppress(AssertionError, KeyError, ValueError):
            if _shapes(observations).keys() == _shapes(own).keys():
                return super()._count(observations) if self._network.is_vectorized_observation(observations) else 1
        raise InputError(
            f"{self._path} takes observations of {_describe(own)}, not {_describe(observations)}; {advice}"
        )


def _load_network(path: Path) -> Any:
    """The policy alone. The file does not name its algorithm, and a whole one would build its replay buffer."""
    unread = {key: None for key in read_settings(path) if key not in _NEEDED}
    with _reading(path, "a Stable-Baselines3 model"):
        settings, weights, _ = load_from_zip_file(path, custom_objects=unread, device="cpu")
        assert settings is not None
        make, keywords = settings["policy_class"], dict(settings["policy_kwargs"])
        if issubclass(make, ActorCriticPolicy):  # the others have it among their keywords
            keywords["use_sde"] = settings["use_sde"]
        if not isinstance(settings["action_space"], spaces.Box):
            raise InputError(f"{path} does not fit: its actions are {settings['action_space']}, and a boat's are a Box")
        network = make(settings["observation_space"], settings["action_space"], lambda _: 0.0, **keywords)
        network.load_state_dict(weights["policy"])
    _sum_in_double_precision(network)
    return network


def _load_normaliser(path: Path) -> Any:
    """`None` if it scaled only rewards. `VecNormalize.load` is this, and then wants an environment to wrap."""
    with _reading(path, "a saved VecNormalize"), path.open("rb") as file:
        normaliser = pickle.load(file)
    if not isinstance(normaliser, VecNormalize):
        raise InputError(f"{path} holds a {type(normaliser).__name__}, and not what VecNormalize.save() writes")
    return normaliser if normaliser.norm_obs else None


@contextmanager
def _reading(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except ModuleNotFoundError as error:
        if str(error.name).partition(".")[0] == "sb3_contrib":
            raise MissingExtraError(f"{path} is a model of sb3-contrib: run pip install sb3-contrib") from error
        raise InputError(
            f"{path} needs the module {error.name!r}: install it, or if it is your own give --import {error.name}"
        ) from error
    except Exception as error:  # unpickling can raise anything
        raise InputError(f"cannot load {path} as {kind}: {type(error).__name__}: {error}") from error


def _sum_in_double_precision(network: Any) -> None:
    """In single precision the batch size shows in a layer's sums, and an episode could not be replayed alone."""
    for layer in network.modules():
        if type(layer) in (torch.nn.Linear, torch.nn.Conv2d, torch.nn.LSTM):
            layer.double()
            layer.register_forward_pre_hook(lambda _, inputs: _cast(inputs, torch.float64))
            layer.register_forward_hook(lambda _, __, outputs: _cast(outputs, torch.float32))


def _cast(values: Any, dtype: Any) -> Any:
    if isinstance(values, tuple):
        return tuple(_cast(part, dtype) for part in values)
    return values.to(dtype) if torch.is_tensor(values) else values


def _shapes(whole: Any) -> dict[str, tuple[int, ...]]:
    """Of a space or of observations: by the key of a Dict one, or under "" for a plain one."""
    return {key: np.shape(part) for key, part in (whole if isinstance(whole, Mapping) else {"": whole}).items()}


def _describe(whole: Any) -> str:
    return "shape " + ", ".join(f"{key} {shape}".strip() for key, shape in _shapes(whole).items())
