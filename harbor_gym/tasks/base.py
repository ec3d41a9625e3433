"""The base class of every task, bundled or the user's own."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harbor_gym.errors import InputError, refuse_unknown_options
from harbor_gym.outcome import Outcome
from harbor_gym.simulation import SIMULATION_OPTIONS, Simulation
from harbor_gym.specs.files import Spec, validate


class Task:
    """Where episodes start, what is observed and rewarded, and what ends them, for a whole batch of boats.

    A subclass names its observations and reward terms and implements `start`, `observe`, `outcomes` and
    `reward_terms`. The environment does the rest: stepping, resets, the time limit, divergence and weighting.
    """

    class Options(Spec):
        """The task's own options. Subclass it, as a pydantic model, to add some."""

    defaults: ClassVar[Mapping[str, Any]] = {"boat": "runabout"}
    """Defaults for the simulation's options: boat, harbor, dof, the weather keys and so on."""
    reward_weights: ClassVar[Mapping[str, float]] = {}
    """The name and default weight of each reward term."""
    pilot: ClassVar[str | None] = None
    """A scripted policy, as "module:callable". Called with the task, it returns a map from observations to actions."""

    control_step_s: float = 0.5
    time_limit_s: float = 120.0
    observation_names: Sequence[str] = ()
    observation_units: Sequence[str] = ()
    """What 1 stands for in each observation, such as "m/s" or "boat lengths". Exported policies list them."""
    observation_limit: float = 10.0
    """Observations are clipped to plus and minus this."""

    def __init__(self, num_boats: int, **options: Any) -> None:
        refuse_unknown_options(options, self.option_names())
        own = {key: options.pop(key) for key in self.Options.model_fields if key in options}
        self.options: Any = validate(self.Options, own, "options")
        self.sim = self.make_simulation(num_boats, {**self.defaults, **options})
        self.goal = np.zeros((num_boats, 3))
        """North, east and heading that each boat is to reach."""
        self.action_names = self.sim.control_names
        self.actions = np.zeros((num_boats, len(self.action_names)))
        """The actions in force during the step just taken, and zeros after a reset. The environment sets them."""

    @classmethod
    def option_names(cls) -> set[str]:
        return {*SIMULATION_OPTIONS, *cls.Options.model_fields}

    def make_simulation(self, num_boats: int, options: dict[str, Any]) -> Simulation:
        return Simulation(num_boats=num_boats, **options)

    def start(self, mask: NDArray[np.bool_]) -> None:
        """Place the masked boats and set their goals. They have just been reset, with new weather."""
        raise NotImplementedError

    def controls(self, actions: NDArray[np.float64]) -> NDArray[np.float64]:
        """The boat's controls for these actions, which are finite and within [-1, 1]. Changes no state."""
        return actions

    def observe(self) -> NDArray[np.floating]:
        """A new array with a row per boat and a column per observation name. Changes no state."""
        raise NotImplementedError

    def outcomes(self) -> NDArray[np.integer]:
        """Each boat's `Outcome` after the step just taken. Called once per step, before `reward_terms`."""
        raise NotImplementedError

    def reward_terms(self, outcomes: NDArray[np.integer]) -> Mapping[str, NDArray[np.floating]]:
        """The unweighted value of each term, for each boat, for the step just taken."""
        raise NotImplementedError

    def assess(self) -> tuple[NDArray[np.integer], NDArray[np.float64]]:
        """Outcomes, and the terms as rows in the order of `reward_weights`. Compiled tasks override this instead."""
        outcomes = self.per_boat(self.outcomes(), "outcomes").astype(np.int64)
        if outcomes.min() < min(Outcome) or outcomes.max() > max(Outcome):
            raise InputError(f"outcomes gave {np.unique(outcomes)}, not all of which are codes of Outcome")
        named = self.reward_terms(outcomes)
        if named.keys() != self.reward_weights.keys():
            raise InputError(f"reward_terms gave {sorted(named)}, but reward_weights has {sorted(self.reward_weights)}")
        terms = np.empty((len(named), self.sim.num_boats))
        for row, name in enumerate(self.reward_weights):
            terms[row] = self.per_boat(named[name], f"reward term {name!r}")
        return outcomes, terms

    def metrics(self) -> Mapping[str, NDArray[np.floating]]:
        """Figures about each boat's episode so far, reported when it ends. Names carry their units."""
        return {}

    def per_boat(self, values: ArrayLike, source: str) -> NDArray[np.float64]:
        """`values` as one finite number for each boat, or an error naming their `source`."""
        array = np.asarray(values, dtype=np.float64)
        if array.shape not in ((), (self.sim.num_boats,)):
            raise InputError(
                f"{source} must give one number per boat, shape ({self.sim.num_boats},), not {array.shape}"
            )
        if not (np.isfinite(array) | self.sim.diverged).all():
            raise InputError(f"{source} gave a value that is not a finite number")
        return np.broadcast_to(array, self.sim.num_boats)
