"""The base class of every task, bundled or the user's own."""

from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harbor_gym.errors import InputError, idle_option, refuse_unknown_options
from harbor_gym.naval.loading import is_several
from harbor_gym.simulation import SIMULATION_OPTIONS, Simulation
from harbor_gym.specs.files import Spec, validate
from harbor_gym.specs.harbor_file import Berth
from harbor_gym.specs.weather import CALM, refuse_idle_keys
from harbor_gym.tasks import checks
from harbor_gym.tasks.kernels.levers import plain_levers
from harbor_gym.tasks.kernels.routine import Routine


class Task:
    """Where episodes start, what is observed and rewarded, and what ends them, for a whole batch of boats.

    A subclass names its observations and reward terms and implements `start`, `observe`, `outcomes` and
    `reward_terms`. The environment does the rest: stepping, resets, the time limit, divergence and weighting.
    """

    class Options(Spec):
        """The task's own options. Subclass it, as a pydantic model, to add some."""

    defaults: ClassVar[Mapping[str, Any]] = {"boat": "runabout"}
    """Defaults for the simulation's options: boat, harbor, dof, the weather keys and so on."""
    env_defaults: ClassVar[Mapping[str, Any]] = {}
    """Defaults for the options that every environment has, such as `action_delay_s`."""
    reward_weights: ClassVar[Mapping[str, float]] = {}
    """The name and default weight of each reward term."""
    drawn_options: ClassVar[Sequence[str]] = ()
    """Those of its own options that a reset may change for one episode. `start` reads them from `draws`."""
    pilot: ClassVar[str | None] = None
    """A scripted policy, as "module:callable". Called with the task, it returns a map from observations to actions."""

    envelope_element: ClassVar[str] = "wind"
    """What `harbor-gym envelope` varies unless told: "wind" or "waves"."""

    control_step_s: float = 0.5
    time_limit_s: float = 120.0
    observation_names: Sequence[str] = ()
    observation_units: Sequence[str] = ()
    """What 1 stands for in each observation, such as "m/s" or "boat lengths". Exported policies list them."""
    observation_limit: float = 10.0
    """Observations are clipped to plus and minus this."""
    goal_columns: Sequence[str] = ()
    """The columns of a goal-conditioned task's goals."""
    mirror_images: Mapping[str, str] = {}
    """What observations and actions become when all is mirrored: another's name, with a minus sign for its opposite."""
    slots_per_world = 1
    """So many neighbouring boats share a world, and start and end together."""
    has_detents = False
    """Whether the actions are real levers, with a neutral detent and an idle notch."""

    # A bundled task's compiled functions, and the names of what they give.
    routine: ClassVar[Routine] = Routine()
    offered_observations: Mapping[str, str] = {}  # with their units
    routine_terms: tuple[str, ...] = ()
    routine_metrics: tuple[str, ...] = ()
    _hidden_observations: tuple[str, ...] = ()  # the environment sets them from `hide`; `observe` still gives all
    _imperfections: np.ndarray | None = None  # and what each episode drew of those

    def __init__(self, num_boats: int, **options: Any) -> None:
        refuse_unknown_options(options, self.option_names())
        own = {key: options.pop(key) for key in self.Options.model_fields if key in options}
        self.options: Any = validate(self.Options, own, "options")
        self.draws: Any = SimpleNamespace(**dict(self.options))
        """The options as they stand for the coming episodes."""
        settings = {**CALM, **self.defaults, **options}
        if is_several(settings.get("boat")) and "any_boat" not in self.Options.model_fields:
            raise InputError(
                "boat: several boats are for fleet, traffic, arrival, departure, docking-v1 and crosswind-v1"
            )
        self.sim = sim = self.make_simulation(num_boats, settings)
        refuse_idle_keys(sim.weather, options)  # a default may lie idle
        if options.get("separate_throttles") and all(len(boat.engines) < 2 for boat in sim.boats):
            reason = f"it needs a boat with a second engine, which {sim.boat.name} lacks"
            raise idle_option("separate_throttles", reason)
        self.goal = np.zeros((num_boats, 3))
        """North, east and heading that each boat is to reach."""
        self.action_names = self.lever_names = sim.control_names
        """The actions; and those that `levers` take, which a subclass's own `controls` may not."""
        self.levers = plain_levers([1.0] * len(sim.control_names))
        """From actions to controls: a row for each of the fleet's models."""
        self.make_arrays()

    def make_arrays(self) -> None:
        """Again, once a subclass has named its actions and terms."""
        count = self.sim.num_boats
        self.actions = np.zeros((count, len(self.action_names)))
        """The actions in force during the step just taken, and zeros after a reset. The environment sets them."""
        self.ordered_actions = np.zeros_like(self.actions)
        """The agent's last actions as it gave them, which `action_delay_s` may still be holding back."""
        self._verdicts = np.zeros(count, np.int64), np.zeros((len(self.routine_terms), count))

    @classmethod
    def option_names(cls) -> set[str]:
        return {*SIMULATION_OPTIONS, *cls.Options.model_fields}

    def make_simulation(self, num_boats: int, options: dict[str, Any]) -> Simulation:
        return self.build_simulation(num_boats=num_boats, **options)

    def build_simulation(self, **options: Any) -> Simulation:
        return Simulation(**options)

    def start(self, mask: NDArray[np.bool_]) -> None:
        """Place the masked boats and set their goals. They have just been reset, with new weather."""
        raise NotImplementedError

    def controls(self, actions: NDArray[np.float64]) -> NDArray[np.float64]:
        """The boat's controls for these actions, which are finite and within [-1, 1]. Changes no state."""
        return actions

    def observe(self) -> Any:
        """A new array with a row per boat and a column per observation name, or a table by name. Changes no state."""
        raise NotImplementedError

    def outcomes(self) -> NDArray[np.integer]:
        """Each boat's `Outcome` after the step just taken. Called once per step, before `reward_terms`."""
        raise NotImplementedError

    def reward_terms(self, outcomes: NDArray[np.integer]) -> Mapping[str, NDArray[np.floating]]:
        """The unweighted value of each term, for each boat, for the step just taken."""
        raise NotImplementedError

    def metrics(self) -> Mapping[str, NDArray[np.floating]]:
        """Figures about each boat's episode so far, reported when it ends. Names carry their units."""
        return {}

    def cost(self) -> ArrayLike:
        """Each boat's cost in the step just taken, for constrained learning."""
        return 0.0

    def changed_rules(self) -> dict[str, Any]:
        """The thresholds that differ from the task's published rules. Every score lists them."""
        return {}

    def context(self) -> dict[str, NDArray[Any]]:
        """What each boat's episode drew, under the names of the options."""
        spreads = {f"{name}_spread": factor - 1 for name, factor in self.sim.spreads().items()}
        steps = np.zeros(self.sim.num_boats) if self._imperfections is None else self._imperfections["delay_steps"]
        return self.sim.conditions() | spreads | {"action_delay_s": steps * self.control_step_s}

    def draws_with(self, changes: Mapping[str, Any]) -> Any:
        """A checked copy of `draws`."""
        now = {name: value for name, value in vars(self.draws).items() if name in self.Options.model_fields}
        return SimpleNamespace(**vars(self.draws) | dict(validate(self.Options, now | dict(changes), "options")))

    @property
    def durations_s(self) -> NDArray[np.float64]:
        """Of each boat's episode so far."""
        return self.sim.time_s

    def handling_cards(self) -> dict[str, NDArray[Any]]:
        """What the agent is told of each of `sim.boats`, if it is told anything."""
        return {}

    def berth_of(self, index: int) -> Berth | None:
        """The berth that this boat is making for, if the task has berths."""
        return None

    def hard_landings_of(self, index: int) -> tuple[int, int] | None:
        """How many this boat has had and how many are allowed, if the task counts them."""
        return None

    def episode_arrays(self) -> tuple[NDArray[Any], ...]:
        """All that an episode changes, slot by slot, where the task knows it."""
        return ()

    def twin(self, num_boats: int) -> Any:
        """Boats on flat water for a planner to copy this task's into, if the task can be copied."""
        return None

    @property
    def kit(self) -> Any:
        """The arrays that the routine's functions take."""
        return ()

    def overrides(self, method: str) -> bool:
        """Whether the step must call this method, since the routine does not do its work."""
        return True

    def prepare_starts(self) -> None:
        """Bring the kit up to date with the task's attributes, and with the weather of the coming reset."""

    def offer_observations(self, units: Mapping[str, str]) -> None:
        """Name what `observe` computes, so that a subclass can drop or reorder names in `observation_names`."""
        self.offered_observations = dict(units)
        self._offered_names, self._offered_units = tuple(units), tuple(units.values())
        if not self.observation_names:
            self.observation_names = self._offered_names
        if not self.observation_units:
            self.observation_units = self._offered_units

    def listed_observations(self, offered: NDArray[np.floating]) -> NDArray[Any]:
        """The columns of `offered` that `observation_names` lists, in its order."""
        if self.observation_names is self._offered_names:
            return offered
        columns = {name: column for column, name in enumerate(self._offered_names)}
        return offered[:, [columns[name] for name in self.observation_names if name in columns]]

    def start_by_hand(self, mask: NDArray[np.bool_]) -> None:
        """Call a `start` that is not the routine's, and take up what it has done."""
        self.start(mask.copy())

    def assess(self) -> tuple[NDArray[np.integer], NDArray[np.float64]]:
        """Outcomes, and the terms as rows in the order of `reward_weights`. The environment calls this."""
        task = type(self).__name__
        outcomes = checks.outcome_codes(self.per_boat(self.outcomes(), f"{task}.outcomes"), f"{task}.outcomes")
        named = checks.table(self.reward_terms(outcomes.copy()), f"{task}.reward_terms")
        if named.keys() != self.reward_weights.keys():
            self._check_term_names(named)
        return outcomes, checks.rows(named, self.reward_weights, self.sim, f"{task}.reward_terms")

    def _check_term_names(self, named: Mapping[str, Any]) -> None:
        """A term may go without a weight only if a subclass has dropped it from those of its base."""
        inherited = {name for base in type(self).__mro__ for name in vars(base).get("reward_weights", ())}
        if odd := (self.reward_weights.keys() - named.keys()) | (named.keys() - inherited - {*self.reward_weights}):
            raise InputError(
                f"{type(self).__name__}.reward_terms gave {sorted(named)}, but reward_weights has "
                f"{sorted(self.reward_weights)}; they differ in {sorted(odd)}"
            )

    def per_boat(self, values: ArrayLike, source: str) -> NDArray[np.float64]:
        """`values` as one finite number for each boat, or an error naming their `source`."""
        return checks.per_boat(values, self.sim, source)
