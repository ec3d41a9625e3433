"""Policies with memory, which are told when an episode starts."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harbor_gym.errors import InputError

Policy: TypeAlias = Callable[[Any], NDArray[Any]]
"""From a batch's observations to its actions. One with memory also has `reset(mask)`."""

PREDICT_KEYWORDS = ("state", "episode_start", "deterministic")


def announce_starts(policy: Policy, mask: NDArray[np.bool_]) -> None:
    """Tell the policy that these boats' next observations are the first of an episode."""
    if reset := getattr(policy, "reset", None):
        reset(mask.copy())


class Predictor:
    """A function as a policy. It is given `keywords` as Stable-Baselines3's `predict` is, and may return a state."""

    def __init__(self, function: Callable[..., Any], keywords: Sequence[str] = (), owner: Any = None) -> None:
        self._function, self._keywords, self._owner = function, keywords, owner
        self._state: Any = None
        self._starts = np.zeros(0, np.bool_)  # empty before the first call, which may be for any number of boats

    def reset(self, mask: ArrayLike | None = None) -> None:
        """The next observations of the masked boats, or of all, begin an episode."""
        announce_starts(self._owner, np.asarray(mask))
        if mask is None or np.all(mask):
            self._state, self._starts = None, np.zeros(0, np.bool_)
        elif len(self._starts):
            self._starts |= np.asarray(mask, np.bool_)

    def __call__(self, observations: Any) -> NDArray[Any]:
        count = self._count(observations)
        if count != len(self._starts):
            if self._state is not None:
                raise InputError(f"this policy remembers {len(self._starts)} episodes, not {count}; call its reset()")
            self._starts = np.ones(count, np.bool_)
        offered = {"state": self._state, "episode_start": self._starts, "deterministic": True}
        result = self._function(observations, **{name: offered[name] for name in self._keywords})
        self._starts = np.zeros(count, np.bool_)
        actions, self._state = result if isinstance(result, tuple) and len(result) == 2 else (result, None)
        return actions

    def _count(self, observations: Any) -> int:
        return len(next(iter(observations.values())) if isinstance(observations, Mapping) else observations)


def as_policy(found: Any) -> Predictor:
    """A user's function, method or object. What is called is given those of `predict`'s keywords that it takes."""
    owner, predict = getattr(found, "__self__", found), getattr(found, "predict", None)
    if hasattr(owner, "reset") and not inspect.signature(owner.reset).parameters:
        raise InputError(
            f"{type(owner).__name__}.reset takes no mask. A policy acts for many boats at once: give it reset(mask), "
            "which forgets the masked boats' episodes"
        )
    function = predict if predict and (_keywords_of(predict) or not callable(found)) else found
    return Predictor(function, _keywords_of(function), owner)


def _keywords_of(function: Callable[..., Any]) -> list[str]:
    try:
        named = list(inspect.signature(function).parameters.values())[1:]
    except ValueError:  # compiled functions have no signature
        return []
    takes_all = getattr(function, "__name__", "") == "predict" and any(each.kind is each.VAR_KEYWORD for each in named)
    return [name for name in PREDICT_KEYWORDS if takes_all or any(each.name == name for each in named)]
