"""Making a batch of boats, and moving it."""

import math
import os
import secrets
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from harbor_gym.errors import InputError, refuse_unknown_options
from harbor_gym.harbors.scenes import build_scenes
from harbor_gym.naval.actuators import Controls
from harbor_gym.naval.assembly import build_model, resting_state
from harbor_gym.naval.boat import Boat
from harbor_gym.naval.loading import load_boat
from harbor_gym.physics import fleet
from harbor_gym.physics.contact import CONTACT
from harbor_gym.physics.joystick import AXES
from harbor_gym.physics.state import STATE
from harbor_gym.simulation.arguments import Floats, Seed, as_duration, as_floats, as_mask, clip_to_one
from harbor_gym.simulation.copies import Copies
from harbor_gym.simulation.devices import CPU, torch_device, uses_tensors
from harbor_gym.specs.files import validate
from harbor_gym.specs.harbor import Harbor, load_harbor
from harbor_gym.specs.simulation import MAX_HARBORS, Settings
from harbor_gym.specs.weather import WEATHER_KEYS, Weather, warn_of_idle_keys

SIMULATION_OPTIONS = ("boat", "harbor", *(key for key in Settings.model_fields if key != "num_boats"), *WEATHER_KEYS)


class _OnAnyDevice(Copies):
    """Apart from `Simulation`, whose signature is thus that of its `__init__`."""

    def __new__(cls, *arguments: Any, device: Any = CPU, **options: Any) -> Any:
        if not uses_tensors(device):
            return super().__new__(cls)
        if cls is not Simulation:
            raise InputError(f"device {str(device)!r} is for Simulation itself, and not the subclass {cls.__name__}")
        place = torch_device(device)
        from harbor_gym.simulation.mirror import Mirror
        from harbor_gym.simulation.tensors import TensorSimulation

        host = Simulation(*arguments, **options)
        return TensorSimulation(host, Mirror(host, place))


class Simulation(_OnAnyDevice):
    """Boats of one kind, each alone in its own copy of the harbour, with its own weather and random stream."""

    def __init__(
        self,
        boat: str | os.PathLike[str] | Boat,
        num_boats: int = 1,
        seed: Seed = None,
        harbor: str | os.PathLike[str] | Harbor | Sequence[str | os.PathLike[str] | Harbor] | None = None,
        dof: int = 6,
        physics_step_s: float | None = None,
        threads: int = 1,
        *,
        device: Any = CPU,  # `__new__` has acted on it
        **options: Any,
    ) -> None:
        refuse_unknown_options(options, SIMULATION_OPTIONS)
        weather_keys = {key: options.pop(key) for key in WEATHER_KEYS if key in options}
        weather = validate(Weather, weather_keys, "weather")
        warn_of_idle_keys(weather, weather_keys)
        options |= {"num_boats": num_boats, "dof": dof, "physics_step_s": physics_step_s, "threads": threads}
        self._settings = settings = validate(Settings, options, "options")
        self.num_boats, self.dof, self.threads = settings.num_boats, settings.dof, settings.threads

        self.boat = load_boat(boat)
        self.idle, self.joystick = settings.idle, settings.joystick
        separate = settings.separate_throttles
        if separate is None:
            separate = self.joystick or self.boat.spec.separate_throttles
        self.boat_control_names, self.idle_shares = self.boat.control_names(separate), self.boat.idle_shares(separate)
        self.control_names = AXES if self.joystick else self.boat_control_names
        controls = Controls(separate, self.idle, self.joystick)
        self.model = build_model(
            self.boat, self.dof, controls, sum(weather.water_density_kg_m3) / 2, settings.physics_step_s
        )
        self._resting = resting_state(self.model)
        self.harbors = tuple(
            load_harbor(one).fitted_to(self.boat.length_m, self.boat.beam_m) for one in _listed(harbor)
        )
        self.scene = build_scenes(self.harbors, self.model["outline"][0])

        self.states = np.zeros(self.num_boats, STATE)
        self.contacts = np.zeros(self.num_boats, CONTACT)
        self._use_weather(weather)
        self.reset(secrets.randbits(63) if seed is None else seed)

    def step(self, controls: ArrayLike, seconds: float, continued: bool = False) -> None:
        """Hold `controls`, a row per boat, for any duration. Values beyond [-1, 1] act as the limit.

        A `continued` step is more of the last one, so `contact()` reports on both.
        """
        values = self._controls
        if type(controls) is not np.ndarray or controls.dtype != values.dtype or controls.shape != values.shape:
            controls = as_floats("controls", controls, values.shape)
        values[:] = controls
        if not clip_to_one(values):
            raise InputError("controls must be finite, but has NaN or infinity")
        if (seconds := as_duration(seconds)) > 0:
            self.launch(fleet.advance, self.fleet, values, seconds, bool(continued))

    def advance(self, controls: Floats, seconds: float) -> None:
        """Another name for `step`."""
        self.step(controls, seconds)

    @property
    def external_force(self) -> Floats:
        """A force and moment of your own, in body axes, that acts until it is changed or the boat is reset."""
        return self.states["external_force"].copy()

    @external_force.setter
    def external_force(self, force: ArrayLike) -> None:
        self.states["external_force"] = as_floats("external_force", force, (self.num_boats, 6), one_row=True)

    def uniform(self, low: float | Floats = 0.0, high: float | Floats = 1.0, mask: ArrayLike | None = None) -> Floats:
        """One number per boat from its own stream. Boats outside `mask` draw nothing and get `low`."""
        shares = np.zeros(self.num_boats)
        self.launch(fleet.draw_uniform, self.states, shares, mask=as_mask(mask, self.num_boats))
        return low + (high - low) * shares

    def normal(self, mask: ArrayLike | None = None) -> Floats:
        """One standard normal number per boat. Boats outside `mask` draw nothing and get 0."""
        return np.sqrt(-2 * np.log1p(-self.uniform(mask=mask))) * np.cos(self.uniform(0, 2 * math.pi, mask))


def _listed(harbor: Any) -> Sequence[Any]:
    if not isinstance(harbor, list | tuple):
        return () if harbor is None else (harbor,)
    if not 1 <= len(harbor) <= MAX_HARBORS:
        raise InputError(f"harbor: a list must have from 1 to {MAX_HARBORS} harbours, not {len(harbor)}")
    return harbor
