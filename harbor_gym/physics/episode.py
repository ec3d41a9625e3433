"""Starting one boat afresh, and changing its weather."""

import numpy as np

from harbor_gym.jit.compiling import Record, inlined, subroutine
from harbor_gym.physics.contact import reset_contact
from harbor_gym.physics.frames import ground_velocity, set_ground_velocity
from harbor_gym.physics.streams import STRIDE, next_bits, scramble
from harbor_gym.physics.waves import draw_sea, focus, height_near_focus
from harbor_gym.physics.weather import draw_scales, draw_weather


@inlined
def reset_boat(model: Record, climate: Record, blank: Record, states: np.ndarray, index: int, contact: Record) -> None:
    """It takes the array and an index because numba copies a whole record only into an array."""
    seed_stream = states[index].seed_stream + STRIDE
    states[index] = blank
    boat = states[index]
    boat.seed_stream, boat.episode_stream = seed_stream, scramble(seed_stream)
    boat.gust_stream = next_bits(boat)
    reset_contact(contact, next_bits(boat))
    draw_scales(climate, boat)
    change_weather(climate, boat)
    if model.free:
        extra_m3 = model.mass_kg * boat.mass_scale / boat.water_density_kg_m3 - model.calm.volume_m3
        boat.down_m += extra_m3 / model.waterplane_m2


@subroutine
def change_weather(climate: Record, boat: Record) -> None:
    u, v, w = ground_velocity(boat)
    draw_weather(climate, boat)
    set_ground_velocity(boat, (u, v, w, boat.velocity[3], boat.velocity[4], boat.velocity[5]))
    boat.placed = True


@inlined
def raise_waves(model: Record, boat: Record, sea: Record | None, regular: bool, lift_boat: bool) -> None:
    if sea is None:
        return
    # A side stream, so that all else about an episode is the same with and without waves.
    resume = boat.episode_stream
    boat.episode_stream = scramble(resume)
    draw_sea(sea, boat, regular, model.hull)
    boat.episode_stream = resume
    if lift_boat:
        focus(sea, boat, boat.north_m, boat.east_m)
        boat.down_m -= height_near_focus(sea, 0.0, 0.0)
