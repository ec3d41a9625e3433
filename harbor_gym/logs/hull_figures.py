"""The figures of hull and windage that a fit may adjust. All the doubts are assumed.

Every drag keeps its sign, and no term is added that couples sway to yaw, so a fitted hull can only take energy away.
"""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from harbor_gym.logs.figures import Figure, File, put, single, together
from harbor_gym.naval.boat import Boat
from harbor_gym.naval.lateral import cross_flow_kept, munk_share
from harbor_gym.naval.resistance import resistance_kept
from harbor_gym.simulation import Simulation
from harbor_gym.specs.weather import GRAVITY_M_S2

_DRAG_DOUBT, _MASS_DOUBT, _WINDAGE_DOUBT = 0.7, 0.7, 0.5
_MOST_FACTOR = 50.0
# Each term's doubt, in units of the boat's mass and these powers of its length and of the root of length over g.
_ADDED_TERMS = {
    "X_u": (0.03, 0, -1),
    "X_uu": (0.2, -1, 0),
    "X_uuu": (0.2, -2, 1),
    "Y_rv": (2.0, 0, 0),
    "N_r": (0.04, 2, -1),
}
_RESISTING = ("Y_v", "Y_vv", "Y_vvv", "Y_rv", "N_r", "N_rr", "N_rrr")


def hull_figures(sim: Simulation) -> list[Figure]:
    hull = sim.boat.spec.hull
    return [*(_mmg(hull) if hull.mmg else [*_damping(sim), *_added_mass(sim)]), *_factors(hull)]


def _factors(hull: Any) -> list[Figure]:
    acts = {"resistance": resistance_kept(hull)}
    acts |= dict.fromkeys(("cross_flow_bow", "cross_flow_stern"), all(cross_flow_kept(hull)))
    acts["lift"] = not (hull.damping and hull.damping.Y_v)
    return [
        figure
        for key in acts
        if acts[key]
        for figure in single(f"hull.factors.{key}", hull.factor(key), _DRAG_DOUBT, high=_MOST_FACTOR)
    ]


def _damping(sim: Simulation) -> list[Figure]:
    """Terms that the file gives are scaled. Beside the estimates, a few more may be added."""
    boat, hull = sim.boat, sim.boat.spec.hull
    given = {key: term for key, term in hull.damping or () if term}
    lateral = {key: term for key, term in given.items() if not key.startswith("X")}
    figures = []
    if lateral.keys() - _RESISTING:  # only in their own proportions are coupled terms sure to resist
        figures += together("hull.damping.Y_, N_", _keyed("damping", lateral), _DRAG_DOUBT)
        given = {key: term for key, term in given.items() if key not in lateral}
    for key, term in given.items():
        figures += single(f"hull.damping.{key}", term, _DRAG_DOUBT)

    def add(file: File, value: float, key: str) -> None:
        put(file, value, ("hull", "damping", key))
        if key.startswith("X") and resistance_kept(hull):
            file["hull"].setdefault("factors", {}).setdefault("resistance", 1.0)

    unit_s = math.sqrt(boat.length_m / GRAVITY_M_S2)
    # Drag that was fitted at a crawl would keep a planing hull from ever getting on the plane.
    only_slow = hull.kind == "planing" and sim.dof == 3
    taken = {*given, *lateral, *(["N_r"] if munk_share(hull) < 1 else [])}  # there an estimate stands for it
    for key, (share, lengths, times) in _ADDED_TERMS.items():
        if key not in taken and not (only_slow and key.startswith("X")):
            doubt = share * boat.mass_kg * boat.length_m**lengths * unit_s**times
            figures.append(Figure(f"hull.damping.{key}", 0.0, -doubt, partial(add, key=key), high=0.0, adds=True))
    return figures


def _keyed(table: str, terms: Mapping[str, float]) -> dict[Any, float]:
    return {("hull", table, key): term for key, term in terms.items()}


def _added_mass(sim: Simulation) -> list[Figure]:
    boat, calm, x = sim.boat, sim.model["calm"][0], sim.boat.centre_x_m
    uu, vv, vr, rr = (float(sim.conditions()["water_density_kg_m3"][0] * calm[key]) for key in ("uu", "vv", "vr", "rr"))
    usual = {"surge_kg": uu, "sway_kg": vv, "yaw_kg_m2": rr - 2 * x * vr + x * x * vv, "sway_yaw_kg_m": vr - x * vv}
    usual = dict(boat.spec.hull.added_mass or usual)

    def write(file: File, value: float, key: str) -> None:
        """The coupling keeps its share of the most that it can be."""
        table = file["hull"].setdefault("added_mass", dict(usual))
        table[key] = value
        if (share := munk_share(boat.spec.hull)) < 1:  # giving the added mass would bring its moment back
            put(file, share, ("hull", "factors", "munk"))
        if coupling := usual["sway_yaw_kg_m"]:
            growth = table["sway_kg"] * table["yaw_kg_m2"] / (usual["sway_kg"] * usual["yaw_kg_m2"])
            table["sway_yaw_kg_m"] = coupling * math.sqrt(growth)

    surge = partial(write, key="surge_kg")  # it is small, and must also make up for a mass that is understated
    return [Figure("hull.added_mass.surge_kg", usual["surge_kg"], 0.25 * boat.mass_kg, surge, low=0, adds=True)] + [
        Figure(f"hull.added_mass.{key}", usual[key], _MASS_DOUBT, partial(write, key=key))
        for key in ("sway_kg", "yaw_kg_m2")
        if usual[key]
    ]


def _mmg(hull: Any) -> list[Figure]:
    lateral = {key: term for key, term in hull.mmg if key.startswith(("Y_", "N_"))}
    figures = together("hull.mmg.Y_, N_", _keyed("mmg", lateral), 0.3)
    for key in ("R_0", "m_x", "J_z"):  # N_v holds the moment of m_y, so that cannot change alone
        figures += single(f"hull.mmg.{key}", getattr(hull.mmg, key), 0.4, high=2.0)
    return figures


def windage_figures(boat: Boat) -> list[Figure]:
    windage, length_m = boat.spec.windage, boat.length_m
    side_m2, front_m2 = windage.side_area_m2, windage.front_area_m2
    # The room is shared between them, since a front of over three times the side is refused.
    room = max(math.sqrt(2.99 * side_m2 / front_m2), 1.0)
    return [
        *single("windage.side_area_m2", side_m2, _WINDAGE_DOUBT, low=side_m2 / room, high=0.99 * length_m**2),
        *single("windage.front_area_m2", front_m2, _WINDAGE_DOUBT, high=front_m2 * room),
        *single(
            "windage.centre_from_stern_m",
            windage.centre_from_stern_m,
            0.06 * length_m,
            low=0,
            high=0.99 * length_m,
            adds=True,
        ),
    ]
