"""The -v1 docking tasks, a boat at a time: those of -v0, with instruments, a memory of orders, and manners."""

import math
from typing import NamedTuple

import numpy as np

from harbor_gym.jit.compiling import Record, inlined, scratch_like
from harbor_gym.physics.fleet import Fleet
from harbor_gym.tasks.berthing import docking_routine as docking
from harbor_gym.tasks.berthing.bearings import follow_goal
from harbor_gym.tasks.berthing.instruments import ERRORS, observe_readings, read_instruments, remember_order
from harbor_gym.tasks.berthing.manners import MANNER_TERMS, manner_terms
from harbor_gym.tasks.berthing.observations import RAYS
from harbor_gym.tasks.berthing.rules import TERMS
from harbor_gym.tasks.kernels.routine import Routine, Verdicts, fill

Array = np.ndarray
PANEL = np.dtype([("readings", "f8", (len(ERRORS),)), ("rays", "f4", (RAYS,))], align=True)
_FIRST_MANNER = len(TERMS)
_CONTACT, _OVERSPEED = TERMS.index("contact"), _FIRST_MANNER + MANNER_TERMS.index("overspeed")
_METRICS = ("gear_reversals", "helm_travel_deg", "peak_speed_m_s", "contacts", "energy_j", *docking.DOCKING.metrics)


class SeamanKit(NamedTuple):
    docking: docking.DockingKit
    levers: Array
    errors: Array
    panels: Array  # one, as the pattern for each boat's own
    memories: Array
    tallies: Array


@inlined
def start(index: int, fleet: Fleet, kit: SeamanKit) -> None:
    docking.start(index, fleet, kit.docking)


@inlined
def begin(index: int, fleet: Fleet, kit: SeamanKit) -> None:
    tally, memories = kit.tallies[index], kit.memories
    tally.gear_reversals = tally.gear_engagements = tally.helm_travel_rad = tally.peak_speed_m_s = tally.contacts = 0.0
    tally.touching = False
    for row in range(memories.shape[1]):
        for column in range(memories.shape[2]):
            memories[index, row, column] = 0.0


@inlined
def read_panel(index: int, fleet: Fleet, kit: SeamanKit, panel: Record) -> None:
    course, boat, contact = kit.docking.courses[0], fleet.states[index], fleet.contacts[index]
    read_instruments(course, kit.errors, fleet.scene, boat, contact, panel.rays, panel.readings)


@inlined
def read(index: int, fleet: Fleet, kit: SeamanKit, panels: Array) -> None:
    read_panel(index, fleet, kit, panels[index])


@inlined
def observe(index: int, fleet: Fleet, kit: SeamanKit, out: Array) -> None:
    episode, panel = kit.docking.episodes[index], scratch_like(kit.panels[0])
    follow_goal(episode, kit.docking.goals[index])
    read_panel(index, fleet, kit, panel)
    observe_readings(kit.docking.courses[0], episode, panel.readings, kit.memories[index], out[index])


@inlined
def judge(index: int, fleet: Fleet, kit: SeamanKit, verdicts: Verdicts) -> None:
    docking.judge(index, fleet, kit.docking, verdicts)
    course = kit.docking.courses[0]
    remember_order(course, kit.levers, verdicts.orders[index], kit.memories[index])
    charged = manner_terms(course, kit.tallies[index], fleet.states[index], fleet.contacts[index])
    fill(verdicts.terms[:, index], _FIRST_MANNER, charged)


@inlined
def report(index: int, fleet: Fleet, kit: SeamanKit, verdicts: Verdicts, figures: Array) -> None:
    boat, tally, episode = fleet.states[index], kit.tallies[index], kit.docking.episodes[index]
    cost = verdicts.terms[_CONTACT, index] + verdicts.terms[_OVERSPEED, index]
    manners = (boat.gear_reversals, math.degrees(boat.helm_travel_rad), tally.peak_speed_m_s, tally.contacts)
    fill(figures[:, index], 0, (cost, *manners, boat.energy_j, episode.hardest_contact_m_s, episode.distance_m))


SEAMAN = Routine(start, begin, observe, judge, report, (*TERMS, *MANNER_TERMS), _METRICS)
