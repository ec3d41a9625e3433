"""Thrust allocation: the force that each drive should give for a wanted surge force, sway force and moment.

In a given gear a drive can push within a sector. The forces f minimise Σ (f / limit)² + ACCURACY |wanted - given|².
That is solved through its dual, a price for each of the three axes, from which each drive's force follows alone.
Forces are in units of `joystick.unit_n`, and lever arms in units of the radius of gyration.
"""

import math
from typing import TypeAlias

from harbor_gym.jit.compiling import Record, inlined, subroutine
from harbor_gym.physics.algebra import TINY, Vector, cross, dot, smaller
from harbor_gym.physics.helm import swing

# All three are tuned. A gear is changed to put right an error of this many units and this share of the demand.
ACCURACY = 100.0
_WORTH_A_REVERSAL, _WORTH_A_REVERSAL_SHARE = 0.04, 0.08
_MOST_TRIALS = 24

Plane: TypeAlias = tuple[float, float]


@inlined
def _minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def alignment(wanted: Vector, prices: Vector) -> float:
    """The squared cosine between what is wanted and what the drives give at these prices."""
    given = _minus(wanted, (prices[0] / ACCURACY, prices[1] / ACCURACY, prices[2] / ACCURACY))
    return dot(given, wanted) ** 2 / (dot(given, given) * dot(wanted, wanted) + TINY * TINY)


@inlined
def direction_of(model: Record, boat: Record, index: int, astern: int, as_turned: bool) -> Plane:
    """The way a drive pushes in a gear: with its steering amidships, or as it is turned now."""
    share = model.joystick.drives[index]
    x, y = share.direction[astern, 0], share.direction[astern, 1]
    cos, sin = swing(boat, model.actuators[index]) if as_turned else (1.0, 0.0)
    return x * cos + y * sin, y * cos - x * sin


@subroutine
def _response(model: Record, boat: Record, index: int, gears: int, may_turn: bool, pull: Plane) -> Vector:
    """The symmetric matrix (xx, xy, yy) that takes the price at a drive to the nearest force within its sector."""
    share, astern = model.joystick.drives[index], gears >> index & 1
    x, y = direction_of(model, boat, index, astern, share.circles or (share.vectored and not may_turn))
    weight = share.limit[astern] * share.limit[astern]
    if may_turn and share.vectored:
        along, across = x * pull[0] + y * pull[1], x * pull[1] - y * pull[0]
        if abs(across) * share.reach[0] <= along * share.reach[1]:
            return weight, 0.0, weight
        cos, sin = share.reach[0], math.copysign(share.reach[1], across)
        x, y = x * cos - y * sin, y * cos + x * sin
    if index < model.engine_count and x * pull[0] + y * pull[1] < 0.0:
        return 0.0, 0.0, 0.0
    return weight * x * x, weight * x * y, weight * y * y


@inlined
def _price_at(share: Record, prices: Vector) -> Plane:
    return prices[0] - share.arm[1] * prices[2], prices[1] + share.arm[0] * prices[2]


@inlined
def force_of(model: Record, boat: Record, index: int, gears: int, may_turn: bool, prices: Vector) -> Plane:
    pull = _price_at(model.joystick.drives[index], prices)
    xx, xy, yy = _response(model, boat, index, gears, may_turn, pull)
    return xx * pull[0] + xy * pull[1], xy * pull[0] + yy * pull[1]


@inlined
def _curvature(
    model: Record, boat: Record, gears: int, may_turn: bool, prices: Vector
) -> tuple[Vector, Vector, Vector]:
    xx = yy = nn = 1.0 / ACCURACY
    xy = xn = yn = 0.0
    for index in range(model.drive_count):
        share = model.joystick.drives[index]
        a, b, c = _response(model, boat, index, gears, may_turn, _price_at(share, prices))
        x_moment, y_moment = share.arm[0] * b - share.arm[1] * a, share.arm[0] * c - share.arm[1] * b
        xx, xy, yy, xn, yn = xx + a, xy + b, yy + c, xn + x_moment, yn + y_moment
        nn += share.arm[0] * y_moment - share.arm[1] * x_moment
    return (xx, xy, xn), (xy, yy, yn), (xn, yn, nn)


@subroutine
def find_prices(
    model: Record, boat: Record, gears: int, may_turn: bool, wanted: Vector, give_up_at: float
) -> tuple[Vector, float]:
    """The prices and the cost, by Newton's method with backtracking. Bit i of `gears` puts engine i astern."""
    prices = goal = (0.0, 0.0, 0.0)
    cost, step = -1.0, 1.0
    for _ in range(_MOST_TRIALS):
        way = _minus(goal, prices)
        trial = (prices[0] + step * way[0], prices[1] + step * way[1], prices[2] + step * way[2])
        a, b, c = _curvature(model, boat, gears, may_turn, trial)
        slope = _minus(wanted, (dot(a, trial), dot(b, trial), dot(c, trial)))
        value = dot(trial, wanted) + dot(trial, slope)
        if value <= cost:
            # It has crossed the edge of a sector. Go back to just past the top of the piece that it landed on.
            top = step + dot(way, slope) / (dot(way, (dot(a, way), dot(b, way), dot(c, way))) + TINY * TINY)
            step = smaller(1.02 * top, 0.5 * step) if top > 0.0 else 0.25 * step
            continue
        prices, cost, step = trial, value, 1.0
        scale = 1.0 / dot(a, cross(b, c))
        goal = (scale * dot(wanted, cross(b, c)), scale * dot(wanted, cross(c, a)), scale * dot(wanted, cross(a, b)))
        if cost >= give_up_at or dot(goal, wanted) <= cost * (1.0 + 1e-6):
            break
    return prices, cost


@subroutine
def choose_gears(model: Record, boat: Record, wanted: Vector) -> tuple[int, Vector]:
    """The cheapest gears and their prices, with a charge for each engine that would have to reverse."""
    charge = ACCURACY * (_WORTH_A_REVERSAL**2 + _WORTH_A_REVERSAL_SHARE**2 * dot(wanted, wanted))
    last = 0
    for index in range(model.engine_count):
        last |= int(boat.gear[index] < 0.0) << index
    best, best_prices, least = last, (0.0, 0.0, 0.0), math.inf
    for changes in range(1 << model.engine_count):
        charged = 0.0
        for index in range(model.engine_count):
            charged += charge * (changes >> index & 1) * abs(boat.gear[index])
        if charged < least:
            prices, cost = find_prices(model, boat, last ^ changes, True, wanted, least - charged)
            if cost + charged < least:
                best, best_prices, least = last ^ changes, prices, cost + charged
    return best, best_prices
