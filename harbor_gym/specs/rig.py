"""The `[sail]` and `[oars]` tables of a boat file."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from harbor_gym.specs.files import Spec
from harbor_gym.specs.quantities import Area, Coordinate, Length

FURLED = {"sail_hoist": -1.0, "sail_angle": 0.0}
"""Where a sail's controls stand while nobody works them."""


class Sail(Spec):
    """One sail, which may stand for several that are trimmed together."""

    area_m2: Area
    rig: Literal["fore_and_aft", "square"] = "fore_and_aft"
    height_m: Length | None = None
    foot_above_water_m: Length | None = None
    mast_from_stern_m: Coordinate | None = None
    centre_from_stern_m: Coordinate | None = None
    max_angle_deg: Annotated[float, Field(ge=10, le=90)] | None = None
    rate_deg_s: Annotated[float, Field(gt=0, le=1000)] | None = None
    hoist_time_s: Annotated[float, Field(ge=0.1, le=600)] | None = None


class Oars(Spec):
    count: int = Field(ge=2, le=400)
    power_per_rower_w: float = Field(60.0, gt=0, le=600)
    efficiency: float = Field(0.5, gt=0, le=1)
    length_m: Length | None = None
    from_stern_m: tuple[Coordinate, Coordinate] | None = None
    above_water_m: Length | None = None

    @field_validator("count")
    @classmethod
    def _check_pairs(cls, count: int) -> int:
        if count % 2:
            raise ValueError(f"must be even, as it counts the oars on both sides, not {count}")
        return count
