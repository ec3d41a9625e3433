"""Docking and Crosswind: bring a boat from the fairway to rest in its berth without a hard knock."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, ClassVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from harbor_gym.errors import InputError, warn_ignored
from harbor_gym.simulation import Floats, Simulation
from harbor_gym.simulation.arguments import Mask
from harbor_gym.specs.files import validate
from harbor_gym.specs.harbor import Harbor
from harbor_gym.specs.harbor_file import Berth
from harbor_gym.specs.weather import MATCHING, WEATHER_KEYS, Weather
from harbor_gym.tasks import checks
from harbor_gym.tasks.base import Task
from harbor_gym.tasks.berthing.approaches import Plan, every_berth, manners_for, plan_approaches
from harbor_gym.tasks.berthing.docking_routine import DOCKING, DockingKit, adopt
from harbor_gym.tasks.berthing.observations import PRIVILEGED, RANGES, RAY_LENGTHS, RAYS, SITUATION
from harbor_gym.tasks.berthing.records import COURSE, EPISODE
from harbor_gym.tasks.berthing.rules import TERMS, Rules, ending_terms, write_rules
from harbor_gym.tasks.compiled import CompiledTask
from harbor_gym.tasks.kernels.levers import plain_levers

SHORTEST_LIMIT_S = 120.0
LIMIT_S_PER_M = 16.0
_QUICK_BOAT_M = 4.0
_FURLED = {"sail_hoist": -1.0, "sail_angle": 0.0}


class Docking(CompiledTask):
    """Bring a boat to rest in its berth, in a light wind."""

    class Options(Rules):
        berth: str | None = None
        throttle_limit: Annotated[float, Field(gt=0, le=1)] | None = None
        easy_starts: Annotated[float, Field(ge=0, le=1)] = 0.0

    defaults: ClassVar[Mapping[str, Any]] = {
        "boat": "runabout",
        "harbor": "marina",
        "wind_speed_m_s": (0.0, 3.0),
        "wind_from_deg": (0.0, 360.0),
        "current_speed_m_s": (0.0, 0.1),
        "current_to_deg": (0.0, 360.0),
        "wave_period_s": "matching",
        "wave_from_deg": (0.0, 360.0),
    }
    reward_weights: ClassVar[Mapping[str, float]] = {
        "progress": 1.0,
        "time": -0.01,
        "contact": -0.5,
        "success": 5.0,
        "crash": -3.0,
        "out_of_bounds": -3.0,
    }
    pilot: ClassVar[str | None] = "harbor_gym.policies.docking_pilot:DockingPilot"
    ray_count = RAYS
    routine = DOCKING
    _published_rules: ClassVar[type[Rules]] = Rules

    def __init__(self, num_boats: int, **options: Any) -> None:
        super().__init__(num_boats, **options)
        boat, harbors = self.sim.boat, self.sim.harbors
        if not harbors:
            raise InputError("harbor: docking needs a harbour, by name or as a file")
        has_slips = any("bow_in" in manners_for(berth) for harbor in harbors for berth in harbor.berths)
        usual = "bow_in" if has_slips else "alongside"
        self.berth: str = usual if self.options.berth is None else self.options.berth
        self.manner, self._approaches = self._plan(self.berth)
        # Agents are matched to a task by its options, and it is the manner that matters to them, not a berth's name.
        self.options = self.options.model_copy(update={"berth": self.manner})

        # Whatever a subclass has set on its class stands.
        if not self._declares("control_step_s"):
            self.control_step_s = 0.25 if boat.length_m < _QUICK_BOAT_M else 0.5
        self._usual_limit_s = max(SHORTEST_LIMIT_S, float(round(LIMIT_S_PER_M * boat.length_m)))
        if self.options.time_limit_s or not self._declares("time_limit_s"):
            self.time_limit_s = self.options.time_limit_s or self._usual_limit_s
        self.ray_range_m = RAY_LENGTHS * boat.length_m
        self.throttle_limit: float = self.options.throttle_limit or boat.harbour_throttle
        names = self.action_names
        throttles = [name for name in names if name.startswith("throttle")]
        if self.options.throttle_limit and not throttles:
            warn_ignored("throttle_limit", "there is no throttle among the controls")
        gains = np.array([self.throttle_limit if name in throttles else 1.0 for name in names])
        self.levers = plain_levers(gains * [name not in _FURLED for name in names], [_FURLED.get(n, 0) for n in names])

        self.course = np.zeros(1, COURSE)
        course = self.course[0]
        write_rules(course, self.options)
        course["length_m"], course["easy_starts"] = boat.length_m, self.options.easy_starts
        course["step_s"], course["pace"] = self.control_step_s, SHORTEST_LIMIT_S / self._usual_limit_s
        course["controls"], course["propellers"] = len(names), len(throttles)
        course["actuator_gain"][: len(names)] = 1 / gains
        self.episodes = np.zeros(num_boats, EPISODE)
        self._is_judged = False
        self.offer_observations(self._observation_units())

    def _plan(self, choice: str) -> Plan:
        if len(self.sim.harbors) > 1:
            raise InputError("harbor: a list of harbours is for docking-v1, crosswind-v1 and arrival")
        return plan_approaches(self.harbor, self.sim.boat, choice)

    @property
    def harbor(self) -> Harbor:
        """The harbour, or of several the one that the first boat is in."""
        return cast(Harbor, self.sim.harbor)

    def _observation_units(self) -> dict[str, str]:
        actuators = [f"{name}_now" for name in self.action_names]
        gears = [name.replace("throttle", "gear") for name in self.action_names if name.startswith("throttle")]
        return SITUATION | PRIVILEGED | dict.fromkeys([*actuators, *gears], "1") | RANGES

    def _declares(self, name: str) -> bool:
        return getattr(type(self), name) is not getattr(Task, name)

    def make_simulation(self, num_boats: int, options: dict[str, Any]) -> Simulation:
        weather = validate(Weather, {key: options[key] for key in WEATHER_KEYS if key in options}, "options")
        return super().make_simulation(num_boats, {"dof": 6 if weather.has_waves else 3, **options})

    def changed_rules(self) -> dict[str, Any]:
        published = {name: field.default for name, field in self._published_rules.model_fields.items()}
        usual = published | {"time_limit_s": self._usual_limit_s}
        now = {name: getattr(self.options, name) for name in usual} | {"time_limit_s": self.time_limit_s}
        return {name: value for name, value in now.items() if value != usual[name]}

    @property
    def kit(self) -> Any:
        return DockingKit(self.course, self._approaches, self.episodes, self._goal_rows)

    def berth_of(self, index: int) -> Berth:
        """The berth that this boat is making for."""
        return self.sim.harbors[self.sim.contacts["harbor"][index]].berths[self.episodes["berth"][index]]

    @property
    def cost_to_go(self) -> Floats:
        """The work that each boat has left, roughly in boat lengths. The term `progress` is its fall."""
        return self.episodes["cost_to_go"].copy()

    def _begin_episodes(self, mask: Mask) -> None:
        sim = self.sim
        if self.overrides("start"):
            self.episodes["berth"][mask] = -1
            self.prepare_starts()
            self.start(mask.copy())
            checks.check_finite(self.goal, f"{type(self).__name__}.start, in setting goal,")
            sim.launch(
                adopt, sim.fleet, DockingKit(self.course, self._every_berth, self.episodes, self.goal), mask=mask
            )
        else:
            self.start(mask)
        self._begin_routine(mask)

    @cached_property
    def _every_berth(self) -> np.ndarray:
        return every_berth(self.sim.harbors, self.sim.boat)

    def prepare_starts(self) -> None:
        self.course["step_s"] = self.control_step_s

    def outcomes(self) -> NDArray[np.integer]:
        if not self._is_judged:
            self._launch(self.routine.judge, self.verdicts)
        return self._outcomes.copy()

    def reward_terms(self, outcomes: NDArray[np.integer]) -> dict[str, Floats]:
        endings = dict(zip(TERMS[-3:], ending_terms(np.asarray(outcomes)), strict=True))
        return dict(zip(self.routine.terms, self._terms.copy(), strict=True)) | endings

    def assess(self) -> tuple[NDArray[np.integer], Floats]:
        # Judged here, so that the hold and the metrics go on even if a subclass never calls `outcomes`.
        self._launch(self.routine.judge, self.verdicts)
        changed = self.overrides("outcomes") or self.overrides("reward_terms")
        if tuple(self.reward_weights) == self.routine.terms and not changed:
            return self._outcomes, self._terms
        self._is_judged = True
        try:
            return super().assess()
        finally:
            self._is_judged = False

    def copy_from(self, other: "Docking", boats: ArrayLike, nominal: bool = False) -> None:
        """`Simulation.copy_from`, with each boat's goal and progress. For planners that try out actions."""
        self.sim.copy_from(other.sim, boats, nominal)
        self.goal[:], self.episodes[:] = other.goal[np.asarray(boats)], other.episodes[np.asarray(boats)]
        self.course["step_s"] = self.control_step_s


class Crosswind(Docking):
    """Docking in a gusty breeze across the berth."""

    defaults: ClassVar[Mapping[str, Any]] = {
        **Docking.defaults,
        "wind_speed_m_s": (4.0, 8.0),
        "gust_intensity": 0.12,
        "current_speed_m_s": (0.0, 0.2),
    }
    # With Docking's weights a beginner, who crashes at most tries in this wind, learns to wait outside the slip.
    reward_weights: ClassVar[Mapping[str, float]] = {
        **Docking.reward_weights,
        "time": -0.02,
        "contact": -0.3,
        "crash": -1.5,
    }

    def __init__(self, num_boats: int, **options: Any) -> None:
        super().__init__(num_boats, **options)
        self._unset_direction = None if "wind_from_deg" in options else self.sim.weather.wind_from_deg
        if self._unset_direction and self.sim.weather.has_waves and self.sim.weather.wave_from_deg == MATCHING:
            raise InputError(f"wave_from_deg: {MATCHING!r} needs wind_from_deg here, or else give a bearing")

    def prepare_starts(self) -> None:
        super().prepare_starts()
        self.course["crosswind"] = self.sim.reset_weather.wind_from_deg == self._unset_direction
