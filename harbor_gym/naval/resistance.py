"""Drag along a displacement hull, tabulated against speed."""

import math

import numpy as np

from harbor_gym.naval.hydrostatics import Flotation, Hydrostatics, starboard_polygon
from harbor_gym.physics.model import RESISTANCE_STEPS
from harbor_gym.physics.planing import friction_coefficient
from harbor_gym.specs.weather import GRAVITY_M_S2

# Wave-making resistance over weight against waterline Froude number, for a round-bilged hull whose waterline is five
# times the cube root of its volume: a generic curve, steep from 0.35 and level past the hump.
_FROUDE_NUMBERS = (0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6, 0.7, 1.0)
_OVER_WEIGHT = (2e-5, 1.2e-4, 4.5e-4, 1.2e-3, 2.7e-3, 6e-3, 0.015, 0.034, 0.057, 0.076, 0.09, 0.103, 0.115)
_SLENDERNESS_POWER = 1.8
_FORM_FACTOR = 1.08
_TRANSOM_DRAG, _BLUNT_BOW_DRAG = 0.1, 0.7


def resistance_table(hydrostatics: Hydrostatics, afloat: Flotation) -> np.ndarray:
    """The rows of `model.hull.resistance`."""
    lines, length_m = hydrostatics.lines, afloat.waterline_length_m
    position = np.clip(np.linspace(0, 1, RESISTANCE_STEPS + 1), 1e-3, 0.999)
    speeds = math.sqrt(GRAVITY_M_S2 * length_m) * position / (1 - position)
    froude = position / (1 - position)

    stern_m2, bow_m2 = (
        2 * starboard_polygon(lines, lines.section(x)).below(afloat.water_height_m(x))[0] for x in (0, afloat.length_m)
    )
    # A transom can lose no more than its hydrostatic pressure, which it does once it runs dry.
    transom_drag = np.minimum(_TRANSOM_DRAG, GRAVITY_M_S2 * max(afloat.water_height_m(0), 0) / speeds**2)
    blunt_ends = (transom_drag * stern_m2 + _BLUNT_BOW_DRAG * bow_m2) / afloat.wetted_surface_m2
    friction = blunt_ends + [_FORM_FACTOR * friction_coefficient(speed, length_m) for speed in speeds]

    slenderness = length_m / (afloat.volume_m3 / lines.hull.hulls) ** (1 / 3)
    over_weight = np.exp(np.interp(froude, _FROUDE_NUMBERS, np.log(_OVER_WEIGHT)))
    over_weight *= np.minimum(froude / _FROUDE_NUMBERS[0], 1) ** 4 * min((5 / slenderness) ** _SLENDERNESS_POWER, 2)
    return np.stack([friction, over_weight * GRAVITY_M_S2 / speeds**2], axis=1)
