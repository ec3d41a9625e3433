"""The strongest steady wind from each direction in which a boat can hold its place and its heading.

Each drive's force is measured on the boat held still, in each gear and at each helm. Throttling back scales that
force, so the most wind that steady settings can balance is a linear program for each choice of gears and shared helm.
"""

import itertools
import math

import numpy as np
import scipy

from harbor_gym.errors import InputError
from harbor_gym.naval.boat import Boat, steering_of, throttle_of
from harbor_gym.simulation import Floats
from harbor_gym.specs.weather import LIMITS
from harbor_gym.trials.driving import trial_simulation
from harbor_gym.trials.report import Chart, Report

FROM_DEG = np.arange(0.0, 360.0, 15.0)
STRONGEST_M_S = LIMITS["wind_speed_m_s"][1]
_HELMS = np.linspace(-1, 1, 121) * np.sqrt(abs(np.linspace(-1, 1, 121)))  # closer together near amidships
_UNBALANCED = 0.02  # the share of the wind's force that may be left over, since the helm is tried in steps
_DRIVEN = ("propeller", "waterjet", "rudder", "keel", "bow_thruster", "stern_thruster", "oars")
_PLANAR = [0, 1, 5]
_MOST_SETTLING_STEPS = 5000


def capability(boat: Boat) -> Report:
    names = boat.control_names(True)
    drives = [name for name in names if name.startswith(("throttle", "oars")) or name in boat.thrusters]
    if not drives:
        raise InputError(f"{boat.name} has no propeller, waterjet, thruster or oars to hold its place with")
    per_length = np.array([1, 1, 2 / boat.length_m])
    needs = -_wind_forces(boat) * per_length
    winds = {}
    for name, throttle in (("wind_m_s", 1.0), ("at_harbour_power_m_s", boat.harbour_throttle)):
        choices = _choices(boat, drives, _drive_forces(boat, drives, throttle) * per_length)
        shares = np.array([_share_held(choices, need) for need in needs])
        winds[name] = (STRONGEST_M_S * np.sqrt(shares)).round(1)
    full, around = winds["wind_m_s"], [*FROM_DEG, 360]
    figures = {
        "all_round_wind_m_s": full.min(),
        "weakest_from_deg": FROM_DEG[full.argmin()],
        "head_wind_m_s": full[0],
        "beam_wind_m_s": full[FROM_DEG % 180 == 90].min(),
    }
    labels = ("full power", "harbour power")
    curves = {label: (around, [*held, held[0]]) for label, held in zip(labels, winds.values(), strict=True)}
    chart = Chart("wind from (degrees off the bow), and its speed (m/s)", "", curves, dial_deg=360)
    return Report(
        f"{boat.name}: the wind that it can hold still in", figures, chart, {"wind_from_deg": FROM_DEG, **winds}
    )


def _wind_forces(boat: Boat) -> Floats:
    sim = trial_simulation(boat, len(FROM_DEG), 3, wind_speed_m_s=STRONGEST_M_S)
    pose = sim.pose
    pose[:, 5] = -np.radians(FROM_DEG)
    sim.set_state(pose)
    return sim.forces()["wind"][:, _PLANAR]


def _drive_forces(boat: Boat, drives: list[str], throttle: float) -> Floats:
    """By drive, gear, helm and axis: each working alone, with any rudder in its race."""
    sim = trial_simulation(boat, 2 * len(drives) * len(_HELMS), 3)
    names, steering = sim.control_names, boat.spec.steering
    controls = sim.actuators.reshape(len(drives), 2, len(_HELMS), len(names))
    controls[..., [name.startswith("steering") for name in names]] = _HELMS[:, np.newaxis]
    orders = controls.reshape(sim.num_boats, -1)
    sim.step(orders, min(steering.max_angle_deg / steering.rate_deg_s, 600))
    for row, name in enumerate(drives):
        controls[row, :, :, names.index(name)] = np.array([[1], [-1]]) * (throttle if "throttle" in name else 1)
    for _ in range(_MOST_SETTLING_STEPS):
        before = sim.actuators
        sim.step(orders, sim.physics_step_s)
        sim.set_state(velocity=np.zeros(6))
        if abs(sim.actuators - before).max() < 1e-4:
            break
    forces = sim.forces()
    return np.sum([forces[source][:, _PLANAR] for source in _DRIVEN], axis=0).reshape(*controls.shape[:3], 3)


def _choices(boat: Boat, drives: list[str], forces: Floats) -> list[Floats]:
    """For each drive, by choice of gears and shared helm: the full forces that it may mix."""
    geared = [name for name in drives if name not in boat.thrusters]
    own_helm = {
        throttle_of(boat, engine, True)
        for engine in boat.engines
        if steering_of(boat, engine) not in (None, "steering")
    }
    sharing = [name for name in geared if name not in own_helm]
    if "steering" not in boat.control_names(True):
        helms = [len(_HELMS) // 2]
    elif len(sharing) > 1:
        helms = list(range(len(_HELMS)))
    else:
        helms, sharing = [0], []
    *gears, helm = np.array(list(itertools.product(*[(0, 1)] * len(geared), helms))).T
    choices = []
    for name, table in zip(drives, forces, strict=True):
        if name not in geared:
            choices.append(table[:, helm].swapaxes(0, 1))
        elif name in sharing:
            choices.append(table[gears[geared.index(name)], helm, np.newaxis])
        else:
            choices.append(table[gears[geared.index(name)]])
    return choices


def _share_held(choices: list[Floats], need: Floats) -> float:
    """The largest share of `need`, up to 1, that the drives can give under any one choice."""
    size = math.hypot(*need)
    forces = np.concatenate(choices, axis=1).swapaxes(1, 2) / size
    owners = np.repeat(np.arange(1, len(choices) + 1), [choice.shape[1] for choice in choices])
    matrices = np.zeros((len(forces), 7 + len(choices), 1 + len(owners)))
    matrices[:, :3, 0], matrices[:, :3, 1:] = -need / size - _UNBALANCED, forces
    matrices[:, 3:6, 0], matrices[:, 3:6, 1:] = need / size - _UNBALANCED, -forces
    matrices[:, 6:] = np.arange(len(choices) + 1)[:, np.newaxis] == [0, *owners]
    limits = np.tile([0] * 6 + [1] * (len(choices) + 1), len(matrices))
    # The choices share no unknown, so the best sum of their shares is the sum of their best.
    is_share = np.arange(matrices[:, 0].size) % matrices.shape[2] == 0
    best = scipy.optimize.linprog(-1.0 * is_share, scipy.sparse.block_diag(matrices), limits)
    return float(best.x[is_share].clip(0).max())
