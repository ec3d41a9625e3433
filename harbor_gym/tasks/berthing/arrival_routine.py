"""Arrival, a boat at a time: Docking-v1, with a route to follow first."""

from typing import NamedTuple

import numpy as np

from harbor_gym.jit.compiling import inlined, scratch_like
from harbor_gym.physics.fleet import Fleet
from harbor_gym.tasks.berthing import seaman_routine as seaman
from harbor_gym.tasks.berthing.bearings import follow_goal
from harbor_gym.tasks.berthing.docking_routine import publish_goal
from harbor_gym.tasks.berthing.instruments import observe_readings
from harbor_gym.tasks.berthing.plotter import set_mark
from harbor_gym.tasks.berthing.rules import TERMS
from harbor_gym.tasks.berthing.voyages import follow_route, join_route, start_voyage
from harbor_gym.tasks.kernels.routine import Routine, Verdicts, fill

Array = np.ndarray
_PROGRESS = TERMS.index("progress")
_FIRST_FIGURE = 1 + len(seaman.SEAMAN.metrics)


class ArrivalKit(NamedTuple):
    seaman: seaman.SeamanKit
    voyages: Array
    passages: Array
    waypoints: Array
    plotters: Array


@inlined
def start(index: int, fleet: Fleet, kit: ArrivalKit) -> None:
    docking, outline = kit.seaman.docking, fleet.models[0].outline
    records = (fleet.states[index], fleet.contacts[index], docking.episodes[index], kit.plotters[index])
    start_voyage(docking.courses[0], kit.voyages[0], kit.passages, kit.waypoints, fleet.scene, outline, *records)
    publish_goal(index, docking)


@inlined
def begin(index: int, fleet: Fleet, kit: ArrivalKit) -> None:
    seaman.begin(index, fleet, kit.seaman)
    docking = kit.seaman.docking
    records = (fleet.states[index], docking.episodes[index], kit.plotters[index])
    join_route(docking.courses[0], kit.voyages[0], kit.seaman.errors, kit.waypoints, *records)


@inlined
def observe(index: int, fleet: Fleet, kit: ArrivalKit, out: Array) -> None:
    docking, plotter, panel = kit.seaman.docking, kit.plotters[index], scratch_like(kit.seaman.panels[0])
    course, aim = docking.courses[0], docking.episodes[index]
    follow_goal(aim, docking.goals[index])
    seaman.read_panel(index, fleet, kit.seaman, panel)
    if plotter.cruising:  # a mark on the route stands in for the berth
        aim = scratch_like(aim)
        set_mark(course, kit.waypoints, plotter, (panel.readings[0], panel.readings[1]), aim)
    observe_readings(course, aim, panel.readings, kit.seaman.memories[index], out[index])


@inlined
def judge(index: int, fleet: Fleet, kit: ArrivalKit, verdicts: Verdicts) -> None:
    seaman.judge(index, fleet, kit.seaman, verdicts)
    shared = (kit.seaman.docking.courses[0], kit.voyages[0], kit.seaman.errors, kit.waypoints)
    verdicts.outcomes[index], verdicts.terms[_PROGRESS, index] = follow_route(
        *shared, fleet.states[index], kit.plotters[index], verdicts.outcomes[index], verdicts.terms[_PROGRESS, index]
    )


@inlined
def report(index: int, fleet: Fleet, kit: ArrivalKit, verdicts: Verdicts, figures: Array) -> None:
    seaman.report(index, fleet, kit.seaman, verdicts, figures)
    fill(figures[:, index], _FIRST_FIGURE, (kit.plotters[index].route_m, kit.plotters[index].left_m))


ARRIVAL = Routine(
    start, begin, observe, judge, report, seaman.SEAMAN.terms, (*seaman.SEAMAN.metrics, "route_m", "route_left_m")
)
