"""How well a boat is handled: what each step is charged, and the tally of its episode."""

import math

import numpy as np

from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.tasks.berthing.bearings import motion
from harbor_gym.tasks.kernels.shaping import excess

MANNER_TERMS = ("gear_reversal", "gear_engagement", "helm", "overspeed")
TALLY = np.dtype(
    [
        ("gear_reversals", "f8"),  # these three as they stood after the last step
        ("gear_engagements", "f8"),
        ("helm_travel_rad", "f8"),
        ("peak_speed_m_s", "f8"),
        ("contacts", "f8"),
        ("touching", "?"),
    ],
    align=True,
)


@inlined
def manner_terms(course: Record, tally: Record, boat: Record, contact: Record) -> tuple[float, float, float, float]:
    """In the order of `MANNER_TERMS`. Gear changes count per engine, so that twins cost no more than one."""
    north, east, _ = motion(boat)
    speed = math.sqrt(north * north + east * east)
    terms = (
        (boat.gear_reversals - tally.gear_reversals) / course.engines,
        (boat.gear_engagements - tally.gear_engagements) / course.engines,
        boat.helm_travel_rad - tally.helm_travel_rad,
        excess(speed, course.speed_limit_m_s) * course.step_s,
    )
    tally.gear_reversals, tally.gear_engagements = boat.gear_reversals, boat.gear_engagements
    tally.helm_travel_rad, tally.peak_speed_m_s = boat.helm_travel_rad, max(tally.peak_speed_m_s, speed)
    tally.contacts += contact.touching and not tally.touching
    tally.touching = contact.touching
    return terms
