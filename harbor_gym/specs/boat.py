"""A boat file. A figure left out is `None` here, until `naval.estimates` fills it in."""

from typing import Any

from pydantic import Field, model_validator

from harbor_gym.specs.files import Spec
from harbor_gym.specs.fittings import BowThruster, Keel, Propeller, Rudder, Steering, Windage
from harbor_gym.specs.hull import Hull
from harbor_gym.specs.rig import Oars, Sail

BOAT_FORMAT = 1


class BoatSpec(Spec):
    format: int
    name: str = Field(min_length=1, max_length=100)
    description: str = Field("", max_length=500)
    separate_throttles: bool = False
    hull: Hull
    propeller: tuple[Propeller, ...] = Field((), max_length=4)
    rudder: tuple[Rudder, ...] = Field((), max_length=4)
    keel: tuple[Keel, ...] = Field((), max_length=2)
    steering: Steering = Steering()
    bow_thruster: BowThruster | None = None
    windage: Windage = Windage()
    sail: Sail | None = None
    oars: Oars | None = None

    @model_validator(mode="before")
    @classmethod
    def _check_format_and_lists(cls, data: Any) -> Any:
        if data.get("format") != BOAT_FORMAT:
            raise ValueError(f"format: this release reads format = {BOAT_FORMAT}, not {data.get('format', 'none')!r}")
        for key in ("propeller", "rudder", "keel"):
            if isinstance(data.get(key), dict):
                raise ValueError(f"{key}: write [[{key}]], with double brackets, once for each")
        return data
