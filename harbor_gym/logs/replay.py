"""Driving the model through windows of a log, and measuring how far it strays."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from harbor_gym.logs.log import Vectors, as_vectors
from harbor_gym.logs.windows import MARKS, Windows
from harbor_gym.naval.boat import Boat
from harbor_gym.physics.planing import PLANING_FROM_BEAM_FROUDE
from harbor_gym.simulation import Floats, Simulation
from harbor_gym.specs.weather import GRAVITY_M_S2

CONDITIONS = (
    "water_density_kg_m3", "wind_speed_m_s", "wind_from_deg", "current_speed_m_s", "current_to_deg", "idle", "joystick",
    "dof",
)  # fmt: skip


class Tracks(NamedTuple):
    """Of amidships, at the start of each window and at each of its marks."""

    places_m: Vectors
    headings_rad: Floats


def make_simulation(boat: Boat, conditions: Mapping[str, Any], num_boats: int = 1) -> Simulation:
    """`conditions` are what the logs do not say about their runs."""
    return Simulation(boat, num_boats, 0, separate_throttles=True, **{"dof": 3, **conditions})


def needed_dof(boat: Boat, windows: Windows) -> int:
    """A hull that goes fast enough to plane must be free to rise and trim."""
    if boat.spec.hull.kind != "planing":
        return 3
    beam_froude = windows.velocity_m_s.real.max() / math.sqrt(GRAVITY_M_S2 * boat.spec.hull.chine_beam_m)
    return 6 if beam_froude > PLANING_FROM_BEAM_FROUDE[1] else 3


def simulate(boat: Boat, windows: Windows, conditions: Mapping[str, Any]) -> Tracks:
    """All the windows as one batch, each from its logged state and then open loop."""
    sim, steps = make_simulation(boat, conditions, len(windows)), windows.controls.shape[1]
    winds_m_s = np.where(np.isnan(windows.wind_m_s), sim.wind_m_s[:, None], windows.wind_m_s)
    poses = []
    for step in range(steps):
        if step <= windows.lead_steps:
            _hold_at_start(sim, windows)
        if step >= windows.lead_steps and (steps - step) % ((steps - windows.lead_steps) // MARKS) == 0:
            poses.append(sim.pose)
        sim.states["mean_wind_m_s"] = winds_m_s[:, step]  # the weather keys cannot give each boat a wind of its own
        sim.step(windows.controls[:, step], windows.step_s)
    pose = np.stack([*poses, sim.pose], axis=1)
    return Tracks(as_vectors(pose) + boat.centre_x_m * np.exp(1j * pose[..., 5]), pose[..., 5])


def _hold_at_start(sim: Simulation, windows: Windows) -> None:
    """Heave, roll and pitch are not logged, so they are left to settle."""
    pose, velocity, ahead_m = sim.pose, sim.velocity, sim.boat.centre_x_m
    place = windows.places_m[:, 0] - ahead_m * np.exp(1j * windows.headings_rad[:, 0])
    moving = windows.velocity_m_s - 1j * ahead_m * windows.turn_rad_s
    pose[:, 0], pose[:, 1], pose[:, 5] = place.real, place.imag, windows.headings_rad[:, 0]
    velocity[:, 0], velocity[:, 1], velocity[:, 5] = moving.real, moving.imag, windows.turn_rad_s
    sim.set_state(pose, velocity)


def constant_velocity(windows: Windows) -> Tracks:
    """The guess to beat: the boat keeps its surge, its sway and its rate of turn."""
    times_s = np.linspace(0, windows.horizon_s, MARKS + 1)
    turned, first = windows.turn_rad_s[:, None] * times_s, windows.headings_rad[:, :1]
    chords_m = windows.velocity_m_s[:, None] * times_s * np.sinc(turned / (2 * np.pi))
    return Tracks(windows.places_m[:, :1] + chords_m * np.exp(1j * (first + turned / 2)), first + turned)


def misses(tracks: Tracks, windows: Windows) -> Tracks:
    """The tracks less the log. Headings are followed from mark to mark, so a whole turn too many counts as one."""
    turned = np.unwrap(np.angle(np.exp(1j * (tracks.headings_rad - windows.headings_rad))), axis=1)
    return Tracks(tracks.places_m - windows.places_m, turned)


def rms_errors(tracks: Tracks, windows: Windows, rows: Any = slice(None)) -> dict[str, float]:
    """At the end of the windows."""
    position_m, heading_rad = (np.sqrt(np.mean(abs(miss[rows, -1]) ** 2)) for miss in misses(tracks, windows))
    return {"position_m": float(position_m), "heading_deg": float(np.degrees(heading_rad))}
