"""The harbour task, a boat at a time. Its course says which parts it has."""

import math

import numpy as np

from harbor_gym.jit.compiling import inlined, scratch_like, subroutine
from harbor_gym.jit.prefetching import prefetch_row, prefetch_span
from harbor_gym.physics.fleet import Fleet, advance
from harbor_gym.physics.ranging import prefetch_surroundings
from harbor_gym.physics.streams import uniform
from harbor_gym.tasks.berthing import rules
from harbor_gym.tasks.berthing.any_boat import AT_HAZARDS, choose_side, note_motion, observe_any_boat, observe_others
from harbor_gym.tasks.berthing.bearings import follow_goal
from harbor_gym.tasks.berthing.faults import disobey, draw_faults, keep_fix
from harbor_gym.tasks.berthing.hazards import observe_hazards
from harbor_gym.tasks.berthing.instruments import observe_readings, read_instruments, read_position, remember_order
from harbor_gym.tasks.berthing.observations import look_round, observe_exactly
from harbor_gym.tasks.berthing.plotter import set_mark
from harbor_gym.tasks.berthing.records import EASY, FAIRWAY, LATE, ON_ROUTE, USUAL, HarborKit
from harbor_gym.tasks.berthing.sightings import look_for_hulls
from harbor_gym.tasks.berthing.starts import adopt_start, begin_approach, clear_tally
from harbor_gym.tasks.berthing.voyages import cast_off, follow_route, join_route, place_on_route, take_route
from harbor_gym.tasks.kernels.routine import Routine, fill

Array = np.ndarray
# `report` gives those of these that the task's parts have, in this order.
MANNER_METRICS = ("gear_reversals", "helm_travel_deg", "peak_speed_m_s", "contacts", "energy_j")
METRICS = ("hardest_contact_m_s", "distance_m")
ROUTE_METRICS = ("route_m", "route_left_m")
_NEAR_WAYPOINTS_BYTES = 160
_FIRST_ENDING, _FIRST_MANNER = rules.TERMS.index("success"), len(rules.TERMS)


@inlined
def start(index: int, fleet: Fleet, kit: HarborKit) -> None:
    boat = fleet.states[index]
    course, kind = kit.courses[boat.model], USUAL
    row = course.first_approach + int(uniform(boat, 0.0, course.approach_count))
    if course.has_route:
        draw, kind = uniform(boat, 0.0, 1.0), 0
        while kind < USUAL and draw >= course.start_shares[kind]:
            kind += 1
    start_on(index, fleet, kit, kit.approaches, kit.passages, row, kind)


@subroutine
def start_on(index: int, fleet: Fleet, kit: HarborKit, approaches: Array, passages: Array, row: int, kind: int) -> None:
    boat, contact, episode = fleet.states[index], fleet.contacts[index], kit.episodes[index]
    course, outline = kit.courses[boat.model], fleet.models[boat.model].outline
    approach = passages[row].from_fairway if kind <= FAIRWAY else approaches[row]
    easy_share = 1.0 * (kind == EASY) if course.has_route else course.start_shares[0]
    is_easy = begin_approach(course, approach, easy_share, fleet.scene, outline, boat, contact, episode)
    episode.start_kind = EASY if is_easy else kind
    for axis in range(3):
        kit.goals[index, axis] = episode.goal[axis]
    if course.has_route:
        plotter = kit.plotters[index]
        take_route(passages[row], kind, plotter)
        if course.departure_share > 0.0 and uniform(boat, 0.0, 1.0) < course.departure_share:
            cast_off(course, kit.waypoints, outline, boat, episode, plotter, kit.goals[index])
        if LATE <= kind <= ON_ROUTE and not (plotter.leaving and kind == LATE):
            place_on_route(course, kit.waypoints, fleet.scene, outline, boat, contact, plotter, kind == LATE)


@inlined
def adopt(index: int, fleet: Fleet, kit: HarborKit) -> None:
    """After a subclass's own `start`. The kit's approaches must be those to every berth."""
    if not kit.plotters[index].leaving:
        course = kit.courses[fleet.states[index].model]
        adopt_start(course, kit.approaches, fleet.contacts[index], kit.episodes[index], kit.goals[index])


@inlined
def begin(index: int, fleet: Fleet, kit: HarborKit) -> None:
    boat, episode = fleet.states[index], kit.episodes[index]
    course = kit.courses[boat.model]
    clear_tally(course, episode, boat)
    for row in range(kit.memories.shape[1]):
        for column in range(kit.memories.shape[2]):
            kit.memories[index, row, column] = 0.0
    if course.has_route:
        join_route(course, kit.waypoints, boat, episode, kit.plotters[index])
    if course.any_boat:
        choose_side(course, kit.waypoints, boat, episode, kit.plotters[index])
        note_motion(course, boat, episode, 0.0)
    if course.has_faults:
        way_m = max(kit.plotters[index].route_m, episode.distance_m)
        draw_faults(course, fleet.models[boat.model], boat, episode.faults, way_m)


@inlined
def hinder(index: int, fleet: Fleet, kit: HarborKit, controls: Array) -> None:
    boat, faults = fleet.states[index], kit.episodes[index].faults
    if faults.any:
        keep_fix(boat, faults, read_position(kit.courses[boat.model].errors, boat, faults))
        disobey(fleet.models[boat.model], boat, faults, controls[index])


@inlined
def move(index: int, fleet: Fleet, kit: HarborKit, controls: Array, seconds: float, continued: bool) -> None:
    hinder(index, fleet, kit, controls)
    advance(index, fleet, controls, seconds, continued)


@inlined
def remember(index: int, fleet: Fleet, kit: HarborKit, levers: Array, orders: Array) -> None:
    course = kit.courses[fleet.states[index].model]
    if course.has_instruments:
        remember_order(course, levers, orders[index], kit.memories[index])
    if course.any_boat:
        note_motion(course, fleet.states[index], kit.episodes[index], course.step_s)
    if len(kit.courses) > 1 and index + 1 < len(fleet.states):  # to arrive while the boat moves
        prefetch_row(kit.courses, fleet.states[index + 1].model)
        prefetch_span(kit.waypoints, kit.waypoints.strides[0] * (kit.plotters[index].leg - 1), _NEAR_WAYPOINTS_BYTES)
        prefetch_surroundings(fleet.scene, fleet.contacts[index], fleet.states[index])


@inlined
def read(index: int, fleet: Fleet, kit: HarborKit, panels: Array) -> None:
    boat, panel = fleet.states[index], panels[index]
    look_round(kit.courses[boat.model], fleet.scene, boat, fleet.contacts[index], panel.rays)
    look_for_hulls(kit.courses[boat.model], fleet.models, boat, kit.sightings[index], panel.rays)
    read_instruments(kit.courses[boat.model], boat, kit.episodes[index].faults, panel)


@inlined
def observe(index: int, fleet: Fleet, kit: HarborKit, out: Array) -> None:
    boat, contact, aim = fleet.states[index], fleet.contacts[index], kit.episodes[index]
    course, panel = kit.courses[boat.model], scratch_like(kit.courses[0].panel)
    plotter = kit.plotters[index]
    if not plotter.leaving:
        follow_goal(aim, kit.goals[index])
    look_round(course, fleet.scene, boat, contact, panel.rays)
    look_for_hulls(course, fleet.models, boat, kit.sightings[index], panel.rays)
    for ray in range(len(panel.rays) if course.rays_are_given else 0):
        panel.rays[ray] = course.panel.rays[ray]
    if not course.has_instruments:
        observe_exactly(course, boat, contact, aim, panel.rays, out[index])
        return
    read_instruments(course, boat, aim.faults, panel)
    if course.any_boat:
        observe_any_boat(course, aim, plotter, panel.readings, out[index])
        outline = fleet.models[boat.model].outline
        observe_hazards(course, fleet.scene, contact.harbor, outline, panel.readings, out[index, AT_HAZARDS:])
        observe_others(course, outline, kit.waypoints, plotter, kit.sightings[index], panel.readings, out[index])
    if plotter.cruising:  # a mark on the route stands in for the berth
        aim = scratch_like(aim)
        set_mark(course, kit.waypoints, plotter, (panel.readings[0], panel.readings[1]), aim)
    observe_readings(course, aim, panel.readings, kit.memories[index], out[index])


@inlined
def judge(index: int, fleet: Fleet, kit: HarborKit, outcomes: Array, terms: Array) -> None:
    boat, contact, episode = fleet.states[index], fleet.contacts[index], kit.episodes[index]
    course = kit.courses[boat.model]
    prefetch_row(kit.episodes, index + 1)
    prefetch_row(kit.goals, index + 1)
    if not kit.plotters[index].leaving:
        follow_goal(episode, kit.goals[index])
    outcome = rules.judge(course, episode, boat, contact)
    progress, time, knock = rules.step_terms(course, episode, boat, contact)
    episode.cost = knock
    if course.has_manners:
        manners = rules.manner_terms(course, episode, boat, contact)
        fill(terms[:, index], _FIRST_MANNER, manners)
        episode.cost += manners[3]
    if course.has_route:
        outcome, progress = follow_route(course, kit.waypoints, boat, episode, kit.plotters[index], outcome, progress)
    fill(terms[:, index], 0, (progress, time, knock))
    outcomes[index] = episode.outcome = outcome


@inlined
def pay(index: int, fleet: Fleet, kit: HarborKit, outcomes: Array, terms: Array) -> None:
    kit.episodes[index].outcome = outcomes[index]
    fill(terms[:, index], _FIRST_ENDING, rules.ending_terms(outcomes[index]))


@inlined
def report(index: int, fleet: Fleet, kit: HarborKit, figures: Array) -> None:
    boat, episode, column = fleet.states[index], kit.episodes[index], figures[:, index]
    course, row = kit.courses[boat.model], 1
    column[0] = episode.cost + rules.ending_terms(episode.outcome)[1]
    if course.has_manners:
        helm_deg = math.degrees(boat.helm_travel_rad)
        row = fill(
            column, row, (boat.gear_reversals, helm_deg, episode.peak_speed_m_s, episode.contacts, boat.energy_j)
        )
    row = fill(column, row, (episode.hardest_contact_m_s, episode.distance_m))
    if course.has_route:
        fill(column, row, (kit.plotters[index].route_m, kit.plotters[index].left_m))


HARBOR = Routine(start, begin, remember, observe, judge, pay, report, move)
