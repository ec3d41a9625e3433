"""The harbour task in worlds that several boats share."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from harbor_gym.errors import InputError
from harbor_gym.harbors.approaches import ANY
from harbor_gym.simulation import Floats, Simulation
from harbor_gym.simulation.worlds import WorldSimulation
from harbor_gym.tasks.berthing.parts import RouteOptions
from harbor_gym.tasks.berthing.records import HarborKit
from harbor_gym.tasks.berthing.rules import SeamanRules
from harbor_gym.tasks.berthing.sightings import SIGHTING
from harbor_gym.tasks.berthing.task import HarborTask
from harbor_gym.tasks.meeting.records import LOOKOUT, MAX_BOATS, PASSAGE_LOG, RULE_TERMS, SCRIPT, Company
from harbor_gym.tasks.meeting.routine import METRICS, TRAFFIC, sight

DEPARTURE_SHARES = {"arrival": 0.0, "departure": 1.0, "either": 0.5}
WAITING_S = 30.0  # added to the time limit for each other boat
_REPORTED = ("north_m", "east_m", "speed_m_s", "course_deg", "heading_deg", "length_m", "beam_m")
_COMPANIONS, _SMALLEST_SHARE = 16, 0.6  # of the length of the boat that the harbour is made for


class WorldTask(HarborTask):
    class Options(RouteOptions, SeamanRules):
        any_boat: bool | None = True
        traffic: Annotated[int, Field(ge=0, lt=MAX_BOATS, strict=True)] = 3
        agents_per_world: Annotated[int, Field(ge=1, le=MAX_BOATS, strict=True)] = 1
        leg: Literal["arrival", "departure", "either"] = "arrival"

    sim: WorldSimulation
    routine = TRAFFIC
    drawn_options = (*HarborTask.drawn_options, "leg")

    def __init__(self, num_boats: int, **options: Any) -> None:
        if options.get("any_boat", True) is not True:
            raise InputError("any_boat: other boats are among its observations, so Traffic cannot do without it")
        berth, leg = options.pop("berth", None) or ANY, options.get("leg")
        super().__init__(num_boats, **options)  # planned for every berth, since the other boats need theirs
        self.routine_terms += RULE_TERMS
        self.routine_metrics += METRICS
        self.make_arrays()
        self.slots_per_world, size = self.sim.slots_per_world, self.sim.members.shape[1]
        self._refuse_too_few_berths()
        self._companions = _companions(self.sim)
        if self.course["route_s_per_m"][0]:  # or the time limit was given
            self.course["berthing_s"] += WAITING_S * (size - 1)
            self.time_limit_s = self._usual_limit_s = self.time_limit_s + WAITING_S * (size - 1)
        shares = {key: options[key] for key in ("departure_share",) if key in options}
        self.draws = self.draws_with({"berth": berth} | shares | ({"leg": leg} if leg else {}))
        self.prepare_starts()

    def build_simulation(self, **options: Any) -> Simulation:
        slots = self.options.agents_per_world
        return WorldSimulation(slots, max(self.options.traffic + 1, slots), **options)

    def make_arrays(self) -> None:
        super().make_arrays()
        sim = self.sim
        self.sightings = np.zeros((sim.num_boats, sim.members.shape[1]), SIGHTING)
        self.sightings["stretch"] = 1.0
        self.logs, self.scripts = np.zeros(sim.members.shape, PASSAGE_LOG), np.zeros(sim.scripted.num_boats, SCRIPT)
        self._lookouts = np.zeros(sim.num_boats, LOOKOUT)

    def _refuse_too_few_berths(self) -> None:
        places = np.unique(np.column_stack([self._plan.approaches[name] for name in ("harbor", "berth")]), axis=0)
        harbors, counts = np.unique(places[:, 0], return_counts=True)
        if counts.min() < self.slots_per_world:
            harbor = self.sim.harbors[int(harbors[counts.argmin()])]
            raise InputError(f"agents_per_world: the boat can use only {counts.min()} berths of {harbor.source}")

    def draws_with(self, changes: Mapping[str, Any]) -> Any:
        if "leg" in changes and "departure_share" in changes:
            raise InputError("leg sets departure_share, so give only one of them")
        draws = super().draws_with(changes)
        if "leg" in changes:
            draws.departure_share = DEPARTURE_SHARES[draws.leg]
        return draws

    @property
    def kit(self) -> HarborKit:
        own = self.logs, self.scripts, self._lookouts, self._plan.approaches, self._plan.passages
        return super().kit._replace(company=Company(self.sim.worlds, *own, self._companions, self.levers))

    def episode_arrays(self) -> tuple[np.ndarray, ...]:
        return *super().episode_arrays(), *self.sim.worlds[1:], self.logs, self.scripts, self._lookouts

    def context(self) -> dict[str, Any]:
        return super().context() | {"leg": np.where(self.plotters["leaving"], "departure", "arrival")}

    @property
    def own_outcomes(self) -> np.ndarray:
        """How each slot's own passage has ended, though its environment may still wait for the rest of its world."""
        return self.logs["outcome"][:, : self.slots_per_world].ravel()

    @property
    def durations_s(self) -> Floats:
        return np.where(self.own_outcomes, self.logs["ended_s"][:, : self.slots_per_world].ravel(), self.sim.time_s)

    def readings(self) -> dict[str, Floats]:
        self._launch(sight)
        return super().readings()

    def reports_of(self, index: int) -> list[dict[str, float]]:
        """The other boats under way near this one, with errors and delay, as the Autopilot takes them."""
        self._launch(sight)
        sightings = self.sightings[index]
        north, east, cos, sin, *velocity, length, beam = sightings["report"][sightings["is_reported"]].T
        course, heading = np.degrees([np.arctan2(*velocity[::-1]), np.arctan2(sin, cos)]) % 360
        rows = np.transpose([north, east, np.hypot(*velocity), course, heading, length, beam]).tolist()
        return [dict(zip(_REPORTED, row, strict=True)) for row in rows]

    def twin(self, num_boats: int) -> Any:
        return None


def _companions(sim: Simulation) -> np.ndarray:
    """For each boat, itself and some others that are a little smaller, and so fit wherever it does."""
    sizes_m = np.array([(boat.length_m, boat.beam_m) for boat in sim.boats])
    fits = (sizes_m <= sizes_m[:, None]).all(2) & (sizes_m[:, 0] >= _SMALLEST_SHARE * sizes_m[:, :1])
    fits &= [bool(boat.engines) for boat in sim.boats] | np.eye(len(fits), dtype=np.bool_)
    picks = [np.flatnonzero(row)[np.arange(_COMPANIONS) * row.sum() // _COMPANIONS] for row in fits]
    return np.array(picks, np.int64)
