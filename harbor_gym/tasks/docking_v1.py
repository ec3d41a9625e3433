"""Docking as a seaman must do it: by a real lever and noisy instruments, with a delay, and with good manners."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from harbor_gym.harbors.generated.layouts import generate_harbors
from harbor_gym.harbors.generated.seeds import SeedRange, layout_seeds
from harbor_gym.naval.loading import load_boat
from harbor_gym.simulation import Floats, Simulation
from harbor_gym.tasks.berthing.approaches import ANY, Plan
from harbor_gym.tasks.berthing.fairways import has_entrance, plan_fairways
from harbor_gym.tasks.berthing.instruments import ERRORS, MEMORY_ROWS, order_names
from harbor_gym.tasks.berthing.manners import TALLY
from harbor_gym.tasks.berthing.observations import RANGES, SITUATION
from harbor_gym.tasks.berthing.rules import Rules
from harbor_gym.tasks.berthing.seaman_routine import PANEL, SEAMAN, SeamanKit, read
from harbor_gym.tasks.docking import Crosswind, Docking
from harbor_gym.tasks.kernels.levers import build_levers
from harbor_gym.tasks.kernels.routine import Verdicts

_REAL_BOAT = {"idle": True, "mass_spread": 0.15, "drag_spread": 0.2, "thrust_spread": 0.15, "windage_spread": 0.2}
_SpeedLimit = Annotated[float, Field(gt=0, le=100)]


class SeamanRules(Rules):
    hold_in_neutral: bool = True
    neighbour_speed_m_s: Annotated[float, Field(ge=0, le=100)] = 0.15
    speed_limit_m_s: _SpeedLimit = 1.3


class CrosswindRules(SeamanRules):
    speed_limit_m_s: _SpeedLimit = 1.8  # a boat needs more way on to keep its bow up to a breeze


class DockingV1(Docking):
    """Dock as a careful skipper would, from a real boat's instruments and levers."""

    class Options(SeamanRules, Docking.Options):
        instrument_error: Annotated[float, Field(ge=0, le=100)] = 1.0
        harbor_seeds: SeedRange | None = None

    defaults: ClassVar[Mapping[str, Any]] = {**Docking.defaults, **_REAL_BOAT}
    env_defaults: ClassVar[Mapping[str, Any]] = {"action_delay_s": (0.0, 0.8)}
    # Were a crash dearer than trying earns, a beginner would learn to wait outside.
    reward_weights: ClassVar[Mapping[str, float]] = {
        **Docking.reward_weights,
        "contact": -0.25,
        "crash": -1.0,
        "gear_reversal": -0.12,
        "gear_engagement": -0.036,
        "helm": -0.046,
        "overspeed": -0.3,
    }
    pilot = "harbor_gym.policies.docking_pilot:LeverPilot"
    routine = SEAMAN
    _published_rules: ClassVar[type[Rules]] = SeamanRules

    def __init__(self, num_boats: int, **options: Any) -> None:
        self._seeds = layout_seeds(options.get("harbor", self.defaults.get("harbor")), options.get("harbor_seeds"))
        super().__init__(num_boats, **options)
        sim, names = self.sim, self.action_names
        idle_shares = sim.boat.idle_shares(any(name.startswith("throttle_") for name in names))
        self.levers = build_levers(
            names, {name: sim.idle * idle for name, idle in idle_shares.items()}, self.throttle_limit
        )
        self.course["engines"] = max(len(sim.boat.engines), 1)
        self._errors = self.options.instrument_error * np.array(list(ERRORS.values()))
        self._panels = np.zeros(1, PANEL)
        self._memories, self._tallies = np.zeros((num_boats, MEMORY_ROWS, len(names))), np.zeros(num_boats, TALLY)

    def make_simulation(self, num_boats: int, options: dict[str, Any]) -> Simulation:
        if self._seeds:
            boat = load_boat(options["boat"])
            options = options | {"boat": boat, "harbor": generate_harbors(self._seeds, boat.length_m, boat.beam_m)}
        return super().make_simulation(num_boats, options)

    def _plan(self, choice: str) -> Plan:
        sim = self.sim
        if choice == ANY or self._seeds or len(sim.harbors) > 1 or has_entrance(self.harbor, sim.boat.length_m):
            return plan_fairways(sim, choice)
        return super()._plan(choice)

    def _observation_units(self) -> dict[str, str]:
        return SITUATION | dict.fromkeys(order_names(self.action_names), "1") | RANGES

    @property
    def kit(self) -> Any:
        return self._seaman_kit()

    def _seaman_kit(self) -> SeamanKit:
        return SeamanKit(super().kit, self.levers, self._errors, self._panels, self._memories, self._tallies)

    @property
    def verdicts(self) -> Verdicts:
        return Verdicts(self.as_actions(self.ordered_actions), self._outcomes, self._terms)

    def readings(self) -> dict[str, Floats]:
        """What each boat's instruments say now, errors included. A ray that meets nothing reads infinity."""
        sim, panels = self.sim, np.empty(self.sim.num_boats, PANEL)
        sim.launch(read, sim.fleet, self._seaman_kit(), panels)
        return dict(zip(ERRORS, panels["readings"].T.copy(), strict=True))

    def copy_from(self, other: Docking, boats: ArrayLike, nominal: bool = False) -> None:
        super().copy_from(other, boats, nominal)
        assert isinstance(other, DockingV1)
        self._memories[:], self._tallies[:] = other._memories[np.asarray(boats)], other._tallies[np.asarray(boats)]


class CrosswindV1(DockingV1, Crosswind):
    """The same in a gusty breeze across the berth."""

    class Options(CrosswindRules, DockingV1.Options):
        pass

    defaults: ClassVar[Mapping[str, Any]] = {**Crosswind.defaults, **_REAL_BOAT}
    reward_weights: ClassVar[Mapping[str, float]] = {
        **DockingV1.reward_weights,
        **Crosswind.reward_weights,
        # This wind takes more use of the gears and the helm. At the usual prices a beginner would rather crash.
        "gear_reversal": -0.06,
        "gear_engagement": -0.012,
        "helm": -0.02,
    }
    _published_rules: ClassVar[type[Rules]] = CrosswindRules
