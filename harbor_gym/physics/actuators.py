"""Going down a boat's table of actuators: each moves towards its order, and each drive then gives a force.

A new kind of drive is a file with those two functions, a kind in `model.py`, and a branch in each function here.
"""

import numpy as np

from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.physics.algebra import Wrench
from harbor_gym.physics.helm import Turn, turn_helm
from harbor_gym.physics.model import HELM, JET, SAIL_GEAR, SCREW, THRUSTER
from harbor_gym.physics.oars import work_oars
from harbor_gym.physics.propeller import NEUTRAL_BAND, Race, propeller_force, turn_shaft
from harbor_gym.physics.sail import work_sail
from harbor_gym.physics.thruster import spin_thruster, thruster_force
from harbor_gym.physics.waterjet import jet_force, work_jet


@inlined
def take_orders(model: Record, boat: Record, controls: np.ndarray) -> None:
    in_neutral = True
    for column in range(model.control_count):
        boat.orders[column] = controls[column]
        in_neutral &= abs(controls[column]) < NEUTRAL_BAND or not model.pushes[column]
    boat.in_neutral = in_neutral


@inlined
def work_actuators(model: Record, boat: Record, dt: float) -> None:
    for index in range(model.actuator_count):
        actuator = model.actuators[index]
        if index < model.engine_count:
            if actuator.kind == SCREW:
                share = turn_shaft(boat, actuator, model.propellers[index], index, dt)
            else:
                share = work_jet(boat, actuator, index, dt)
            # A throttle that several engines share shows the fastest.
            if not actuator.follows or abs(share) > abs(boat.actuators[actuator.control]):
                boat.actuators[actuator.control] = share
        elif actuator.kind == HELM:
            turn_helm(model, boat, actuator, dt)
        elif actuator.kind == THRUSTER:
            spin_thruster(boat, actuator, dt)
        elif actuator.kind == SAIL_GEAR:
            work_sail(model, boat, dt)
        else:
            work_oars(model, boat, dt)


@inlined
def drive_force(
    model: Record, boat: Record, wet: Record, nu: Wrench, index: int, usual: Turn, dt: float
) -> tuple[Wrench, Race]:
    drive = model.actuators[index]
    if drive.kind == SCREW:
        return propeller_force(model, boat, wet, nu, index, usual, dt)
    if drive.kind == JET:
        return jet_force(model, boat, wet, nu, drive, index, dt), (0.0, 0.0)
    return thruster_force(model, boat, wet, drive, dt), (0.0, 0.0)
