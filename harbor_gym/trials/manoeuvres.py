"""The standard manoeuvres: turning circle, zigzag and crash stop. Distances are those of the point amidships."""

import math
from collections.abc import Callable

import numpy as np

from harbor_gym.errors import InputError
from harbor_gym.naval.boat import Boat
from harbor_gym.simulation import Floats, Simulation
from harbor_gym.trials.carriage import upset, upset_error
from harbor_gym.trials.driving import approach, drive, helm_for
from harbor_gym.trials.report import Chart, Report

_SAMPLES_PER_LENGTH = 60
_MOST_LENGTHS = 400


class _Log:
    """A run from the moment of the first order."""

    def __init__(self, sim: Simulation, speed_m_s: float) -> None:
        self.sim, self.step_s = sim, min(sim.boat.length_m / speed_m_s / _SAMPLES_PER_LENGTH, 0.5)
        self._rows = [np.concatenate([sim.pose[0], sim.velocity[0]])]
        self.heading_rad = 0.0

    def run(self, controls: Floats, until: Callable[[], bool], aim: str) -> None:
        while not until():
            if len(self._rows) > _SAMPLES_PER_LENGTH * _MOST_LENGTHS:
                raise InputError(f"{self.sim.boat.name} did not {aim} within {self.time_s[-1]:.0f} s")
            self.sim.step(controls, self.step_s)
            self._rows.append(np.concatenate([self.sim.pose[0], self.sim.velocity[0]]))
            self.heading_rad += math.remainder(self._rows[-1][5] - self._rows[-2][5], math.tau)
            if upset(self.sim)[0]:
                raise upset_error(self.sim, 0, f"{self.time_s[-1]:.1f} s into the trial")

    @property
    def time_s(self) -> Floats:
        return np.arange(len(self._rows), dtype=np.float64) * self.step_s

    def track(self) -> tuple[Floats, Floats, Floats]:
        """North and east of the start, and heading in degrees."""
        north, east, _, _, _, yaw = np.array(self._rows)[:, :6].T
        north, east = north + self.sim.boat.centre_x_m * np.cos(yaw), east + self.sim.boat.centre_x_m * np.sin(yaw)
        return north - north[0], east - east[0], np.degrees(np.unwrap(yaw))


def turning(boat: Boat, speed_m_s: float, rudder_deg: float, dof: int | None = None) -> Report:
    helm = helm_for(boat, rudder_deg)
    sim, throttle = approach(boat, speed_m_s, dof)
    log = _Log(sim, speed_m_s)
    log.run(drive(sim, throttle, helm), lambda: abs(log.heading_rad) >= 3 * math.pi, "complete its turn")
    north, east, heading = log.track()
    turned = np.maximum.accumulate(abs(heading))
    u, v, _, _, q, r = sim.velocity[0]
    speed = math.hypot(u, v + boat.centre_x_m * r)
    figures = {
        "advance_m": np.interp(90, turned, north),
        "transfer_m": abs(np.interp(90, turned, east)),
        "tactical_diameter_m": abs(np.interp(180, turned, east)),
        "steady_diameter_m": 2 * speed / math.hypot(q, r),
        "steady_speed_m_s": speed,
        "steady_turn_rate_deg_s": math.degrees(math.copysign(math.hypot(q, r), r)),
        "steady_heel_deg": math.degrees(sim.pose[0, 3]),
        "throttle": throttle,
    }
    chart = Chart("east (m)", "north (m)", {"track": (east, north)}, to_scale=True)
    return Report(f"{boat.name}: turning at {speed_m_s:.4g} m/s with {rudder_deg:g}° of rudder", figures, chart)


def zigzag(boat: Boat, speed_m_s: float, rudder_deg: float, dof: int | None = None) -> Report:
    """The helm is reversed each time the heading passes the rudder angle."""
    helm, check_rad = helm_for(boat, rudder_deg), math.radians(abs(rudder_deg))
    sim, throttle = approach(boat, speed_m_s, dof)
    log, reversals, sides = _Log(sim, speed_m_s), [], [math.copysign(1, helm) * (-1) ** leg for leg in range(4)]
    for side in sides:

        def passed(side: float = side) -> bool:
            return side * log.heading_rad >= check_rad

        log.run(drive(sim, throttle, side * abs(helm)), passed, "answer its helm")
        reversals.append(len(log.time_s))
    heading = log.track()[2]
    overshoots = [
        float((side * heading[start - 1 : end]).max()) - abs(rudder_deg)
        for side, start, end in zip(sides, reversals, reversals[1:], strict=False)
    ]
    ordered = np.repeat(sides, np.diff([0, *reversals])) * abs(rudder_deg)
    chart = Chart("time (s)", "degrees", {"heading": (log.time_s, heading), "rudder order": (log.time_s, ordered)})
    figures = {"overshoots_deg": overshoots, "first_reversal_s": log.time_s[reversals[0] - 1], "throttle": throttle}
    return Report(f"{boat.name}: {abs(rudder_deg):g}° zigzag at {speed_m_s:.4g} m/s", figures, chart)


def stop(boat: Boat, speed_m_s: float, dof: int | None = None) -> Report:
    """Full astern from a steady speed, and beside it the same boat left to coast down to a fifth of that speed."""
    sim, _ = approach(boat, speed_m_s, dof)
    saved, curves, figures = sim.snapshot(), {}, dict[str, float]()
    for name, throttle, slowest in (("stopping", -1.0, 0.0), ("coasting", 0.0, 0.2 * speed_m_s)):
        sim.restore(saved)
        log = _Log(sim, speed_m_s)

        def slowed(slowest: float = slowest) -> bool:
            return bool(sim.velocity[0, 0] <= slowest)

        log.run(drive(sim, throttle), slowed, "slow down")
        north, east, heading = log.track()
        legs = np.hypot(np.diff(north), np.diff(east))
        curves[name] = (np.cumsum(legs), legs / log.step_s)
        figures |= {
            f"{name}_distance_m": legs.sum(),
            f"{name}_time_s": log.time_s[-1],
            f"{name}_heading_change_deg": heading[-1],
        }
    return Report(
        f"{boat.name}: stopping from {speed_m_s:.4g} m/s", figures, Chart("distance (m)", "speed (m/s)", curves)
    )
