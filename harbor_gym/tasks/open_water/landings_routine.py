"""Seakeeping-v1, a boat at a time: Seakeeping's passage, judged by its hard landings."""

from typing import NamedTuple

import numpy as np

from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.physics.algebra import clamp, larger, smaller
from harbor_gym.physics.fleet import Fleet
from harbor_gym.specs.weather import GRAVITY_M_S2
from harbor_gym.tasks.kernels.routine import Routine, fill
from harbor_gym.tasks.kernels.shaping import excess
from harbor_gym.tasks.open_water import seakeeping_routine
from harbor_gym.tasks.open_water.seakeeping_routine import (
    ARRIVAL_RADIUS_M,
    SeakeepingKit,
    has_arrived,
    observe_passage,
    outcome_of,
    pay_passage,
    set_out,
    to_go_m,
)
from harbor_gym.tasks.open_water.seakeeping_routine import report as report_passage

Array = np.ndarray
COURSE_M = 600.0
LOOK_AHEAD_LENGTHS = tuple(0.5 * halves for halves in range(-1, 15))
_FELT_SHARE = 0.5  # of a hard landing: a softer one costs nothing
_DEAREST_JOLT = 3.0
# Assumed. A lag is at its full price once it is this share of what is left of the passage; and the schedule aims early.
_FULL_LAG, _IN_HAND = 0.15, 0.005

_OWN = {"last_jolt": "hard landings", "landings_used": "share of those that end it", "lag": "full lags"}
_SHARED = list(seakeeping_routine.OBSERVATIONS.items())
_RIDE = list(seakeeping_routine.OBSERVATIONS).index("ride_rms")
OBSERVATIONS = dict(_SHARED[:_RIDE]) | _OWN | dict(_SHARED[_RIDE + 2 :])
TERMS = (
    "progress",
    "hard_landing",
    "off_schedule",
    "success",
    "failure",
    "jolt",
    "gear_engagement",
    "gear_reversal",
    "helm",
)
METRICS = (*seakeeping_routine.METRICS, "hard_landings", "hardest_landing_g")
_PASSAGE_TERMS, _PASSAGE_FIGURES = len(seakeeping_routine.TERMS), 1 + len(seakeeping_routine.METRICS)
LANDINGS = np.dtype(
    [
        ("count", "f8"),
        ("new", "f8"),  # 1 if the last step began one
        ("peak_g", "f8"),  # of the last step
        ("jolt", "f8"),  # what that added to the landing under way, in `_FELT_SHARE`s
        ("hardest_g", "f8"),
        ("gear_engagements", "f8"),  # these three as they stood after the last step
        ("gear_reversals", "f8"),
        ("debt", "f8"),
    ],
    align=True,
)


class LandingsKit(NamedTuple):
    passage: SeakeepingKit
    landings: Array
    helm_shares: Array  # for each control; 0 unless it steers
    hard_landing_g: float
    landings_allowed: float
    pace_m_s: float


@inlined
def start(index: int, fleet: Fleet, kit: LandingsKit) -> None:
    passage = kit.passage.passages[index]
    set_out(fleet.states[index], passage, kit.passage.goals[index], 0.0, COURSE_M + ARRIVAL_RADIUS_M)
    passage.deadline_s = COURSE_M / kit.pace_m_s


@inlined
def begin(index: int, fleet: Fleet, kit: LandingsKit) -> None:
    landings = kit.landings[index]
    landings.count = landings.new = landings.peak_g = landings.jolt = landings.hardest_g = 0.0
    landings.gear_engagements = landings.gear_reversals = landings.debt = 0.0


@inlined
def _lag(index: int, fleet: Fleet, kit: SeakeepingKit) -> tuple[float, float]:
    """The share of the course that the boat is behind an even pace, or ahead if negative; and a full lag."""
    boat = fleet.states[index]
    time_left = 1.0 - boat.time_s / kit.passages[index].deadline_s
    behind = (to_go_m(boat, kit.goals[index]) - ARRIVAL_RADIUS_M) / COURSE_M - time_left + _IN_HAND
    return behind, _FULL_LAG * larger(time_left, 0.0) + _IN_HAND


@inlined
def observe(index: int, fleet: Fleet, kit: LandingsKit, out: Array) -> None:
    landings = kit.landings[index]
    behind, full = _lag(index, fleet, kit.passage)
    lag = clamp(behind / full, -2.0, 2.0)
    ride = landings.peak_g / kit.hard_landing_g, landings.count / (kit.landings_allowed + 1.0), lag
    observe_passage(index, fleet, kit.passage, ride, LOOK_AHEAD_LENGTHS, out[index])


@inlined
def _felt(peak_g: float, hard_landing_g: float) -> float:
    return smaller(excess(peak_g / hard_landing_g, _FELT_SHARE, 1.0 - _FELT_SHARE), _DEAREST_JOLT)


@inlined
def judge(index: int, fleet: Fleet, kit: LandingsKit, outcomes: Array, terms: Array) -> None:
    boat, landings, hard_g = fleet.states[index], kit.landings[index], kit.hard_landing_g
    peak_g = boat.peak_acceleration_m_s2 / GRAVITY_M_S2
    # A landing that straddles two steps counts once.
    landings.new = 1.0 if peak_g > hard_g >= landings.peak_g else 0.0
    landings.jolt = excess(_felt(peak_g, hard_g), _felt(landings.peak_g, hard_g))
    landings.count += landings.new
    landings.peak_g, landings.hardest_g = peak_g, larger(landings.hardest_g, peak_g)
    arrived, too_many = has_arrived(index, fleet, kit.passage), landings.count > kit.landings_allowed
    outcomes[index] = outcome_of(boat, kit.passage.passages[index], arrived, too_many)


@inlined
def _debt(behind: float, full: float) -> float:
    """A metre is dearer behind the schedule and cheaper ahead of it, so that it pays to use a calm."""
    rising = clamp(behind, -full, full)
    return rising * (behind - 0.5 * rising) / full


@inlined
def _helm_squared(boat: Record, shares: Array) -> float:
    total = 0.0
    for control in range(len(shares)):
        total += shares[control] * boat.orders[control] ** 2
    return total


@inlined
def pay(index: int, fleet: Fleet, kit: LandingsKit, outcomes: Array, terms: Array) -> None:
    boat, landings = fleet.states[index], kit.landings[index]
    # Paid as it grows and repaid as it shrinks. Charged for as long as it lasts, it drowns what a beginner does.
    behind, full = _lag(index, fleet, kit.passage)
    debt = _debt(behind, full)
    pay_passage(index, fleet, kit.passage, landings.count, debt - landings.debt, outcomes, terms)
    gears = boat.gear_engagements - landings.gear_engagements, boat.gear_reversals - landings.gear_reversals
    helm = _helm_squared(boat, kit.helm_shares) * kit.passage.step_s
    fill(terms[:, index], _PASSAGE_TERMS, (landings.jolt, *gears, helm))
    landings.gear_engagements, landings.gear_reversals, landings.debt = boat.gear_engagements, boat.gear_reversals, debt


@inlined
def report(index: int, fleet: Fleet, kit: LandingsKit, figures: Array) -> None:
    landings = kit.landings[index]
    report_passage(index, fleet, kit.passage, figures)
    figures[0, index] += landings.new
    fill(figures[:, index], _PASSAGE_FIGURES, (landings.count, landings.hardest_g))


HARD_LANDINGS = Routine(start, begin, observe=observe, judge=judge, pay=pay, report=report)
