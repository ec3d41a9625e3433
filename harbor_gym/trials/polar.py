"""The polar: steady speed under sail alone against the true wind's angle, in flat water."""

import math
from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from harbor_gym.errors import InputError
from harbor_gym.naval.boat import Boat
from harbor_gym.naval.trim import best_trim
from harbor_gym.simulation import Simulation
from harbor_gym.specs.weather import GRAVITY_M_S2
from harbor_gym.trials.carriage import upset, upset_error
from harbor_gym.trials.report import Chart, Report

ANGLES_DEG = (0, 20, 30, 35, 40, 45, 52, 56, 60, 65, 70, 75, 82, 90, 100, 110, 120, 135, 150, 165, 180)
WIND_LIMITS_M_S = (0.5, 25.0)
_ATTACK_SHARES = (0.55, 0.7, 0.85, 1.0, 1.3)
_HOISTS = (1.0, 0.75, 0.5, 0.3)
_STEPS, _STEADY_STEPS = 500, 50
_STEP_OVER_DEFAULT = 3.0  # a steady state does not depend on the step
_HELM_GAIN, _HELM_DAMPING_STEPS, _HELM_RESET_STEPS = 2.5, 6.0, 60.0
_HELD_WITHIN_RAD = math.radians(1.5)
_MOST_LEEWAY_RAD = math.radians(30.0)


def polar_chart(curves: Mapping[str, Any], points: Mapping[str, Any]) -> Chart:
    """Of angles in degrees and speeds, with the wind from the top."""
    return Chart("angle: true wind from the bow; radius: speed, m/s", "", curves, points, dial_deg=180)


def polar(boat: Boat, wind_speed_m_s: float, angles_deg: Sequence[float] = ANGLES_DEG) -> Report:
    """Sail every angle with every trim and reef, steered by the boat's own helm, until the speed is steady.

    Angles are of the true wind from the bow, so the course through the water is wider by the leeway. The table has
    the trim with most headway at each angle at which the boat can hold its heading.
    """
    if boat.spec.sail is None or not boat.spec.rudder:
        raise InputError(f"a polar needs a boat with a [sail] and a [[rudder]]; {boat.name!r} does not have both")
    least, most = WIND_LIMITS_M_S
    if not least <= wind_speed_m_s <= most:
        raise InputError(f"--wind must be from {least:g} to the limit of {most:g} m/s, not {wind_speed_m_s:g}")
    angle_deg, attack_share, hoist = np.array(list(product(angles_deg, _ATTACK_SHARES, _HOISTS))).T
    step_s = _STEP_OVER_DEFAULT * Simulation(boat).physics_step_s
    sim = Simulation(boat, len(hoist), seed=0, physics_step_s=step_s, wind_speed_m_s=wind_speed_m_s)
    heading = np.radians(angle_deg)  # the wind is from the north, so on the port side
    ahead, abeam, roll, off_course, helm, trim = _sail_until_steady(sim, heading, attack_share, hoist)

    speed, leeway = np.hypot(ahead, abeam).mean(axis=0), np.arctan2(abeam.mean(axis=0), ahead.mean(axis=0))
    steady = (np.abs(off_course).max(axis=0) < _HELD_WITHIN_RAD) & (np.ptp(ahead, axis=0) < 0.02 * speed)
    sailing = steady & (np.abs(leeway) < _MOST_LEEWAY_RAD) & (np.cos(roll).min(axis=0) > 0) & ~sim.diverged
    if not sailing.any():
        if (over := np.flatnonzero(upset(sim) & (hoist == min(_HOISTS)))).size:
            raise upset_error(sim, over[0], f"in {wind_speed_m_s:g} m/s of wind, even fully reefed")
        raise InputError(
            f"{boat.name!r} cannot hold any of these headings under sail in {wind_speed_m_s:g} m/s of wind"
        )
    columns = {
        "true_wind_angle_deg": angle_deg,
        "speed_m_s": speed,
        "vmg_upwind_m_s": speed * np.cos(heading + leeway),
        "leeway_deg": np.degrees(leeway),
        "heel_deg": np.degrees(roll.mean(axis=0)),
        "helm_deg": helm.mean(axis=0) * boat.spec.steering.max_angle_deg,
        "sail_angle_deg": trim.mean(axis=0) * boat.spec.sail.max_angle_deg,
        "hoist": hoist,
    }
    headway = np.where(sailing, ahead.mean(axis=0), -np.inf).reshape(len(angles_deg), -1)
    fastest = headway.argmax(axis=1) + headway.shape[1] * np.arange(len(angles_deg))
    table = {name: column[fastest[sailing[fastest]]].round(3) for name, column in columns.items()}
    beat = np.where(sailing, columns["vmg_upwind_m_s"], -np.inf).argmax()
    figures: dict[str, Any] = {"wind_speed_m_s": wind_speed_m_s, "top_speed_m_s": table["speed_m_s"].max()}
    for name in ("true_wind_angle_deg", "speed_m_s", "vmg_upwind_m_s", "leeway_deg"):
        figures[f"beat_{name}"] = columns[name][beat] if columns["vmg_upwind_m_s"][beat] > 0 else None
    chart = polar_chart({"speed": (table["true_wind_angle_deg"], table["speed_m_s"])}, {})
    return Report(f"{boat.name}: under sail in {wind_speed_m_s:g} m/s of wind", figures, chart, table)


def _sail_until_steady(sim: Simulation, heading: np.ndarray, attack_share: np.ndarray, hoist: np.ndarray) -> np.ndarray:
    """Headway, leeway speed, roll, heading error, helm and sail angle, each over the last steps, for every boat."""
    boat, wind_m_s = sim.boat, sim.weather.wind_speed_m_s[0]
    unit_froude_m_s = math.sqrt(GRAVITY_M_S2 * boat.length_m)
    start_m_s = min(0.4 * float(wind_m_s), 0.3 * unit_froude_m_s)
    step_s = 0.06 * boat.length_m / start_m_s
    pose = sim.pose
    pose[:, 5] = heading
    sim.set_state(pose=pose, velocity=[start_m_s, 0, 0, 0, 0, 0])
    helm, raised, angled = (sim.control_names.index(name) for name in ("steering", "sail_hoist", "sail_angle"))
    controls = np.zeros((sim.num_boats, len(sim.control_names)))
    controls[:, raised] = 2 * hoist - 1
    standing_helm, log = np.zeros(sim.num_boats), []
    for step in range(_STEPS):
        (_, _, _, roll, _, yaw), (u, v, w, _, q, r) = sim.pose.T, sim.velocity.T
        abeam, turning = v * np.cos(roll) - w * np.sin(roll), q * np.sin(roll) + r * np.cos(roll)
        off_course = (heading - yaw + np.pi) % (2 * np.pi) - np.pi
        standing_helm = np.clip(standing_helm + _HELM_GAIN * off_course / _HELM_RESET_STEPS, -1, 1)
        controls[:, helm] = standing_helm + _HELM_GAIN * (off_course - _HELM_DAMPING_STEPS * step_s * turning)
        apparent = np.arctan2((abeam - wind_m_s * np.sin(yaw)) * np.cos(roll), u + wind_m_s * np.cos(yaw))
        controls[:, angled] = best_trim(boat, -np.abs(apparent), attack_share)
        if step == 0:  # under way with the sail already set
            sim.states["actuators"][:, [raised, angled]] = controls[:, [raised, angled]]
        sim.step(controls, step_s)
        log.append((u, abeam, roll, off_course, *sim.actuators[:, [helm, angled]].T))
    return np.swapaxes(log[-_STEADY_STEPS:], 0, 1)
