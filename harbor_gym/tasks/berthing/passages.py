"""Every passage that Arrival may offer: from an entrance, along a route, into one berth in one manner."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from harbor_gym.errors import InputError
from harbor_gym.harbors.routing.search import WAYPOINT, find_routes
from harbor_gym.simulation import Simulation
from harbor_gym.specs import geometry
from harbor_gym.specs.harbor import Harbor
from harbor_gym.specs.harbor_file import StartArea
from harbor_gym.tasks.berthing.approaches import ANY, clear_start, start_in
from harbor_gym.tasks.berthing.fairways import in_each_harbor, survey_berths
from harbor_gym.tasks.berthing.records import APPROACH

PASSAGE = np.dtype(
    [
        ("from_entrance", APPROACH),
        ("from_fairway", APPROACH),
        ("first", "i8"),  # its route's first waypoint
        ("last", "i8"),
    ],
    align=True,
)


class Passages(NamedTuple):
    manner: str
    passages: NDArray[np.void]
    waypoints: NDArray[np.void]


def plan_passages(sim: Simulation, choice: str) -> Passages:
    return _joined(in_each_harbor(sim, lambda number: _plan_harbor(sim, number, choice)))


def entrances_of(harbor: Harbor, length_m: float) -> list[StartArea]:
    """The start areas that are not fairway starts. Failing those, the end of a fairway furthest from the berths."""
    if not harbor.starts:
        raise InputError(f"{harbor.source}: start: there is no entrance; add a [[start]] where boats come in")
    if entrances := [start for start in harbor.starts if start.distance_lengths is None]:
        return entrances
    ends = []
    for start in harbor.starts:
        size_m = min(length_m, start.length_m)
        for heading_deg in (start.heading_deg, start.heading_deg + 180):
            centre_m = geometry.placed(((size_m - start.length_m) / 2, 0), start.centre_m, math.radians(heading_deg))
            place = {"centre_m": tuple(centre_m.tolist()), "heading_deg": heading_deg, "length_m": size_m}
            ends.append(start.model_copy(update=place | {"berths": (), "distance_lengths": None}))
    middle_m = np.mean([berth.centre_m for berth in harbor.berths], axis=0)
    ends.sort(key=lambda end: -math.dist(end.centre_m, middle_m))
    rooms = (
        geometry.rectangle(end.centre_m, math.radians(end.heading_deg), 1.5 * length_m, 0.5 * length_m) for end in ends
    )
    return [next((end for end, room in zip(ends, rooms, strict=True) if not harbor.obstruction(room)), ends[0])]


def _plan_harbor(sim: Simulation, number: int, choice: str) -> Passages:
    harbor, boat, survey, plans = sim.harbors[number], sim.boat, survey_berths(sim, number, choice), []
    # A slip has one route, to the gate of its first manner, whichever manner is asked for.
    gated = survey_berths(sim, number, ANY) if survey.manner == "stern_in" else survey
    for entrance in entrances_of(harbor, boat.length_m):
        rows = np.flatnonzero(np.isin(survey.approaches["berth"], harbor.berths_served(entrance)))
        if not len(rows):
            continue
        stretches = [(-entrance.length_m / 2, entrance.length_m / 2, 0.0)]
        start = clear_start(harbor, entrance, stretches, boat, (math.inf, math.inf))
        berths, routes = np.unique(survey.approaches["berth"][rows], return_inverse=True)
        gates = gated.gates[np.searchsorted(gated.approaches["berth"], berths)]
        waypoints, counts = find_routes(survey.water, np.array(start[:2]), gates["place_m"])
        passages = np.zeros(len(rows), PASSAGE)
        passages["from_entrance"] = passages["from_fairway"] = survey.approaches[rows]
        start_in(passages["from_entrance"], entrance, stretches)
        passages["from_entrance"]["fallback"] = start
        passages["first"], passages["last"] = (counts.cumsum() - counts)[routes], counts.cumsum()[routes] - 1
        plans.append(Passages(survey.manner, passages[counts[routes] > 0], waypoints))
    if not any(len(plan.passages) for plan in plans):
        raise InputError(
            f"{harbor.source}: start: the boat {boat.name!r} finds no way from the entrance to berth {choice!r}. "
            f"It needs a gap of {2 * survey.water.passable_m:.1f} m with every berth taken, within [bounds], "
            "and a [[start]] whose berths, if it lists any, include that one"
        )
    return _joined(plans)


def _joined(plans: list[Passages]) -> Passages:
    passages = np.concatenate([plan.passages for plan in plans], dtype=PASSAGE)
    before = np.cumsum([0, *(len(plan.waypoints) for plan in plans[:-1])])
    for end in ("first", "last"):
        passages[end] += np.repeat(before, [len(plan.passages) for plan in plans])
    return Passages(plans[0].manner, passages, np.concatenate([plan.waypoints for plan in plans], dtype=WAYPOINT))
