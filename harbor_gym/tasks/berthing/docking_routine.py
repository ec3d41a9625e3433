"""The -v0 docking tasks, a boat at a time."""

from typing import NamedTuple

import numpy as np

from harbor_gym.jit.compiling import inlined
from harbor_gym.jit.prefetching import prefetch_row
from harbor_gym.physics.fleet import Fleet
from harbor_gym.tasks.berthing import rules
from harbor_gym.tasks.berthing.bearings import follow_goal
from harbor_gym.tasks.berthing.observations import observe_exactly
from harbor_gym.tasks.berthing.starts import adopt_start, start_episode
from harbor_gym.tasks.kernels.routine import Routine, Verdicts, do_nothing, fill

Array = np.ndarray
_CONTACT = rules.TERMS.index("contact")


class DockingKit(NamedTuple):
    courses: Array
    approaches: Array
    episodes: Array
    goals: Array


@inlined
def start(index: int, fleet: Fleet, kit: DockingKit) -> None:
    boat, contact, episode = fleet.states[index], fleet.contacts[index], kit.episodes[index]
    start_episode(kit.courses[0], kit.approaches, fleet.scene, fleet.models[0].outline, boat, contact, episode)
    publish_goal(index, kit)


@inlined
def publish_goal(index: int, kit: DockingKit) -> None:
    for axis in range(3):
        kit.goals[index, axis] = kit.episodes[index].goal[axis]


@inlined
def adopt(index: int, fleet: Fleet, kit: DockingKit) -> None:
    """After a subclass's own `start`. The kit's approaches must be those to every berth."""
    boat, contact = fleet.states[index], fleet.contacts[index]
    adopt_start(kit.courses[0], kit.approaches, boat, contact, kit.episodes[index], kit.goals[index])


@inlined
def observe(index: int, fleet: Fleet, kit: DockingKit, out: Array) -> None:
    episode = kit.episodes[index]
    follow_goal(episode, kit.goals[index])
    observe_exactly(kit.courses[0], fleet.scene, fleet.states[index], fleet.contacts[index], episode, out[index])


@inlined
def judge(index: int, fleet: Fleet, kit: DockingKit, verdicts: Verdicts) -> None:
    course, boat, contact, episode = kit.courses[0], fleet.states[index], fleet.contacts[index], kit.episodes[index]
    prefetch_row(kit.episodes, index + 1)
    prefetch_row(kit.goals, index + 1)
    follow_goal(episode, kit.goals[index])
    verdicts.outcomes[index] = outcome = rules.judge(course, episode, boat, contact)
    fill(verdicts.terms[:, index], 0, rules.step_terms(course, episode, boat, contact) + rules.ending_terms(outcome))


@inlined
def report(index: int, fleet: Fleet, kit: DockingKit, verdicts: Verdicts, figures: Array) -> None:
    episode = kit.episodes[index]
    fill(figures[:, index], 0, (verdicts.terms[_CONTACT, index], episode.hardest_contact_m_s, episode.distance_m))


DOCKING = Routine(start, do_nothing, observe, judge, report, rules.TERMS, ("hardest_contact_m_s", "distance_m"))
