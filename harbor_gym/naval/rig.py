"""Sail and oars: estimates for what a boat file leaves out, and their records in the model."""

from typing import TYPE_CHECKING

from harbor_gym.naval.hydrostatics import Flotation
from harbor_gym.physics.compiling import Record
from harbor_gym.specs.boat import BoatSpec

if TYPE_CHECKING:
    from harbor_gym.naval.boat import Boat


def estimate_rig(spec: BoatSpec, afloat: Flotation) -> BoatSpec:
    """Fill in `sail` and `oars`. The rest of `spec` is complete."""
    return spec


def fit_rig(model: Record, boat: "Boat") -> None:
    """Write `model.sail` and `model.oars`, whose `control` is already set."""
