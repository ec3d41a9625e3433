"""A boat, complete: its file, the estimates that fill the file's gaps, and its shape."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from harbor_gym.naval.hydrostatics import Flotation, Hydrostatics
from harbor_gym.naval.lines import Lines
from harbor_gym.naval.screw import ahead_curves
from harbor_gym.specs.boat import BoatSpec
from harbor_gym.specs.weather import GRAVITY_M_S2, SEA_WATER_KG_M3

_HULL_SPEED_FROUDE = 0.4
_SLIP = 0.15


@dataclass(frozen=True, eq=False, repr=False)
class Boat:
    given: BoatSpec
    """The file as written."""
    spec: Any
    """The same `BoatSpec` with every estimate filled in, so that no figure in use is `None`."""
    hydrostatics: Hydrostatics

    def __repr__(self) -> str:
        return f"Boat({self.name!r})"

    def __deepcopy__(self, memo: dict) -> "Boat":
        return self

    @property
    def name(self) -> str:
        return self.given.name

    @property
    def length_m(self) -> float:
        return self.given.hull.length_m

    @property
    def beam_m(self) -> float:
        return self.given.hull.beam_m

    @property
    def mass_kg(self) -> float:
        return self.given.hull.mass_kg

    @property
    def lines(self) -> Lines:
        return self.hydrostatics.lines

    @property
    def centre_x_m(self) -> float:
        """Amidships, forward of the centre of gravity."""
        return self.body_point(0.5 * self.length_m, 0.0, 0.0)[0]

    def body_point(self, from_stern_m: float, to_starboard_m: float, above_keel_m: float) -> tuple[float, float, float]:
        """A place as a boat file gives it, in body axes from the centre of gravity."""
        hull = self.spec.hull
        return from_stern_m - hull.cg_from_stern_m, to_starboard_m, hull.cg_above_keel_m - above_keel_m

    def place_of(self, fitting: Any) -> tuple[float, float, float]:
        return self.body_point(fitting.from_stern_m, fitting.to_starboard_m, fitting.above_keel_m)

    @cached_property
    def outline_m(self) -> np.ndarray:
        """The convex outline of the deck, in body x and y."""
        return self.lines.deck_outline_m() - (self.spec.hull.cg_from_stern_m, 0.0)

    def afloat(self, water_density_kg_m3: float = SEA_WATER_KG_M3) -> Flotation:
        hull = self.spec.hull
        return self.hydrostatics.balance(self.mass_kg / water_density_kg_m3, hull.cg_from_stern_m, hull.cg_above_keel_m)

    def control_names(self, separate_throttles: bool) -> tuple[str, ...]:
        spec, names = self.spec, []
        if separate_throttles and len(spec.propeller) > 1:
            names += [f"throttle_{screw.name}" for screw in sorted(spec.propeller, key=lambda s: s.to_starboard_m)]
        elif spec.propeller:
            names.append("throttle")
        if spec.rudder or any(screw.steerable for screw in spec.propeller):
            names.append("steering")
        names += ["bow_thruster"] * (spec.bow_thruster is not None)
        names += ["sail_hoist", "sail_angle"] * (spec.sail is not None)
        names += ["oars_port", "oars_starboard"] * (spec.oars is not None)
        return tuple(names)

    @cached_property
    def bollard_pull_n(self) -> float:
        """Of all propellers at full shaft speed, whether or not the engines can turn them that fast at rest."""
        return sum(
            SEA_WATER_KG_M3
            * (screw.max_shaft_rpm / 60) ** 2
            * screw.diameter_m**4
            * float(ahead_curves(screw)[0](0))
            * (1 - screw.thrust_deduction)
            for screw in self.spec.propeller
        )

    @cached_property
    def design_speed_m_s(self) -> float:
        """A yardstick for deadlines, never used by the physics: hull speed, or if less the screws' speed less slip."""
        screws = self.spec.propeller
        hull_speed = _HULL_SPEED_FROUDE * math.sqrt(GRAVITY_M_S2 * self.length_m)
        screw_speed = max(
            ((1 - _SLIP) * screw.pitch_m * screw.max_shaft_rpm / 60 for screw in screws), default=hull_speed
        )
        return screw_speed if self.spec.hull.kind == "planing" else min(screw_speed, hull_speed)

    def throttle_for_thrust(self, thrust_n: float) -> float:
        """The throttle that gives this thrust at rest, or 1 if none does."""
        return math.sqrt(thrust_n / max(self.bollard_pull_n, thrust_n))
