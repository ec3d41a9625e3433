"""One boat's Arrival: where it begins, and what its route adds to each step of docking."""

import math

import numpy as np

from harbor_gym.harbors.approaches import START_CLEARANCE_LENGTHS
from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.outcome import Outcome
from harbor_gym.physics.frames import place
from harbor_gym.physics.obstacles import Scene
from harbor_gym.physics.proximity import find_touches
from harbor_gym.physics.streams import uniform
from harbor_gym.tasks.berthing.instruments import read_position
from harbor_gym.tasks.berthing.plotter import measure_progress, plot_position, point_at
from harbor_gym.tasks.berthing.records import FAIRWAY, LATE, ON_ROUTE
from harbor_gym.tasks.berthing.starts import START_TRIALS

LATE_LENGTHS = 5.0
_OFF_ROUTE_LENGTHS = 0.5
_OFF_COURSE_RAD = 0.4
_ANY_HEADING_SHARE = 0.1  # of starts on the route, so that an agent learns to turn round
_TOP_START_SPEED = 1.1  # of the speed limit
_RUNNING, _TIMEOUT = int(Outcome.RUNNING), int(Outcome.TIMEOUT)


@inlined
def take_route(
    course: Record,
    passage: Record,
    kind: int,
    waypoints: np.ndarray,
    scene: Scene,
    outline: Record,
    boat: Record,
    contact: Record,
    plotter: Record,
) -> None:
    plotter.first, plotter.last, plotter.leg = passage.first, passage.last, passage.first
    plotter.berth = -1 if kind <= FAIRWAY else passage.from_fairway.berth
    if LATE <= kind <= ON_ROUTE:
        whole_m = np.float64(waypoints[passage.first].left_m)
        furthest_m = min(whole_m, LATE_LENGTHS * course.length_m) if kind == LATE else whole_m
        _place_on_route(course, waypoints, scene, outline, boat, contact, plotter, furthest_m)


@inlined
def _place_on_route(
    course: Record,
    waypoints: np.ndarray,
    scene: Scene,
    outline: Record,
    boat: Record,
    contact: Record,
    plotter: Record,
    furthest_m: float,
) -> None:
    """If no clear place is found, the boat stays at the entrance."""
    for _ in range(START_TRIALS):
        leg, (north, east), (cos, sin) = point_at(waypoints, plotter, plotter.first, uniform(boat, 0.0, furthest_m))
        aside_m = uniform(boat, -1.0, 1.0) * uniform(boat, 0.0, _OFF_ROUTE_LENGTHS) * course.length_m
        askew = uniform(boat, -1.0, 1.0) * (
            math.pi if uniform(boat, 0.0, 1.0) < _ANY_HEADING_SHARE else _OFF_COURSE_RAD
        )
        north, east, yaw = north - aside_m * sin, east + aside_m * cos, math.atan2(sin, cos) + askew
        pose, room_m = (north, east, math.cos(yaw), math.sin(yaw)), START_CLEARANCE_LENGTHS * course.length_m
        find_touches(scene, outline, contact, pose, (0.0, 0.0, 0.0), room_m, False)
        if contact.touch_count == 0:
            speed = uniform(boat, 0.0, _TOP_START_SPEED * course.speed_limit_m_s) * max(math.cos(askew), 0.0) ** 4
            place(boat, north, east, yaw, speed, 0.0, 0.0)
            plotter.leg = leg
            return


@inlined
def join_route(course: Record, waypoints: np.ndarray, boat: Record, episode: Record, plotter: Record) -> None:
    """Begin from wherever the boat has been put. If it has been given another berth, it has no route."""
    plotter.cruising, plotter.left_m, plotter.cost_to_go = False, 0.0, episode.cost_to_go
    if plotter.berth != episode.berth:
        plotter.berth = -1
    else:
        plot_position(course, waypoints, plotter, read_position(course.errors, boat))
        measure_progress(course, waypoints, plotter, boat)
    if plotter.cruising:
        plotter.cost_to_go = plotter.route_cost + episode.mouth_lengths
    plotter.route_m = plotter.left_m
    plotter.deadline_s = course.berthing_s + course.route_s_per_m * plotter.route_m


@inlined
def follow_route(
    course: Record, waypoints: np.ndarray, boat: Record, plotter: Record, outcome: int, progress: float
) -> tuple[int, float]:
    """Docking's outcome and progress for this step, as the route changes them."""
    if plotter.cruising:
        plot_position(course, waypoints, plotter, read_position(course.errors, boat))
        progress = measure_progress(course, waypoints, plotter, boat)
    if not plotter.cruising:
        plotter.left_m = 0.0
    plotter.cost_to_go -= progress
    limit_s = min(plotter.deadline_s, course.cruise_limit_s) if plotter.cruising else plotter.deadline_s
    return (_TIMEOUT if outcome == _RUNNING and boat.time_s > limit_s - 1e-6 else outcome), progress
