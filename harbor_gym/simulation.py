"""A batch of boats: owns the arrays and calls the kernel."""

import hashlib
import math
import os
import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from harbor_gym.errors import InputError, refuse_unknown_options
from harbor_gym.naval.assembly import build_model, resting_state
from harbor_gym.naval.boat import Boat
from harbor_gym.naval.loading import load_boat
from harbor_gym.physics import episode
from harbor_gym.physics.contact import CONTACT
from harbor_gym.physics.forces import SOURCES, report_forces
from harbor_gym.physics.obstacles import build_scene
from harbor_gym.physics.ranging import measure_ranges
from harbor_gym.physics.state import STATE
from harbor_gym.physics.step import advance
from harbor_gym.physics.streams import scramble
from harbor_gym.physics.threads import run_split
from harbor_gym.physics.waves import SEA
from harbor_gym.physics.weather import SPREADS, STATE_FIELDS, build_climate
from harbor_gym.specs.files import validate
from harbor_gym.specs.harbor import Harbor, load_harbor
from harbor_gym.specs.simulation import MAX_STEP_S, Settings
from harbor_gym.specs.weather import WEATHER_KEYS, Weather

SIMULATION_OPTIONS = ("boat", "harbor", *(key for key in Settings.model_fields if key != "num_boats"), *WEATHER_KEYS)
Seed = int | Sequence[int | None] | None
Floats = NDArray[np.float64]

_MAX_DISTANCE_M = 1e9
_MAX_SPEED = 200.0


@dataclass(frozen=True)
class Snapshot:
    """All that changes in a `Simulation`."""

    boat_name: str
    dof: int
    weather: Weather
    states: np.ndarray
    contacts: np.ndarray
    seas: np.ndarray


class Simulation:
    """Boats of one kind, each alone in its own copy of the harbour, with its own weather and random stream."""

    def __init__(
        self,
        boat: str | os.PathLike[str] | Boat,
        num_boats: int = 1,
        seed: Seed = None,
        harbor: str | os.PathLike[str] | Harbor | None = None,
        dof: int = 6,
        physics_step_s: float | None = None,
        threads: int = 1,
        **options: Any,
    ) -> None:
        refuse_unknown_options(options, SIMULATION_OPTIONS)
        weather = validate(Weather, {key: options.pop(key) for key in WEATHER_KEYS if key in options}, "weather")
        options |= {"num_boats": num_boats, "dof": dof, "physics_step_s": physics_step_s, "threads": threads}
        self._settings = settings = validate(Settings, options, "options")
        self.num_boats, self.dof, self.threads = settings.num_boats, settings.dof, settings.threads

        self.boat = load_boat(boat)
        separate = (
            self.boat.spec.separate_throttles if settings.separate_throttles is None else settings.separate_throttles
        )
        self.control_names = self.boat.control_names(separate)
        self.model = build_model(
            self.boat, self.dof, separate, sum(weather.water_density_kg_m3) / 2, settings.physics_step_s
        )
        self._resting = resting_state(self.model)
        self.harbor = None
        if harbor is not None:
            loaded = harbor if isinstance(harbor, Harbor) else load_harbor(harbor)
            self.harbor = loaded.fitted_to(self.boat.length_m, self.boat.beam_m)
        self.scene = build_scene(self.harbor, self.boat.outline_m, self.boat.mass_kg)

        self.states = np.zeros(self.num_boats, STATE)
        self.contacts = np.zeros(self.num_boats, CONTACT)
        self._everyone = np.ones(self.num_boats, np.bool_)
        self._use_weather(weather)
        self.reset(secrets.randbits(63) if seed is None else seed)

    # Moving

    def reset(self, seed: Seed = None, mask: ArrayLike | None = None) -> None:
        """Back to rest with new weather. Boat i gets the seed `seed + i`, or the i-th of a list."""
        chosen = self._as_mask(mask)
        if seed is not None:
            self._seed(seed, chosen)
        episode.reset(self.model, self._climate, self.scene, self._resting, self.states, self.contacts, chosen)
        self._raise_waves(chosen, lift_boats=True)

    def step(self, controls: ArrayLike, seconds: float) -> None:
        """Hold `controls`, a row per boat, for any duration. Values beyond [-1, 1] act as the limit."""
        values = _as_floats("controls", controls, (self.num_boats, len(self.control_names)))
        if not isinstance(seconds, Real) or not 0 <= float(seconds) <= MAX_STEP_S:
            raise InputError(f"seconds must be from 0 to the limit of {MAX_STEP_S:g}, not {seconds!r}")
        if seconds > 0:
            self.advance(np.clip(values, -1.0, 1.0), float(seconds))

    def advance(self, controls: Floats, seconds: float) -> None:
        """`step` unchecked: `controls` must be C-contiguous float64 of the right shape, and `seconds` positive."""
        seas = self.seas if self.dof == 6 else None
        self.run(advance, self.model, self.scene, self.states, self.contacts, seas, controls, seconds)

    def run(self, kernel: Callable[..., None], *arguments: Any) -> None:
        """Call `kernel(start, stop, *arguments)` over the batch, split among the threads."""
        if self.threads == 1:
            kernel(0, self.num_boats, *arguments)
        else:
            run_split(kernel, self.num_boats, self.threads, arguments)

    def set_state(
        self, pose: ArrayLike | None = None, velocity: ArrayLike | None = None, mask: ArrayLike | None = None
    ) -> None:
        """Each is (6,) or (N, 6). Actuators stay as they are, and so does whatever `dof=3` holds."""
        shape, chosen = (self.num_boats, 6), self._as_mask(mask)
        poses = np.zeros((0, 6)) if pose is None else _as_floats("pose", pose, shape, _MAX_DISTANCE_M, one_row=True)
        velocities = (
            self.velocity if velocity is None else _as_floats("velocity", velocity, shape, _MAX_SPEED, one_row=True)
        )
        if self.dof == 3:
            poses[:, 2:5] = self._resting["down_m"][0], 0.0, 0.0
            velocities[:, 2:5] = 0.0
        episode.write_motion(self.states, poses, velocities, chosen)

    def set_weather(self, **keys: Any) -> None:
        """Change some weather keys, now and for later resets. Every boat draws its weather again."""
        self._use_weather(validate(Weather, self.weather.model_dump() | keys, "weather"))
        episode.change_weather(self._climate, self.states)
        self._raise_waves(self._everyone, lift_boats=False)

    def snapshot(self) -> Snapshot:
        return Snapshot(
            self.boat.name, self.dof, self.weather, self.states.copy(), self.contacts.copy(), self.seas.copy()
        )

    def restore(self, saved: Snapshot) -> None:
        theirs, ours = (saved.boat_name, len(saved.states), saved.dof), (self.boat.name, self.num_boats, self.dof)
        if theirs != ours:
            raise InputError(
                f"the snapshot's boat, number of boats and dof are {theirs}, but this simulation's are {ours}"
            )
        self._use_weather(saved.weather)
        self.states[:], self.contacts[:], self.seas = saved.states, saved.contacts, saved.seas.copy()

    # Reading

    @property
    def pose(self) -> Floats:
        """North, east, down, roll, pitch and yaw of the centre of gravity."""
        return self._read(episode.POSE)

    @property
    def velocity(self) -> Floats:
        """u, v, w, p, q and r in body axes, over the ground."""
        return self._read(episode.VELOCITY)

    @property
    def physics_step_s(self) -> float:
        """The longest substep. A fast boat takes shorter ones."""
        return float(self.model["step_s"][0])

    @property
    def time_s(self) -> Floats:
        return self.states["time_s"].copy()

    @property
    def wind_m_s(self) -> Floats:
        """The air's velocity north and east, gusts included."""
        return self.states["wind_m_s"].copy()

    @property
    def actuators(self) -> Floats:
        """Where each control's actuator now stands, on the control's own scale."""
        return self.states["actuators"][:, : len(self.control_names)].copy()

    @property
    def propeller_grip(self) -> Floats:
        """The share of its deep-water thrust that each propeller gives."""
        return self.states["propeller_grip"][:, : len(self.boat.spec.propeller)].copy()

    @property
    def diverged(self) -> NDArray[np.bool_]:
        return self.states["diverged"].copy()

    @property
    def external_force(self) -> Floats:
        """A force and moment of your own, in body axes, that acts until it is changed or the boat is reset."""
        return self.states["external_force"].copy()

    @external_force.setter
    def external_force(self, force: ArrayLike) -> None:
        self.states["external_force"] = _as_floats("external_force", force, (self.num_boats, 6), one_row=True)

    def conditions(self) -> dict[str, Floats]:
        """The weather that each boat drew, by weather key."""
        return {
            key: np.degrees(self.states[field]) % 360 if key.endswith("_deg") else self.states[field].copy()
            for key, field in STATE_FIELDS.items()
        }

    def forces(self) -> dict[str, Floats]:
        """By source, in body axes about the centre of gravity. Slamming and contact are the last substep's."""
        reports = np.zeros((self.num_boats, len(SOURCES), 6))
        report_forces(self.model, self.states.copy(), self.seas.copy() if self.dof == 6 else None, reports)
        forces = {source: reports[:, row].copy() for row, source in enumerate(SOURCES)}
        forces["slamming"] = self.states["slamming"].copy()
        forces["contact"] = np.zeros((self.num_boats, 6))
        forces["contact"][:, [0, 1, 5]] = self.contacts["force"]
        return forces

    def surface_height(self, north: ArrayLike, east: ArrayLike) -> Floats:
        """Metres above the calm surface, now: at one point for each boat, or at a row of points for each."""
        points = [_as_floats("north", north), _as_floats("east", east)]
        shape = max((axis.shape for axis in points), key=len) or (self.num_boats,)
        if shape[0] != self.num_boats or any(axis.shape != shape[len(shape) - axis.ndim :] for axis in points):
            raise InputError(
                f"north and east must have a row for each of the {self.num_boats} boats, not shape {shape}"
            )
        return self._surface(slice(None), *(np.broadcast_to(axis, shape) for axis in points))

    def surface_of(self, index: int, north: ArrayLike, east: ArrayLike) -> Floats:
        """One boat's sea at points of any shape."""
        points = np.broadcast_arrays(np.asarray(north, np.float64), np.asarray(east, np.float64))
        return self._surface(slice(index, index + 1), points[0][np.newaxis], points[1][np.newaxis])[0]

    def ranges(self, count: int, max_range_m: float) -> NDArray[np.float32]:
        """Distances from the centre of gravity to obstacles, along even rays from dead ahead clockwise."""
        out = np.empty((self.num_boats, count), np.float32)
        self.run(measure_ranges, self.scene, self.states, self.contacts, float(max_range_m), out)
        return out

    # Random numbers for tasks

    def uniform(self, low: float | Floats = 0.0, high: float | Floats = 1.0, mask: ArrayLike | None = None) -> Floats:
        """One number per boat from its own stream. Boats outside `mask` draw nothing and get `low`."""
        shares = np.zeros(self.num_boats)
        episode.draw_uniform(self.states, self._as_mask(mask), shares)
        return low + (high - low) * shares

    def normal(self, mask: ArrayLike | None = None) -> Floats:
        """One standard normal number per boat. Boats outside `mask` draw nothing and get 0."""
        return np.sqrt(-2 * np.log1p(-self.uniform(mask=mask))) * np.cos(self.uniform(0, 2 * math.pi, mask))

    def _use_weather(self, weather: Weather) -> None:
        if weather.has_waves and self.dof == 3:
            raise InputError("wave_height_m needs dof=6: dof=3 holds heave, roll and pitch, and is for flat water")
        self.weather, self._has_waves = weather, weather.has_waves
        self._climate = build_climate(weather, {name: getattr(self._settings, name) for name in SPREADS})
        self.seas = np.zeros(self.num_boats if weather.has_waves else 1, SEA)

    def _raise_waves(self, mask: NDArray[np.bool_], lift_boats: bool) -> None:
        if self._has_waves:
            regular = self.weather.wave_spectrum == "regular"
            episode.raise_waves(self.model, regular, self.states, self.seas, mask, lift_boats)

    def _read(self, which: int) -> Floats:
        out = np.empty((self.num_boats, 6))
        episode.read_motion(self.states, which, out)
        return out

    def _surface(self, boats: slice, north: Floats, east: Floats) -> Floats:
        heights = np.zeros(north.shape)
        if self._has_waves and heights.size:
            north, east = (np.array(axis, order="C").reshape(len(axis), -1) for axis in (north, east))
            episode.surface_heights(self.states[boats], self.seas[boats], north, east, heights.reshape(len(north), -1))
        return heights

    def _as_mask(self, mask: ArrayLike | None) -> NDArray[np.bool_]:
        if mask is None:
            return self._everyone
        chosen = np.array(mask)
        if chosen.dtype != np.bool_ or chosen.shape != (self.num_boats,):
            raise InputError(f"mask must be {self.num_boats} booleans, not {chosen.dtype} of shape {chosen.shape}")
        return chosen

    def _seed(self, seed: Any, mask: NDArray[np.bool_]) -> None:
        if isinstance(seed, Integral):
            seed = range(int(seed), int(seed) + self.num_boats)
        if not isinstance(seed, Sequence | np.ndarray) or len(seed) != self.num_boats:
            raise InputError(f"seed must be an integer or a list of {self.num_boats}, not {str(seed)[:40]}")
        boats = [index for index in np.flatnonzero(mask).tolist() if seed[index] is not None]
        folded: Any = np.array([_fold(seed[index]) for index in boats], np.uint64)
        self.states["seed_stream"][boats] = scramble(folded)


def _fold(seed: Any) -> int:
    """Any non-negative integer as 64 bits."""
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"a seed must be a non-negative integer, not {seed!r}")
    return int(seed) if int(seed) < 2**64 else int.from_bytes(hashlib.sha256(hex(seed).encode()).digest()[:8])


def _as_floats(
    name: str, values: Any, shape: tuple[int, int] | None = None, limit: float = math.inf, one_row: bool = False
) -> Floats:
    """A checked copy. With `one_row`, a single row serves every boat."""
    try:
        array = np.array(values, np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from None
    if shape is not None and one_row and array.shape == shape[1:]:
        array = np.tile(array, (shape[0], 1))
    if shape is not None and array.shape != shape:
        raise InputError(f"{name} must have shape {shape}, not {array.shape}")
    if not np.isfinite(array).all():
        raise InputError(f"{name} must be finite, but has NaN or infinity")
    if limit < math.inf and (abs(array) > limit).any():
        raise InputError(f"{name} is beyond the limit of {limit:g}")
    return array
