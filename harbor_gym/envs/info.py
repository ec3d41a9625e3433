"""An environment's `info`, whose keys and types are the same at every reset and step."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harbor_gym.envs.step import SUCCESS, Stepped
from harbor_gym.errors import InputError

Columns = dict[str, NDArray[Any]]
# Gymnasium and Stable-Baselines3 add these to an info.
_LIBRARY_KEYS = ("episode", "final_info", "final_obs", "terminal_observation", "TimeLimit.truncated")


class Info:
    def __init__(self, task_name: str, term_names: Sequence[str], metric_names: Sequence[str]) -> None:
        self._source, self._has_own_metrics = f"{task_name}.metrics", False
        self._term_keys, self._figure_keys = tuple(f"reward_{name}" for name in term_names), ("cost", *metric_names)

    @property
    def metric_names(self) -> tuple[str, ...]:
        return self._figure_keys[1:]

    def columns(self, outcomes: Any, weighted: Any, figures: Any) -> Columns:
        """Each key's value for every boat, from the parts of a `Stepped`. They may be arrays or tensors."""
        columns = {"outcome": outcomes, "is_success": outcomes == SUCCESS}
        columns.update(zip(self._term_keys, weighted, strict=False))
        columns.update(zip(self._figure_keys, figures, strict=True))
        return columns

    def of_one_boat(self, step: Stepped) -> dict[str, Any]:
        """TorchRL needs each value to have a dtype, and Gymnasium would batch `np.bool_` into an array of objects."""
        info = {"outcome": step.outcomes[0], "is_success": np.array(step.outcomes.item() == SUCCESS)}
        info.update(zip(self._term_keys, step.weighted.flat))  # noqa: B905 (the keyword costs a fiftieth of a step)
        info.update(zip(self._figure_keys, step.figures.flat))  # noqa: B905
        return info

    def in_order(self, metrics: Mapping[str, Any]) -> list[Any]:
        """A task's own metrics in the order that they first came in, with their names checked."""
        if not self._has_own_metrics:
            for name in metrics:
                if name in ("outcome", "is_success", "cost", *self._term_keys, *_LIBRARY_KEYS) or name.startswith("_"):
                    raise InputError(f"{self._source} gave {name!r}, a key that info keeps for other uses; rename it")
            self._figure_keys, self._has_own_metrics = ("cost", *metrics), True
        if metrics.keys() != set(names := self.metric_names):
            raise InputError(
                f"{self._source} gave {sorted(metrics)}, having given {sorted(names)}; "
                "info needs the same names at every reset and step"
            )
        return [metrics[name] for name in names]


def by_boat(columns: Columns, boats: NDArray[np.intp] | slice = slice(None)) -> list[dict[str, Any]]:
    """A dict of Python numbers for each of these boats."""
    keys = tuple(columns)
    rows: Iterable[tuple[Any, ...]] = zip(*(values[boats].tolist() for values in columns.values()), strict=True)
    return [dict(zip(keys, row)) for row in rows]  # noqa: B905 (the keyword adds a third to this line)
