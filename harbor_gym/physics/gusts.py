"""Gusts: first-order noise on the mean wind, along it and across it."""

import math

from harbor_gym.jit.compiling import Record, inlined, subroutine
from harbor_gym.physics.streams import STRIDE, bell, scramble

GUST_MEMORY_S = 8.0
CROSS_GUST_SHARE = 0.75
_KEPT = math.exp(-1.0 / GUST_MEMORY_S)
# Straight lines between the knots lose a little variance, which this gives back.
_KNOT_DEVIATION = math.sqrt(3.0 / (2.0 + _KEPT))


@inlined
def start_gusts(boat: Record) -> None:
    boat.gust_knot_s = boat.time_s
    boat.gust_knots[2], boat.gust_knots[3] = _next_gust(boat), _next_gust(boat)
    _pass_knot(boat)


@inlined
def _next_gust(boat: Record) -> float:
    boat.gust_stream += STRIDE
    return _KNOT_DEVIATION * bell(scramble(boat.gust_stream))


@subroutine
def _pass_knot(boat: Record) -> None:
    for axis in range(2):
        last = boat.gust_knots[2 + axis]
        boat.gust_knots[axis] = last
        boat.gust_knots[2 + axis] = _KEPT * last + math.sqrt(1.0 - _KEPT * _KEPT) * _next_gust(boat)


@inlined
def blow(boat: Record) -> None:
    """Bring `wind_m_s` up to the boat's clock. Gusts are fixed at whole seconds, so no step size changes them."""
    along, across = 1.0, 0.0
    if boat.gust_intensity > 0.0:
        while boat.time_s > boat.gust_knot_s + 1.0:
            boat.gust_knot_s += 1.0
            _pass_knot(boat)
        knots, share = boat.gust_knots, boat.time_s - boat.gust_knot_s
        along += boat.gust_intensity * (knots[0] + share * (knots[2] - knots[0]))
        across = CROSS_GUST_SHARE * boat.gust_intensity * (knots[1] + share * (knots[3] - knots[1]))
    north, east = boat.mean_wind_m_s[0], boat.mean_wind_m_s[1]
    boat.wind_m_s[0] = along * north - across * east
    boat.wind_m_s[1] = along * east + across * north
