"""The parts of a boat that its controls move: drives, rudders, sail and oars. All in body axes."""

import math
from functools import lru_cache

import numpy as np

from harbor_gym.naval.boat import Boat
from harbor_gym.rendering.boat_model import model_of
from harbor_gym.rendering.mesh import Floats, Mesh, house, joined, moved, points, rods, sheet
from harbor_gym.rendering.palette import CREAM, DARK_TIMBER, OWN, OWN_BOTTOM, STEEL, TEAK, WHITE
from harbor_gym.rendering.subject import Subject

_ACROSS, _UP = np.linspace(0, 1, 10), np.linspace(0, 1, 9)[:, None]
_BELLY = 0.14  # of the chord, when the sail is full
_STROKE_S, _SWEEP_RAD, _INBOARD_SHARE = 2.4, 0.45, 0.25
_MOST_OARS_A_SIDE = 40


def moving_parts(subject: Subject) -> Mesh:
    boat = subject.sim.boat
    meshes = [moved(mesh, place, -subject.helm_rad * steers) for mesh, place, steers in _fins(boat)]
    if boat.spec.sail:
        meshes.append(_square_sail(subject) if boat.spec.sail.rig == "square" else _main_and_jib(subject))
    if boat.spec.oars:
        meshes += [_oars(subject, side, name) for side, name in ((-1, "oars_port"), (1, "oars_starboard"))]
    return joined(*meshes)


@lru_cache(maxsize=8)
def _fins(boat: Boat) -> list[tuple[Mesh, tuple[float, float, float], bool]]:
    fins = []
    for foil in (*boat.spec.rudder, *boat.spec.keel):
        chord, levels = foil.area_m2 / foil.span_m, 0.5 * foil.span_m * np.array([-1, 1])
        blade = house(-0.6 * chord, 0.4 * chord, 0.04 * chord, levels, [OWN_BOTTOM] * 2)
        fins.append((blade, boat.place_of(foil), foil in boat.spec.rudder))
    for screw in boat.spec.propeller:
        size, afloat_m = screw.diameter_m, model_of(boat).deck.waterline - screw.above_keel_m
        levels = [-0.5 * size, max(afloat_m, 0) + 0.7 * size if screw.steerable else 0.5 * size]
        leg = house(-0.7 * size, 1.3 * size * screw.steerable + 0.1 * size, 0.3 * size, levels, [OWN_BOTTOM] * 2, 0.1)
        fins.append((leg, boat.place_of(screw), screw.steerable))
    return fins


def _rig(subject: Subject) -> tuple[Floats, float, float]:
    """Where the sail's foot meets the mast, the share hoisted, and the sail's angle."""
    boat, record = subject.sim.boat, subject.sim.model[0]["sail"]
    foot = np.array([boat.body_point(boat.spec.sail.mast_from_stern_m, 0, 0)[0], 0, record["foot_z_m"]])
    return foot, 0.5 * (subject.actuator("sail_hoist") + 1), subject.actuator("sail_angle") * record["max_angle_rad"]


def _cloth(subject: Subject, flat: Floats, normal: tuple[float, float], fullness: Floats, colour: Floats | int) -> Mesh:
    """Bellied to leeward as far as the physics has it full, and flogging for the rest."""
    fill, wind = abs(subject.state["sail_fill"]), subject.apparent_wind_m_s
    flogging = 0.25 * (1 - fill) * min(math.hypot(*wind) / 4, 1) * np.sin(11 * _ACROSS + 4 * _UP - 9 * subject.time_s)
    chord = math.dist(flat[0, 0], flat[0, -1])
    belly = _BELLY * chord * fullness * (math.copysign(fill, wind @ normal) + flogging)
    return sheet(flat + belly[..., None] * (*normal, 0), colour, smooth=True)


def _mast(subject: Subject, foot: Floats, colour: int, radius_m: float) -> tuple[Mesh, Floats]:
    """With its stays. Also returns the masthead."""
    boat = subject.sim.boat
    deck, origin = model_of(boat).deck, boat.body_point(0, 0, 0)
    head, station = foot - (0, 0, 1.05 * boat.spec.sail.height_m), boat.spec.sail.mast_from_stern_m / boat.length_m
    chainplates = deck.edge([0.99, 0.01, station - 0.05, station - 0.05]) * points(1, [0, 0, 1, -1], 1) + origin
    spar = rods(deck.edge(station, 0, -0.3 * deck.freeboard) + origin, head, radius_m, colour)
    return joined(spar, rods(chainplates, head, 0.13 * radius_m, OWN_BOTTOM, 3)), head


def _square_sail(subject: Subject) -> Mesh:
    sail, (foot, hoist, angle) = subject.sim.boat.spec.sail, _rig(subject)
    normal, radius = (math.cos(angle), math.sin(angle)), 0.012 * sail.height_m
    yard = sail.area_m2 / sail.height_m * np.array([-normal[1], normal[0], 0])
    top = foot + points(2 * radius * normal[0], 2 * radius * normal[1], -max(hoist, 0.02) * sail.height_m)
    flat = top + (_ACROSS[:, None] - 0.5) * yard + points(0, 0, (1 - _UP) * (foot[2] - top[2]))
    fullness = hoist * (0.3 + 0.7 * np.sin(np.pi * _ACROSS)) * np.sin(np.pi * (0.15 + 0.85 * _UP))
    stripes = np.where(np.arange(len(_ACROSS) - 1) % 2, CREAM, OWN)
    return joined(
        _cloth(subject, flat, normal, fullness, stripes),
        rods(top - 0.54 * yard, top + 0.54 * yard, 0.8 * radius, DARK_TIMBER),
        rods(top - 0.48 * yard, top + 0.48 * yard, 2 * radius * (1 - hoist), CREAM),
        _mast(subject, foot, DARK_TIMBER, radius)[0],
    )


def _main_and_jib(subject: Subject) -> Mesh:
    """The physics has one sail. It is drawn as the two that it stands for."""
    boat, (foot, hoist, angle) = subject.sim.boat, _rig(subject)
    sail, set_share = boat.spec.sail, math.sqrt(max(hoist, 0))
    boom_m, radius = min(sail.area_m2 / sail.height_m, 0.9 * sail.mast_from_stern_m), 0.006 * sail.height_m
    spars, head = _mast(subject, foot, STEEL, radius)
    boom_end = foot + boom_m * np.array([-math.cos(angle), math.sin(angle), 0])
    meshes = [spars, rods(foot, boom_end, radius * (1 + 1.5 * (1 - hoist)), OWN)]
    stem = model_of(boat).deck.edge(0.98, 0, 0.02 * boat.length_m) + boat.body_point(0, 0, 0)
    for tack, top, chord, turn in ((foot, head, boom_m, angle), (stem, head, stem[0] - foot[0], 0.7 * angle)):
        luff = tack + (0.93 * set_share * _UP)[..., None] * (top - tack)
        reach = set_share * chord * _ACROSS * (1 - _UP) * (1 + 0.45 * _UP)
        flat = luff + reach[..., None] * (-math.cos(turn), math.sin(turn), 0)
        fullness = np.sin(np.pi * _ACROSS**0.8) * (1 - _UP) * (0.5 + 1.5 * _UP)
        band = np.where(np.arange(len(_UP) - 1) == 5, OWN, WHITE)[:, None]
        meshes.append(_cloth(subject, flat, (math.sin(turn), math.cos(turn)), fullness, band))
    return joined(*meshes)


def _oars(subject: Subject, side: int, control: str) -> Mesh:
    """The physics averages over the stroke, so its rhythm is only drawn. Resting oars are held clear of the water."""
    boat, effort = subject.sim.boat, subject.actuator(control)
    oars, deck = boat.spec.oars, model_of(boat).deck
    stations = (
        np.linspace(oars.from_stern_m[0], oars.from_stern_m[1], min(oars.count // 2, _MOST_OARS_A_SIDE)) / boat.length_m
    )
    ports = deck.edge(stations) + points(0, boat.lines.hull_offset_m, 0)
    ports[:, 2] = -deck.waterline - oars.above_water_m
    ports = ports * (1, side, 1) + boat.body_point(0, 0, 0)
    working, phase = min(4 * abs(effort), 1), math.tau * subject.time_s / _STROKE_S
    sweep = math.copysign(_SWEEP_RAD, effort) * math.sqrt(abs(effort)) * math.cos(phase)
    to_water = oars.above_water_m / ((1 - _INBOARD_SHARE) * oars.length_m)
    dip = -0.1 * (1 - working) + working * to_water * (0.8 + 0.45 * math.sin(phase))
    oar = oars.length_m * np.array([math.sin(sweep), side * math.cos(sweep), dip])
    handles, size = ports - _INBOARD_SHARE * oar, oars.length_m / 4.5
    seats = handles * (1, 1, 0) + (0.3 * size, 0.3 * side * size, boat.body_point(0, 0, deck.depth - 0.2 * size)[2])
    shoulders = seats + size * np.array([-0.5 * math.sin(sweep), 0, -0.55])
    return joined(
        rods(handles, handles + oar, 0.035 * size, TEAK, 3),
        rods(handles + 0.8 * oar, handles + oar, 0.09 * size, CREAM, 3),
        rods(seats, shoulders, 0.19 * size, OWN, 4),
        rods(shoulders, shoulders - (0, 0, 0.22 * size), 0.11 * size, CREAM, 4),
    )
