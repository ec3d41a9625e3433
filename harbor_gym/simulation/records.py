"""The records that hold a batch of boats, and running a kernel over them."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numba
import numpy as np

from harbor_gym.jit.compiling import loop_over_boats
from harbor_gym.jit.threads import run_split
from harbor_gym.naval.boat import Boat
from harbor_gym.physics.fleet import Fleet
from harbor_gym.physics.obstacles import Scene
from harbor_gym.specs.harbor import Harbor
from harbor_gym.specs.weather import Weather


class Records:
    boat: Boat
    harbors: tuple[Harbor, ...]
    """Each boat is in one of them. Empty on open water."""
    weather: Weather
    control_names: tuple[str, ...]
    boat_control_names: tuple[str, ...]
    """The boat's own controls, which differ from `control_names` under a joystick."""
    idle_shares: dict[str, float]
    """For each throttle, the least setting that it follows in gear, if `idle` is on."""
    idle: bool
    joystick: bool
    num_boats: int
    dof: int
    threads: int
    model: np.ndarray
    scene: Scene
    states: np.ndarray
    contacts: np.ndarray
    seas: np.ndarray
    """One for each boat once any has had waves. Until then they share an empty one."""
    _has_waves: bool
    _climate: np.ndarray
    _resting: np.ndarray

    @property
    def harbor(self) -> Harbor | None:
        """The harbour, or of several the one that the first boat is in."""
        return self.harbors[self.contacts["harbor"][0] if self.num_boats else 0] if self.harbors else None

    def run(self, kernel: Callable[..., None], *arguments: Any) -> None:
        """Call `kernel(start, stop, *arguments)` over the batch, split among the threads."""
        if self.threads == 1:
            kernel(0, self.num_boats, *arguments)
        else:
            run_split(kernel, self.num_boats, self.threads, arguments)

    def launch(self, per_boat: Callable[..., None], *arguments: Any, mask: np.ndarray | None = None) -> None:
        """Call the compiled `per_boat(index, *arguments)` for every boat, or for those in `mask`.

        The arguments must have the same types at each call, layout included. They are matched to compiled code only
        once, since that takes numba longer than one boat's physics.
        """
        loop = self._compiled.get((per_boat, mask is None))
        if loop is None:
            types = tuple(map(numba.typeof, (0, 0, mask, arguments)))
            loop = self._compiled[per_boat, mask is None] = loop_over_boats(per_boat).compile(types)
        if self.threads == 1:
            loop(0, self.num_boats, mask, arguments)
        else:
            run_split(loop, self.num_boats, self.threads, (mask, arguments))

    @property
    def fleet(self) -> Fleet:
        """The arrays, as kernels take them."""
        optional = self.seas if self.dof == 6 else None, self.joystick or None
        return Fleet(self.model, self._climate, self._resting, self.scene, self.states, self.contacts, *optional)

    @cached_property
    def _compiled(self) -> dict[Any, Callable[..., None]]:
        return {}

    @cached_property
    def _controls(self) -> np.ndarray:
        """Where each step puts its checked controls."""
        return np.empty((self.num_boats, len(self.control_names)))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("_compiled", "_controls")}
