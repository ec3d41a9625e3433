"""The one harbour task: bring a boat to rest in its berth without a hard knock. An id says what parts it has."""

import copy
import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any, ClassVar, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from harbor_gym.errors import InputError, idle_option, suggest
from harbor_gym.harbors.approaches import ANY, berth_labels, every_berth, manners_for, narrowed
from harbor_gym.harbors.generated.layouts import generate_harbors
from harbor_gym.harbors.generated.seeds import layout_seeds
from harbor_gym.harbors.plans import Site
from harbor_gym.naval.loading import load_boat
from harbor_gym.simulation import Floats, Simulation
from harbor_gym.simulation.arguments import Mask
from harbor_gym.specs.files import validate
from harbor_gym.specs.harbor import Harbor
from harbor_gym.specs.harbor_file import Berth
from harbor_gym.specs.weather import GRAVITY_M_S2, MATCHING, WEATHER_KEYS, Weather
from harbor_gym.tasks import checks
from harbor_gym.tasks.base import Task
from harbor_gym.tasks.berthing.instruments import MEMORY_ROWS, instrument_units
from harbor_gym.tasks.berthing.observations import RAY_LENGTHS, exact_units
from harbor_gym.tasks.berthing.parts import Parts, real_lever
from harbor_gym.tasks.berthing.plotter import PLOTTER
from harbor_gym.tasks.berthing.records import COURSE, EPISODE, ERRORS, PANEL, RAYS, START_SHARES, HarborKit
from harbor_gym.tasks.berthing.routine import HARBOR, MANNER_METRICS, METRICS, ROUTE_METRICS, adopt, read
from harbor_gym.tasks.berthing.rules import MANNER_TERMS, TERMS, write_rules
from harbor_gym.tasks.compiled import CompiledTask

SHORTEST_LIMIT_S = 120.0
LIMIT_S_PER_M = 16.0
ROUTE_SPEED_M_S = 1.0  # the time limit allows for this
_ROUTE_FROUDE = 0.12  # or for this, if that is slower, as it is for a boat under 7 m
_QUICK_BOAT_M = 4.0
_ROUTE_AIDS = (*START_SHARES, "cruise_limit_s")


class HarborTask(CompiledTask):
    parts: ClassVar[Parts]
    routine = HARBOR
    drawn_options = ("berth", "harbor", "harbor_seeds", *START_SHARES)
    ray_count = RAYS
    _prepared = None

    def __init__(self, num_boats: int, **options: Any) -> None:
        super().__init__(num_boats, **options)
        sim, names = self.sim, self.action_names
        if not sim.harbors:
            raise InputError("harbor: docking needs a harbour, by name or as a file")
        self.course = np.zeros(1, COURSE)
        self._fit_route()
        self._fit_rules()
        self._fit_lever()
        self.make_arrays()
        self.ray_range_m = RAY_LENGTHS * sim.boat.length_m
        self.course["length_m"], self.course["has_instruments"] = sim.boat.length_m, type(self).parts.instruments
        self.course["errors"] = getattr(self.options, "instrument_error", 0.0) * np.array(list(ERRORS.values()))
        self.offer_observations(instrument_units(names) if type(self).parts.instruments else exact_units(names))

        is_turned = type(self).parts.crosswind and "wind_from_deg" not in options
        self._unset_direction = sim.weather.wind_from_deg if is_turned else None
        if is_turned and sim.weather.has_waves and sim.weather.wave_from_deg == MATCHING:
            raise InputError(f"wave_from_deg: {MATCHING!r} needs wind_from_deg here, or else give a bearing")
        self.prepare_starts()

    def make_simulation(self, num_boats: int, options: dict[str, Any]) -> Simulation:
        has_seeds = hasattr(self.options, "harbor_seeds")
        self._seeds = layout_seeds(options.get("harbor"), self.options.harbor_seeds) if has_seeds else ()
        if self._seeds:
            boat = load_boat(options["boat"])
            options = options | {"boat": boat, "harbor": generate_harbors(self._seeds, boat.length_m, boat.beam_m)}
        weather = validate(Weather, {key: options[key] for key in WEATHER_KEYS if key in options}, "options")
        return super().make_simulation(num_boats, {"dof": 6 if weather.has_waves else 3, **options})

    def make_arrays(self) -> None:
        super().make_arrays()
        count = self.sim.num_boats
        self.episodes, self.plotters = np.zeros(count, EPISODE), np.zeros(count, PLOTTER)
        self._memories = np.zeros((count, MEMORY_ROWS * type(self).parts.instruments, len(self.sim.control_names)))

    def _fit_route(self) -> None:
        sim, course = self.sim, self.course[0]
        has_slips = any("bow_in" in manners_for(berth) for harbor in sim.harbors for berth in harbor.berths)
        usual = "bow_in" if has_slips else "alongside"
        site = Site(sim.boat, sim.harbors, sim.scene, sim.model["outline"], bool(self._seeds))
        self._plan = type(self).parts.route(site, usual if self.options.berth is None else self.options.berth)
        self.manner, self._waypoints = self._plan.manner, self._plan.waypoints
        # Agents are matched to a task by its options, and it is the manner that matters to them, not a berth's name.
        self.options = self.options.model_copy(update={"berth": self.manner})
        self.draws.berth, self.draws.harbor, self.draws.plan = ANY, None, self._plan
        course["has_route"] = len(self._plan.passages) > 0
        course["cruise_limit_s"] = getattr(self.options, "cruise_limit_s", None) or math.inf

    def _fit_rules(self) -> None:
        """Whatever a subclass has set on its class stands."""
        course, length_m = self.course[0], self.sim.boat.length_m
        write_rules(course, self.options)
        course["engines"] = max(len(self.sim.boat.engines), 1)
        has_manners, has_route = bool(course["has_manners"]), bool(course["has_route"])
        self.routine_terms = TERMS + MANNER_TERMS * has_manners
        self.routine_metrics = MANNER_METRICS * has_manners + METRICS + ROUTE_METRICS * has_route

        if not self._declares("control_step_s"):
            self.control_step_s = 0.25 if length_m < _QUICK_BOAT_M else 0.5
        self._usual_limit_s = max(SHORTEST_LIMIT_S, float(round(LIMIT_S_PER_M * length_m)))
        is_fixed = self.options.time_limit_s or self._declares("time_limit_s")
        self.time_limit_s = self.options.time_limit_s or (self.time_limit_s if is_fixed else self._usual_limit_s)
        course["pace"], course["berthing_s"] = SHORTEST_LIMIT_S / self._usual_limit_s, self.time_limit_s
        if has_route and not is_fixed:
            course["route_s_per_m"] = 1 / min(ROUTE_SPEED_M_S, _ROUTE_FROUDE * math.sqrt(GRAVITY_M_S2 * length_m))
            # Beyond any boat's own deadline, wherever in the entrance it starts.
            entrance_m = max(start.length_m + start.width_m for harbor in self.sim.harbors for start in harbor.starts)
            longest_m = float(self._plan.waypoints["left_m"].max()) + entrance_m + length_m
            self.time_limit_s = self._usual_limit_s = self.time_limit_s + math.ceil(course["route_s_per_m"] * longest_m)

    def _declares(self, name: str) -> bool:
        return getattr(type(self), name) is not getattr(Task, name)

    def _fit_lever(self) -> None:
        course, is_throttle = self.course[0], np.array([name.startswith("throttle") for name in self.action_names])
        if self.options.throttle_limit and not is_throttle.any():
            raise idle_option("throttle_limit", f"the controls are {', '.join(self.action_names)}, with no throttle")
        self.throttle_limit: float = self.options.throttle_limit or self.sim.boat.harbour_throttle
        lever = type(self).parts.lever
        self.levers, self.has_detents = lever(self.sim, self.throttle_limit), lever is real_lever
        course["controls"], course["propellers"] = len(is_throttle), is_throttle.sum()
        course["actuator_gain"][: len(is_throttle)] = np.where(is_throttle, 1 / self.throttle_limit, 1.0)

    @property
    def kit(self) -> HarborKit:
        _, approaches, passages, _ = self.draws.plan
        slots = self.episodes, self._goal_rows, self._memories, self.plotters
        return HarborKit(self.course, approaches, passages, self._waypoints, *slots)

    def prepare_starts(self) -> None:
        self.course["step_s"] = self.control_step_s
        if self.draws is not self._prepared:
            self.course["approach_count"], self._prepared = len(self.draws.plan.approaches), self.draws
            self.course["start_shares"] = np.cumsum([getattr(self.draws, name, 0.0) for name in START_SHARES])
        if self._unset_direction:
            self.course["crosswind"] = self.sim.weather.wind_from_deg == self._unset_direction

    def draws_with(self, changes: Mapping[str, Any]) -> Any:
        """Episodes draw among the approaches that were planned when the task was made."""
        draws = super().draws_with({key: value for key, value in changes.items() if key != "harbor"})
        draws.harbor, names = changes.get("harbor", draws.harbor), [harbor.name for harbor in self.sim.harbors]
        if not (draws.harbor is None or draws.harbor in names):
            raise InputError(f"harbor: this environment has no {draws.harbor!r}; {suggest(str(draws.harbor), names)}")
        is_allowed = np.isin(names, draws.harbor or names)
        if seeds := getattr(draws, "harbor_seeds", None):
            is_allowed &= [seeds[0] <= seed <= seeds[1] for seed in self._seeds] or False
        if not is_allowed.any():
            raise InputError(f"harbor_seeds: the environment was made with no layout from {seeds}")
        if changes.keys() - set(START_SHARES):
            draws.plan = narrowed(self._plan, self.sim.harbors, is_allowed, draws.berth or ANY)
        return draws

    def context(self) -> dict[str, Any]:
        harbors, starts = self.sim.harbor_index, self.episodes["start_kind"]
        context = super().context() | {"berth": berth_labels(self.sim.harbors, harbors, self.episodes)}
        context |= {name: 1.0 * (starts == kind) for kind, name in enumerate(START_SHARES) if hasattr(self.draws, name)}
        if self._seeds:
            return context | {"harbor_seeds": np.array(self._seeds)[harbors]}
        return context | {"harbor": np.array([harbor.name for harbor in self.sim.harbors])[harbors]}

    def start_by_hand(self, mask: Mask) -> None:
        self.episodes["berth"][mask] = self.plotters["berth"][mask] = -1
        super().start_by_hand(mask)
        checks.check_finite(self.goal, f"{type(self).__name__}.start, in setting goal,")
        self.sim.launch(adopt, self.sim.fleet, self.kit._replace(approaches=self._every_berth), mask=mask)

    @cached_property
    def _every_berth(self) -> np.ndarray:
        return every_berth(self.sim.harbors, self.sim.boat)

    def changed_rules(self) -> dict[str, Any]:
        published = {name: field.default for name, field in type(self).parts.rules.model_fields.items()}
        usual = published | {"time_limit_s": self._usual_limit_s}
        now = {name: getattr(self.options, name) for name in usual} | {"time_limit_s": self.time_limit_s}
        if self.course["has_route"][0]:
            usual |= {} if self.course["route_s_per_m"][0] else {"time_limit_s": None}
            now |= {name: value for name in _ROUTE_AIDS if (value := getattr(self.options, name))}
        return {name: value for name, value in now.items() if value != usual.get(name)}

    @property
    def harbor(self) -> Harbor:
        """The harbour, or of several the one that the first boat is in."""
        return cast(Harbor, self.sim.harbor)

    def berth_of(self, index: int) -> Berth:
        return self.sim.harbors[self.sim.contacts["harbor"][index]].berths[self.episodes["berth"][index]]

    @property
    def route_records(self) -> tuple[np.ndarray, np.ndarray]:
        """Each boat's plotter, and the waypoints that it refers to."""
        return self.plotters, self._waypoints

    def route_of(self, index: int) -> Floats:
        """North and east of this boat's waypoints, from the entrance to the fairway before its berth."""
        plotter = self.plotters[index]
        waypoints = self._waypoints[plotter["first"] : plotter["last"] + 1 if plotter["berth"] >= 0 else 0]
        return np.column_stack([waypoints["north_m"], waypoints["east_m"]]).astype(np.float64)

    @property
    def cruising(self) -> Mask:
        """Whose goal observations still lead along the route, and not yet into the berth."""
        return self.plotters["cruising"].copy()

    @property
    def deadline_s(self) -> Floats:
        """Each episode's own time limit, which follows the length of its route."""
        return np.minimum(np.where(self.course["has_route"], self.plotters["deadline_s"], math.inf), self.time_limit_s)

    @property
    def cost_to_go(self) -> Floats:
        """The work that each boat has left, roughly in boat lengths. The term `progress` is its fall."""
        return (self.plotters if self.course["has_route"][0] else self.episodes)["cost_to_go"].copy()

    def readings(self) -> dict[str, Floats]:
        """What each boat's instruments say now, errors included. A ray that meets nothing reads infinity."""
        panels = np.empty(self.sim.num_boats, PANEL)
        self._launch(read, panels)
        return dict(zip(ERRORS, panels["readings"].T.copy(), strict=True))

    def twin(self, num_boats: int) -> Self:
        sim, twin = self.sim, copy.copy(self)
        controls: dict[str, Any] = {name: getattr(sim, name) for name in ("idle", "joystick", "separate_throttles")}
        twin.sim, twin.course = Simulation(sim.boat, num_boats, 0, sim.harbors, 3, **controls), self.course.copy()
        twin.goal, twin.action_names = np.zeros((num_boats, 3)), sim.control_names
        twin.make_arrays()
        return twin

    def copy_from(self, other: "HarborTask", boats: ArrayLike, nominal: bool = False) -> None:
        """`Simulation.copy_from`, with each boat's goal and progress. For planners that try out actions."""
        if any(self.course[part] > other.course[part] for part in ("has_instruments", "has_route")):
            raise InputError(f"a {type(other).__name__} lacks the instruments or the route of a {type(self).__name__}")
        self.sim.copy_from(other.sim, boats, nominal)
        rows = np.asarray(boats)
        self.goal[:], self.episodes[:], self.plotters[:] = other.goal[rows], other.episodes[rows], other.plotters[rows]
        self._memories[:] = other._memories[rows] if type(self).parts.instruments else 0.0
        if self.course["has_route"][0] and other._waypoints is not self._waypoints:  # its routes go after our own
            self._waypoints = np.concatenate([self._plan.waypoints, other._waypoints], dtype=self._waypoints.dtype)
            for waypoint in ("first", "last", "leg"):
                self.plotters[waypoint] += len(self._plan.waypoints)
        self.prepare_starts()
