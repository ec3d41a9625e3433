"""Every passage that Arrival may offer: from an entrance, along a route, into one berth in one manner."""

import math

import numpy as np

from harbor_gym.errors import InputError
from harbor_gym.harbors.approaches import ANY, clear_start, start_in
from harbor_gym.harbors.fairways import in_each_harbor, survey_berths
from harbor_gym.harbors.plans import PASSAGE, Plan, Site, joined
from harbor_gym.harbors.routing.search import find_routes
from harbor_gym.specs import geometry
from harbor_gym.specs.harbor import Harbor
from harbor_gym.specs.harbor_file import StartArea


def plan_passages(site: Site, choice: str) -> Plan:
    return in_each_harbor(site, choice, _plan_harbor)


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


def _plan_harbor(site: Site, number: int, choice: str) -> Plan:
    harbor, boat, survey, plans = site.harbors[number], site.boat, survey_berths(site, number, choice), []
    # A slip has one route, to the gate of its first manner, whichever manner is asked for.
    gated = survey_berths(site, number, ANY) if survey.manner == "stern_in" else survey
    for entrance in entrances_of(harbor, boat.length_m):
        rows = np.flatnonzero(np.isin(survey.approaches["berth"], harbor.berths_served(entrance)))
        if not len(rows):
            continue
        stretches = [(-entrance.length_m / 2, entrance.length_m / 2, 0.0)]
        start = clear_start(harbor, entrance, stretches, boat, (math.inf, math.inf))
        berths, routes = np.unique(survey.approaches["berth"][rows], return_inverse=True)
        gates = gated.gates[np.searchsorted(gated.approaches["berth"], berths)]
        waypoints, counts = find_routes(survey.water, np.array(start[:2]), gates["place_m"])
        approaches, passages, is_found = survey.approaches[rows], np.zeros(len(rows), PASSAGE), counts[routes] > 0
        passages["from_fairway"] = approaches
        passages["first"], passages["last"] = (counts.cumsum() - counts)[routes], counts.cumsum()[routes] - 1
        start_in(approaches, entrance, stretches)
        approaches["fallback"] = start
        plans.append(Plan(survey.manner, approaches[is_found], passages[is_found], waypoints))
    if not any(len(plan.passages) for plan in plans):
        raise InputError(
            f"{harbor.source}: start: the boat {boat.name!r} finds no way from the entrance to berth {choice!r}. "
            f"It needs a gap of {2 * survey.water.passable_m:.1f} m with every berth taken, within [bounds], "
            "and a [[start]] whose berths, if it lists any, include that one"
        )
    return joined(plans)
