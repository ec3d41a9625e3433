"""The one harbour task: bring a boat to rest in its berth without a hard knock. An id says what parts it has."""

import copy
import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self, cast

import numpy as np
from numpy.typing import ArrayLike

from harbor_gym.errors import InputError, idle_option
from harbor_gym.harbors.approaches import ANY, berth_labels, every_berth, manners_for, narrowed
from harbor_gym.harbors.fairways import for_each_boat
from harbor_gym.harbors.generated.layouts import generate_harbor
from harbor_gym.harbors.generated.seeds import dealt, layout_seeds
from harbor_gym.harbors.plans import Site, there_and_back
from harbor_gym.naval.loading import is_several, load_boats, seeds_of_boats
from harbor_gym.simulation import Floats, Simulation
from harbor_gym.simulation.arguments import Mask
from harbor_gym.simulation.filed import controls_of
from harbor_gym.specs.files import validate
from harbor_gym.specs.harbor import Harbor
from harbor_gym.specs.harbor_file import Berth
from harbor_gym.specs.simulation import Settings
from harbor_gym.specs.weather import GRAVITY_M_S2, MATCHING, WEATHER_KEYS, Weather
from harbor_gym.tasks import checks
from harbor_gym.tasks.base import Task
from harbor_gym.tasks.berthing import any_boat
from harbor_gym.tasks.berthing.choices import among, named
from harbor_gym.tasks.berthing.faults import fault_shares, names_of
from harbor_gym.tasks.berthing.handling import CARD, measure_cards
from harbor_gym.tasks.berthing.instruments import MEMORY_ROWS, instrument_units
from harbor_gym.tasks.berthing.observations import RAY_LENGTHS, exact_units
from harbor_gym.tasks.berthing.parts import Parts, real_lever
from harbor_gym.tasks.berthing.plotter import PLOTTER
from harbor_gym.tasks.berthing.records import COURSE, EPISODE, ERRORS, PANEL, RAYS, START_SHARES, HarborKit
from harbor_gym.tasks.berthing.routine import HARBOR, MANNER_METRICS, METRICS, ROUTE_METRICS, adopt, read
from harbor_gym.tasks.berthing.rules import MANNER_TERMS, TERMS, write_rules
from harbor_gym.tasks.berthing.sightings import SIGHTING
from harbor_gym.tasks.compiled import CompiledTask
from harbor_gym.tasks.kernels.levers import COMMON_CONTROLS, connect

SHORTEST_LIMIT_S = 120.0
LIMIT_S_PER_M = 16.0
ROUTE_SPEED_M_S = 1.0  # the time limit allows for this
_ROUTE_FROUDE = 0.12  # or for this, if that is slower, as it is for a boat under 7 m
_QUICK_BOAT_M = 4.0
_PLACES = ("boat", "boat_seeds", "berth", "harbor", "harbor_seeds")
_ROUTE_AIDS = (*START_SHARES, "cruise_limit_s")


class HarborTask(CompiledTask):
    parts: ClassVar[Parts]
    routine = HARBOR
    drawn_options: ClassVar[Sequence[str]] = (*_PLACES, "faults", "departure_share", *START_SHARES)
    ray_count, ray_lengths = RAYS, RAY_LENGTHS
    _prepared = None

    def __init__(self, num_boats: int, **options: Any) -> None:
        super().__init__(num_boats, **options)
        sim = self.sim
        if not sim.harbors:
            raise InputError("harbor: docking needs a harbour, by name or as a file")
        self.course = np.zeros(len(sim.boats), COURSE)
        self.course["length_m"] = [boat.length_m for boat in sim.boats]
        self.course["beam_m"] = [boat.beam_m for boat in sim.boats]
        self._fit_route()
        self._fit_rules()
        self._fit_lever()
        self._fit_instruments()
        self.make_arrays()

        is_turned = type(self).parts.crosswind and "wind_from_deg" not in options
        self._unset_direction = sim.weather.wind_from_deg if is_turned else None
        if is_turned and sim.weather.has_waves and sim.weather.wave_from_deg == MATCHING:
            raise InputError(f"wave_from_deg: {MATCHING!r} needs wind_from_deg here, or else give a bearing")
        self.prepare_starts()

    def make_simulation(self, num_boats: int, options: dict[str, Any]) -> Simulation:
        boat, has_seeds = options["boat"], hasattr(self.options, "harbor_seeds")
        if is_several(boat) and self.options.any_boat is False:
            raise InputError("any_boat: several boats need the same observations and actions, so it cannot be false")
        self.any_boat: bool = is_several(boat) or bool(getattr(self.options, "any_boat", False))
        if self.any_boat and options.get("joystick"):
            raise InputError("joystick: any_boat works each boat by its own levers, so it cannot have one")
        boat_seeds = validate(Settings, {"boat_seeds": options.pop("boat_seeds", None)}, "options").boat_seeds
        seeds = layout_seeds(options.get("harbor"), self.options.harbor_seeds) if has_seeds else ()
        boats, self.boat_seeds = load_boats(boat, boat_seeds), seeds_of_boats(boat, boat_seeds)
        each = dealt(seeds, len(boats)) if seeds else []
        self._seeds, options["boat"] = [seed for own in each for seed in own], boats
        if seeds:
            sizes = [(one.length_m, one.beam_m) for one in boats]
            options["harbor"] = lambda number: [generate_harbor(seed, *sizes[number]) for seed in each[number]]
        weather = validate(Weather, {key: options[key] for key in WEATHER_KEYS if key in options}, "options")
        return super().make_simulation(num_boats, {"dof": 6 if weather.has_waves else 3, **options})

    def make_arrays(self) -> None:
        super().make_arrays()
        count = self.sim.num_boats
        self.episodes, self.plotters = np.zeros(count, EPISODE), np.zeros(count, PLOTTER)
        self.sightings = np.zeros((count, 0), SIGHTING)
        self._memories = np.zeros((count, MEMORY_ROWS * type(self).parts.instruments, len(self.lever_names)))

    def _fit_route(self) -> None:
        sim, course = self.sim, self.course
        has_slips = any("bow_in" in manners_for(berth) for harbor in sim.harbors for berth in harbor.berths)
        usual, each = "bow_in" if has_slips else "alongside", len(sim.harbors) // len(sim.boats)
        self._sites = []
        for number, boat in enumerate(sim.boats):
            harbors = {place: sim.harbors[place] for place in range(number * each, (number + 1) * each)}
            outlines = sim.model["outline"][number : number + 1].copy()
            self._sites.append(Site(boat, harbors, sim.scene, outlines, bool(self._seeds)))
        choice = usual if self.options.berth is None else self.options.berth
        self._plan = there_and_back(for_each_boat(self._sites, choice, type(self).parts.route))
        self.manner, self._waypoints = self._plan.manner, self._plan.waypoints
        # Agents are matched to a task by its options, and it is the manner that matters to them, not a berth's name.
        self.options = self.options.model_copy(update={"berth": self.manner})
        vars(self.draws).update(berth=ANY, harbor=None, boat=None, boat_seeds=None, plan=self._plan)
        course["has_route"], course["waypoint_count"] = len(self._plan.passages) > 0, len(self._waypoints)
        course["cruise_limit_s"] = getattr(self.options, "cruise_limit_s", None) or math.inf

    def _fit_rules(self) -> None:
        """Whatever a subclass has set on its class stands."""
        course, length_m = self.course, self.course["length_m"]
        write_rules(course, self.options)
        course["engines"] = [max(len(boat.engines), 1) for boat in self.sim.boats]
        has_manners, has_route = bool(course["has_manners"][0]), bool(course["has_route"][0])
        self.routine_terms = TERMS + MANNER_TERMS * has_manners
        self.routine_metrics = MANNER_METRICS * has_manners + METRICS + ROUTE_METRICS * has_route

        if not self._declares("control_step_s"):
            self.control_step_s = 0.25 if length_m[0] < _QUICK_BOAT_M and not self.any_boat else 0.5
        usual_s = np.maximum(SHORTEST_LIMIT_S, np.round(LIMIT_S_PER_M * length_m))
        fixed_s = self.options.time_limit_s or (self._declares("time_limit_s") and self.time_limit_s)
        course["pace"], course["berthing_s"] = SHORTEST_LIMIT_S / usual_s, fixed_s or usual_s
        course["own_limit_s"] = course["berthing_s"] if len(course) > 1 and not has_route else math.inf
        if has_route and not fixed_s:
            course["route_s_per_m"] = 1 / np.minimum(ROUTE_SPEED_M_S, _ROUTE_FROUDE * np.sqrt(GRAVITY_M_S2 * length_m))
            # Beyond any boat's own deadline, wherever in the entrance it starts.
            entrance_m = max(start.length_m + start.width_m for harbor in self.sim.harbors for start in harbor.starts)
            longest_m = float(self._plan.waypoints["left_m"].max()) + entrance_m + length_m
            usual_s += np.ceil(course["route_s_per_m"] * longest_m)
        self._usual_limit_s = float(usual_s.max())
        self.time_limit_s = fixed_s or self._usual_limit_s

    def _declares(self, name: str) -> bool:
        return getattr(type(self), name) is not getattr(Task, name)

    def _fit_lever(self) -> None:
        sim, course, lever, limit = self.sim, self.course, type(self).parts.lever, self.options.throttle_limit
        if limit and not any(name.startswith("throttle") for name in sim.control_names):
            raise idle_option("throttle_limit", f"the controls are {', '.join(sim.control_names)}, with no throttle")
        self.throttle_limits = np.array([limit or boat.harbour_throttle for boat in sim.boats])
        rows = [lever(sim, number, own) for number, own in enumerate(self.throttle_limits)]
        self.levers, self.has_detents = np.concatenate(rows, dtype=rows[0].dtype), lever is real_lever
        if self.any_boat:
            self.action_names = self.lever_names = COMMON_CONTROLS
            for levers, boat, controls in zip(self.levers, sim.boats, sim.outfit.controls, strict=True):
                connect(levers, sim.control_names, boat, controls.separate_throttles)
        is_throttle = np.array([name.startswith("throttle") for name in self.lever_names])
        course["controls"], course["propellers"] = len(is_throttle), is_throttle.sum()
        course["actuator_gain"][:, : len(is_throttle)] = np.where(is_throttle, 1 / self.throttle_limits[:, None], 1.0)

    def _fit_instruments(self) -> None:
        course, has_instruments = self.course, type(self).parts.instruments
        course["has_instruments"], course["any_boat"] = has_instruments, self.any_boat
        course["instrument_error"] = error = getattr(self.options, "instrument_error", 0.0)
        course["errors"] = error * np.array(list(ERRORS.values()))
        if not self.any_boat:
            self.offer_observations((instrument_units if has_instruments else exact_units)(self.lever_names))
            return
        course["card"], self.mirror_images = measure_cards(self.sim, self.levers), any_boat.MIRROR_IMAGES
        course["hull_reach_m"] = [any_boat.hull_reach_m(outline) for outline in self.sim.model["outline"]]
        self.offer_observations(any_boat.UNITS)

    def handling_cards(self) -> dict[str, Floats]:
        return dict(zip(CARD, self.course["card"].T.copy(), strict=True)) if self.any_boat else {}

    @property
    def throttle_limit(self) -> float:
        """That of `sim.boat`."""
        return float(self.throttle_limits[self.sim.boats.index(self.sim.boat)])

    @property
    def kit(self) -> HarborKit:
        _, approaches, passages, _ = self.draws.plan
        return HarborKit(self.course, approaches, passages, self._waypoints, *self._slot_arrays())

    def _slot_arrays(self) -> tuple[np.ndarray, ...]:
        return self.episodes, self._goal_rows, self._memories, self.plotters, self.sightings

    def episode_arrays(self) -> tuple[np.ndarray, ...]:
        return () if self.sim.elements.has_waves else (self.sim.states, self.sim.contacts, *self._slot_arrays())

    def prepare_starts(self) -> None:
        self.course["step_s"] = self.control_step_s
        if self.draws is not self._prepared:
            boats = self.draws.plan.approaches["harbor"] // (len(self.sim.harbors) // len(self.course))
            self.course["approach_count"] = counts = np.bincount(boats, minlength=len(self.course))
            self.course["first_approach"], self._prepared = counts.cumsum() - counts, self.draws
            self.sim.roster = np.flatnonzero(counts).astype(np.int32)
            self.course["departure_share"] = getattr(self.draws, "departure_share", 0.0)
            self.course["fault_shares"] = shares = fault_shares(getattr(self.draws, "faults", None), self.sim)
            self.course["has_faults"] = any(shares)
            self.course["start_shares"] = np.cumsum([getattr(self.draws, name, 0.0) for name in START_SHARES])
        if self._unset_direction:
            self.course["crosswind"] = self.sim.weather.wind_from_deg == self._unset_direction

    def draws_with(self, changes: Mapping[str, Any]) -> Any:
        """Episodes draw among the approaches that were planned when the task was made."""
        sim, of_the_sim = self.sim, {key: changes[key] for key in changes.keys() & {"boat", "boat_seeds", "harbor"}}
        draws = super().draws_with({key: value for key, value in changes.items() if key not in of_the_sim})
        vars(draws).update(of_the_sim)
        fault_shares(getattr(draws, "faults", None), sim)
        each = len(sim.harbors) // len(sim.boats)
        is_allowed = np.repeat(named("boat", sim.boats, draws.boat), each) & named("harbor", sim.harbors, draws.harbor)
        is_allowed &= among("harbor_seeds", self._seeds, getattr(draws, "harbor_seeds", None))
        seeds = validate(Settings, {"boat_seeds": draws.boat_seeds}, "options").boat_seeds
        is_allowed &= among("boat_seeds", np.repeat(self.boat_seeds, each), seeds)
        if changes.keys() & _PLACES:
            draws.plan = narrowed(self._plan, self.sim.harbors, is_allowed, draws.berth or ANY)
        return draws

    def context(self) -> dict[str, Any]:
        harbors, starts = self.sim.harbor_index, self.episodes["start_kind"]
        context = super().context() | {"berth": berth_labels(self.sim.harbors, harbors, self.episodes)}
        context |= {name: 1.0 * (starts == kind) for kind, name in enumerate(START_SHARES) if hasattr(self.draws, name)}
        if self.course["has_route"][0]:
            context["departure_share"] = 1.0 * self.plotters["leaving"]
        if getattr(self.draws, "faults", None) or self.episodes["faults"]["any"].any():
            context["faults"] = names_of(self.episodes["faults"])
        context["boat"] = np.array([boat.name for boat in self.sim.boats])[self.sim.boat_index]
        if self.boat_seeds:
            context["boat_seeds"] = np.array(self.boat_seeds)[self.sim.boat_index]
        if self._seeds:
            return context | {"harbor_seeds": np.array(self._seeds)[harbors]}
        return context | {"harbor": np.array([harbor.name for harbor in self.sim.harbors])[harbors]}

    def start_by_hand(self, mask: Mask) -> None:
        self.episodes["berth"][mask] = self.plotters["berth"][mask] = -1
        self.plotters["leaving"][mask] = False
        super().start_by_hand(mask)
        checks.check_finite(self.goal, f"{type(self).__name__}.start, in setting goal,")
        self.sim.launch(adopt, self.sim.fleet, self.kit._replace(approaches=self._every_berth), mask=mask)

    @cached_property
    def _every_berth(self) -> np.ndarray:
        return every_berth(self._sites)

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
        own_s = self.course["own_limit_s"][self.sim.boat_index]
        return np.minimum(self.plotters["deadline_s"] if self.course["has_route"][0] else own_s, self.time_limit_s)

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
        harbors: Any = lambda number: self._sites[number].harbors.values()  # noqa: E731
        twin.sim, twin.course = Simulation(sim.boats, num_boats, 0, harbors, 3, **controls_of(sim)), self.course.copy()
        twin.goal, twin.action_names, twin._prepared = np.zeros((num_boats, 3)), self.lever_names, None
        twin.make_arrays()
        return twin

    def copy_from(self, other: "HarborTask", boats: ArrayLike, nominal: bool = False) -> None:
        """`Simulation.copy_from`, with each boat's goal and progress. For planners that try out actions."""
        if any(self.course[part][0] > other.course[part][0] for part in ("has_instruments", "has_route")):
            raise InputError(f"a {type(other).__name__} lacks the instruments or the route of a {type(self).__name__}")
        self.sim.copy_from(other.sim, boats, nominal)
        rows = np.asarray(boats)
        self.goal[:], self.episodes[:], self.plotters[:] = other.goal[rows], other.episodes[rows], other.plotters[rows]
        self.episodes["faults"]["any"] &= not nominal
        self._memories[:] = other._memories[rows] if type(self).parts.instruments else 0.0
        if self.course["has_route"][0] and other._waypoints is not self._waypoints:  # its routes go after our own
            self._waypoints = np.concatenate([self._plan.waypoints, other._waypoints], dtype=self._waypoints.dtype)
            for waypoint in ("first", "last", "leg"):
                self.plotters[waypoint] += len(self._plan.waypoints)
        self.prepare_starts()
