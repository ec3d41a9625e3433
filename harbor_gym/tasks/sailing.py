"""Sailing: reach a mark on any bearing to a gusty wind before a deadline, under sail or oars."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, field_validator

from harbor_gym.errors import InputError
from harbor_gym.naval.loading import load_boat
from harbor_gym.simulation import Floats, Simulation
from harbor_gym.specs.files import Spec
from harbor_gym.tasks.kernels.levers import plain_levers
from harbor_gym.tasks.open_water import sailing_routine as stages
from harbor_gym.tasks.open_water.passages import PassageTask
from harbor_gym.tasks.open_water.sailing_routine import CLOSE_HAULED_COS, START_FROUDE

__all__ = ["CLOSE_HAULED_COS", "LEAST_MARK_RADIUS_M", "START_FROUDE", "Sailing", "deadline_s"]

LEAST_MARK_RADIUS_M = 15.0
_Distance = Annotated[float, Field(gt=0, le=10_000)]
_OARS = ("oars_port", "oars_starboard")


def deadline_s(distance_m: ArrayLike, off_wind_rad: ArrayLike, wind_speed_m_s: ArrayLike) -> Floats:
    """The time allowed for a mark at this distance, and at this angle from where the mean wind comes from."""
    return stages.deadline_s(np.asarray(distance_m), np.asarray(off_wind_rad), np.asarray(wind_speed_m_s))


class Sailing(PassageTask):
    """Sail or row to a mark on any bearing, before a deadline."""

    class Options(Spec):
        oars: bool = True
        mark_distance_m: tuple[_Distance, _Distance] = (300.0, 500.0)
        time_limit_s: Annotated[float, Field(gt=0)] | None = None
        time_stride: int = Field(1, ge=1, le=5)

        @field_validator("mark_distance_m", mode="before")
        @classmethod
        def _as_span(cls, value: Any) -> Any:
            return value if isinstance(value, list | tuple) else (value, value)

    defaults: ClassVar[Mapping[str, Any]] = {
        "boat": "longship",
        "wind_speed_m_s": (4.0, 12.0),
        "wind_from_deg": (0.0, 360.0),
        "gust_intensity": 0.12,
        "wave_height_m": "matching",
        "wave_period_s": "matching",
        "wave_from_deg": "matching",
    }
    reward_weights: ClassVar[Mapping[str, float]] = {
        "progress": 1.0,
        "time": -0.005,
        "rowing": -0.015,
        "success": 5.0,
        "late": -2.0,
        "capsized": -15.0,
    }
    pilot = "harbor_gym.policies.sailing_pilot:SailingPilot"
    drawn_options, _farthest_m = ("mark_distance_m",), 0.0
    routine, routine_terms, routine_metrics = stages.SAILING, stages.TERMS, stages.METRICS

    def __init__(self, num_boats: int, **options: Any) -> None:
        super().__init__(num_boats, **options)
        names = self.action_names
        self.control_step_s = 0.5 * self.options.time_stride
        self.goal_radius_m = max(self.sim.boat.length_m, LEAST_MARK_RADIUS_M)
        self.time_limit_s = self.options.time_limit_s or 0.0
        self.draws = self.draws_with({})
        self.prepare_starts()
        self._passages = np.zeros(num_boats, stages.PASSAGE)

        unused = ("throttle", "bow_thruster", "stern_thruster", *(() if self.options.oars else _OARS))
        self.levers = plain_levers([float(not name.startswith(unused)) for name in names])
        self.offer_observations(stages.OBSERVATIONS | {f"{name}_now": "1" for name in names})

    def draws_with(self, changes: Mapping[str, Any]) -> Any:
        draws = super().draws_with(changes)
        if not self.goal_radius_m < draws.mark_distance_m[0] <= draws.mark_distance_m[1]:
            raise InputError(
                f"mark_distance_m must be a number or [low, high], beyond the mark's radius of {self.goal_radius_m:g} m"
            )
        return draws

    def prepare_starts(self) -> None:
        """Keep the time limit beyond every deadline."""
        if not self.options.time_limit_s and (farthest_m := self.draws.mark_distance_m[1]) > self._farthest_m:
            self.time_limit_s = float(deadline_s(farthest_m, 0.0, 0.0)) + 2 * self.control_step_s
            self._farthest_m = farthest_m

    def context(self) -> dict[str, Any]:
        return super().context() | {"mark_distance_m": np.hypot(*self.goal[:, :2].T)}

    @property
    def kit(self) -> Any:
        figures = self.draws.mark_distance_m, float(self.goal_radius_m), float(self.control_step_s)
        return stages.SailingKit(self._passages, self._goal_rows, self.levers, *figures)

    def make_simulation(self, num_boats: int, options: dict[str, Any]) -> Simulation:
        boat = load_boat(options["boat"])
        if boat.spec.sail is None:
            raise InputError(f"boat: sailing needs a boat with a [sail], which {boat.name!r} lacks")
        if options.get("joystick"):
            raise InputError("joystick: it keeps the sail down, so it is not for sailing")
        if options.get("harbor") is not None:
            raise InputError("harbor: sailing takes place on open water")
        if self.options.time_stride > 1 and options.get("physics_step_s") is None:
            options["physics_step_s"] = self.options.time_stride * Simulation(**options).physics_step_s
        return super().make_simulation(num_boats, options)
