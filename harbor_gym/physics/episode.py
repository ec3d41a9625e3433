"""Starting a batch of boats afresh, and reading and writing their state from Python."""

import numpy as np

from harbor_gym.physics.compiling import Record, kernel, subroutine
from harbor_gym.physics.contact import reset_contact
from harbor_gym.physics.frames import (
    euler_angles,
    ground_velocity,
    set_attitude,
    set_ground_velocity,
)
from harbor_gym.physics.streams import STRIDE, next_bits, scramble, uniform
from harbor_gym.physics.waves import draw_sea, focus, height_near_focus
from harbor_gym.physics.weather import draw_scales, draw_weather

POSE, VELOCITY = 0, 1


@kernel
def reset(
    models: np.ndarray,
    climates: np.ndarray,
    scene: Record,
    blank: np.ndarray,
    states: np.ndarray,
    contacts: np.ndarray,
    mask: np.ndarray,
) -> None:
    model, climate = models[0], climates[0]
    for index in range(len(states)):
        if not mask[index]:
            continue
        seed_stream = states[index].seed_stream + STRIDE
        states[index] = blank[0]
        boat = states[index]
        boat.seed_stream, boat.episode_stream = seed_stream, scramble(seed_stream)
        boat.gust_stream = next_bits(boat)
        reset_contact(scene, contacts[index], next_bits(boat))
        draw_scales(climate, boat)
        _change_weather(climate, boat)
        if model.free:
            extra_m3 = model.mass_kg * boat.mass_scale / boat.water_density_kg_m3 - model.calm.volume_m3
            boat.down_m += extra_m3 / model.waterplane_m2


@subroutine
def _change_weather(climate: Record, boat: Record) -> None:
    u, v, w = ground_velocity(boat)
    draw_weather(climate, boat)
    set_ground_velocity(boat, (u, v, w, boat.velocity[3], boat.velocity[4], boat.velocity[5]))
    boat.placed = True


@kernel
def change_weather(climates: np.ndarray, states: np.ndarray) -> None:
    for index in range(len(states)):
        _change_weather(climates[0], states[index])


@kernel
def raise_waves(
    models: np.ndarray, regular: bool, states: np.ndarray, seas: np.ndarray, mask: np.ndarray, lift_boats: bool
) -> None:
    for index in range(len(states)):
        if mask[index]:
            boat, sea = states[index], seas[index]
            # A side stream, so that all else about an episode is the same with and without waves.
            resume = boat.episode_stream
            boat.episode_stream = scramble(resume)
            draw_sea(sea, boat, regular, models[0].hull)
            boat.episode_stream = resume
            if lift_boats:
                focus(sea, boat, boat.north_m, boat.east_m)
                boat.down_m -= height_near_focus(sea, 0.0, 0.0)


@kernel
def read_motion(states: np.ndarray, which: int, out: np.ndarray) -> None:
    for index in range(len(states)):
        boat = states[index]
        if which == POSE:
            linear, angular = (boat.north_m, boat.east_m, boat.down_m), euler_angles(boat)
        else:
            linear, angular = ground_velocity(boat), (boat.velocity[3], boat.velocity[4], boat.velocity[5])
        for axis in range(3):
            out[index, axis], out[index, 3 + axis] = linear[axis], angular[axis]


@kernel
def write_motion(states: np.ndarray, poses: np.ndarray, velocities: np.ndarray, mask: np.ndarray) -> None:
    """`poses` has no rows when they are to stay as they are."""
    for index in range(len(states)):
        if mask[index]:
            boat, nu = states[index], velocities[index]
            if len(poses) > 0:
                boat.north_m, boat.east_m, boat.down_m = poses[index, 0], poses[index, 1], poses[index, 2]
                set_attitude(boat, poses[index, 3], poses[index, 4], poses[index, 5])
                boat.placed = True
            set_ground_velocity(boat, (nu[0], nu[1], nu[2], nu[3], nu[4], nu[5]))


@kernel
def draw_uniform(states: np.ndarray, mask: np.ndarray, out: np.ndarray) -> None:
    for index in range(len(states)):
        if mask[index]:
            out[index] = uniform(states[index], 0.0, 1.0)


@kernel
def surface_heights(states: np.ndarray, seas: np.ndarray, north: np.ndarray, east: np.ndarray, out: np.ndarray) -> None:
    """A row of points per boat, which should lie within some kilometres of the row's first."""
    for index in range(len(out)):
        sea = seas[index]
        focus(sea, states[index], north[index, 0], east[index, 0])
        for point in range(out.shape[1]):
            out[index, point] = height_near_focus(
                sea, north[index, point] - north[index, 0], east[index, point] - east[index, 0]
            )
