"""All that can be read from a simulation. Arrays are fresh copies with a row per boat."""

from collections.abc import Callable
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harbor_gym.errors import InputError
from harbor_gym.jit.compiling import loop_over_boats
from harbor_gym.physics import fleet, touches
from harbor_gym.physics.forces import SOURCES
from harbor_gym.physics.obstacles import is_present, mooring_codes
from harbor_gym.physics.weather import SCALES, STATE_FIELDS
from harbor_gym.simulation.arguments import MAX_DISTANCE_M, Floats, Mask, as_floats, as_indices
from harbor_gym.simulation.drives import Drives

MAX_RAYS = 4096
_TOUCHED = {"touched_pier": touches.PIER, "touched_piling": touches.PILING, "touched_boat": touches.BOAT}


def contact_table(copy_of: Callable[[str], Any]) -> dict[str, Any]:
    """From a function that copies a field of the contacts, as an array or a tensor."""
    figures = ("touching", "closing_speed_m_s", "boat_closing_speed_m_s", "north_m", "east_m")
    touched = copy_of("touched")
    return {name: copy_of(name) for name in figures} | {name: touched & bit != 0 for name, bit in _TOUCHED.items()}


def check_rays(count: Any, max_range_m: Any) -> None:
    if not isinstance(count, Integral) or not 1 <= int(count) <= MAX_RAYS:
        raise InputError(f"count must be a whole number of rays from 1 to {MAX_RAYS:,}, not {count!r}")
    if not isinstance(max_range_m, Real) or not float(max_range_m) > 0:
        raise InputError(f"max_range_m must be a number above 0, not {max_range_m!r}")


class Readouts(Drives):
    @property
    def pose(self) -> Floats:
        """North, east, down, roll, pitch and yaw of the centre of gravity."""
        return self._read(fleet.POSE)

    @property
    def velocity(self) -> Floats:
        """u, v, w, p, q and r in body axes, over the ground."""
        return self._read(fleet.VELOCITY)

    @property
    def water_velocity(self) -> Floats:
        """The same, relative to the current."""
        return self.states["velocity"].copy()

    @property
    def physics_step_s(self) -> float:
        """The longest substep. A fast boat takes shorter ones."""
        return float(self.model["step_s"][0])

    @property
    def time_s(self) -> Floats:
        return self.states["time_s"].copy()

    @property
    def episode_key(self) -> NDArray[np.uint64]:
        """A number that changes at every reset, and is the same for the same seed."""
        return self.states["seed_stream"].copy()

    @property
    def wind_m_s(self) -> Floats:
        """The air's velocity north and east, gusts included."""
        return self.states["wind_m_s"].copy()

    @property
    def current_m_s(self) -> Floats:
        """The water's velocity north and east."""
        return self.states["current_m_s"].copy()

    @property
    def sail_fill(self) -> Floats:
        """1 drawing, 0 luffing or lowered, and -1 aback."""
        return self.states["sail_fill"].copy()

    @property
    def diverged(self) -> Mask:
        return self.states["diverged"].copy()

    def conditions(self) -> dict[str, Floats]:
        """The weather that each boat drew, by weather key."""
        return {
            key: np.degrees(self.states[field]) % 360 if key.endswith("_deg") else self.states[field].copy()
            for key, field in STATE_FIELDS.items()
        }

    def spreads(self) -> dict[str, Floats]:
        """The factors on the boat file's mass, drag, thrust and windage that each boat drew."""
        return {name: self.states[field].copy() for name, field in SCALES.items()}

    def contact(self) -> dict[str, np.ndarray]:
        """What each boat touched in the last step, how hard, and where the hardest knock was."""
        return contact_table(lambda field: self.contacts[field].copy())

    def ride(self) -> dict[str, Floats]:
        """How the ride has been since the last reset. With `dof=3` all are zero."""
        states, time_s = self.states, np.maximum(self.states["time_s"], 1e-9)
        return {
            "rms_acceleration_m_s2": np.sqrt(states["acceleration_squared_m2_s3"] / time_s),
            "rms_roll_rad": np.sqrt(states["roll_squared_s"] / time_s),
            "sickness_dose_m_s1_5": np.sqrt(states["sickness_squared_m2_s3"]),
            **{
                name: states[name].copy()
                for name in ("helm_acceleration_m_s2", "peak_acceleration_m_s2", "slams", "airborne_s", "ventilated_s")
            },
        }

    @property
    def harbor_index(self) -> NDArray[np.intp]:
        """Which of `harbors` each boat is in."""
        return self.contacts["harbor"].astype(np.intp)

    def neighbours(self, index: int) -> Mask:
        """Which of its harbour's `moored` are there in this boat's episode."""
        contact = self.contacts[as_indices("index", index, self.num_boats)[0]]
        if not self.harbors:
            return np.zeros(0, np.bool_)
        salts, thresholds = mooring_codes(self.harbors[contact["harbor"]]).T
        return np.asarray(is_present(salts, thresholds, contact["key"], contact["vacant"]))

    def forces(self) -> dict[str, Floats]:
        """By source, in body axes about the centre of gravity. Slamming and contact are the last substep's."""
        reports = np.zeros((self.num_boats, len(SOURCES), 6))
        copies = self.fleet._replace(states=self.states.copy(), seas=self.seas.copy() if self.dof == 6 else None)
        self.launch(fleet.report_forces, copies, reports)
        forces = {source: reports[:, row].copy() for row, source in enumerate(SOURCES)}
        forces["slamming"] = self.states["slamming"].copy()
        forces["contact"] = np.zeros((self.num_boats, 6))
        forces["contact"][:, [0, 1, 5]] = self.contacts["force"]
        return forces

    def surface_height(self, north: ArrayLike, east: ArrayLike) -> Floats:
        """Metres above the calm surface, now: at one point for each boat, or at a row of points for each."""
        points = [as_floats("north", north, limit=MAX_DISTANCE_M), as_floats("east", east, limit=MAX_DISTANCE_M)]
        shape = max((axis.shape for axis in points), key=len) or (self.num_boats,)
        # Of two that differ, the smaller goes with the boats if it can, and otherwise with the points of each row.
        points = [
            a.reshape(a.shape + (1,) * (len(shape) - a.ndim)) if a.shape == shape[: a.ndim] else a for a in points
        ]
        fits = [all(n in (1, whole) for n, whole in zip(a.shape[::-1], shape[::-1], strict=False)) for a in points]
        if shape[0] != self.num_boats or not all(fits):
            raise InputError(
                f"north and east must have a row for each of the {self.num_boats} boats, not shape {shape}"
            )
        return self._surface(slice(None), *(np.broadcast_to(axis, shape) for axis in points))

    def surface_of(self, index: int, north: ArrayLike, east: ArrayLike) -> Floats:
        """One boat's sea at points of any shape."""
        row = as_indices("index", index, self.num_boats)[0]
        points = np.broadcast_arrays(as_floats("north", north), as_floats("east", east))
        return self._surface(slice(row, row + 1), points[0][np.newaxis], points[1][np.newaxis])[0]

    def ranges(self, count: int, max_range_m: float) -> NDArray[np.float32]:
        """Distances from the centre of gravity to obstacles, along even rays from dead ahead clockwise."""
        check_rays(count, max_range_m)
        out = np.empty((self.num_boats, count), np.float32)
        self.launch(fleet.measure_ranges, self.fleet, float(max_range_m), out)
        return out

    def _read(self, which: int) -> Floats:
        out = np.empty((self.num_boats, 6))
        self.launch(fleet.read_motion, self.states, which, out)
        return out

    def _surface(self, boats: slice, north: Floats, east: Floats) -> Floats:
        heights = np.zeros(north.shape)
        if self._has_waves and heights.size:
            north, east = (np.array(axis, order="C").reshape(len(axis), -1) for axis in (north, east))
            flat = heights.reshape(len(north), -1)
            arguments = (self.states[boats], self.seas[boats], north, east, flat)
            loop_over_boats(fleet.surface_heights)(0, len(flat), None, arguments)
        return heights
