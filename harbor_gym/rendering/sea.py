"""The water: the simulation's own surface, with ripples and foam that are only drawn."""

import math

import numpy as np

from harbor_gym.rendering import palette
from harbor_gym.rendering.camera import in_camera_axes, looks_down, on_canvas
from harbor_gym.rendering.canvas import Canvas
from harbor_gym.rendering.mesh import Floats, points
from harbor_gym.rendering.raster.grids import find_slopes
from harbor_gym.rendering.raster.lens import Lens, f4
from harbor_gym.rendering.raster.water import FOAM, Look, fill_calm, paint_water, spread_foam
from harbor_gym.rendering.raster.waves import CHART_CELL_PX, draw_waves, draw_waves_from_above
from harbor_gym.rendering.scenery import SUN, sky_panorama
from harbor_gym.rendering.subject import Subject
from harbor_gym.specs.weather import GRAVITY_M_S2

_RINGS, _SPOKES = 150, 76
_FARTHEST_WAVELENGTHS = 40
_RIPPLE_LENGTHS_M = 2.9 * 0.7 ** np.arange(8)
_RIPPLE_BEARINGS_RAD = np.array([0.2, -0.75, 0.95, -0.25, 1.5, -1.25, 0.55, 2.3])
_NO_SKY = np.zeros((1, 1), np.int32)


def wave_grid(lens: Lens, subject: Subject) -> Floats:
    """North, east, height and both slopes of the simulated surface, at a grid of points that fills the view."""
    if looks_down(lens):
        pixel_m = -lens.eye[2] / lens.focal_px
        down, east = (
            pixel_m * (np.arange(0, side + 2 * CHART_CELL_PX - 1, CHART_CELL_PX) + 0.5 - side / 2)
            for side in (lens.height, lens.width)
        )
        north, east = np.broadcast_arrays(lens.eye[0] - down[:, None], lens.eye[1] + east)
    else:
        north, east = _fan(lens, subject)
    grid = np.empty((*north.shape, 5))
    grid[..., 0], grid[..., 1], grid[..., 2] = north, east, subject.sim.surface_of(0, north, east)
    find_slopes(grid)
    return grid


def _fan(lens: Lens, subject: Subject) -> tuple[Floats, Floats]:
    """Rings about the camera, further apart as they recede, over the bearings that its corners can see."""
    ahead = math.atan2(lens.forward[1], lens.forward[0])
    corners = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)]) * (lens.width, lens.height) / (2 * lens.focal_px)
    rays = lens.forward + corners @ np.array([lens.right, lens.down])
    off_ahead = np.abs(np.angle((rays[:, 0] + 1j * rays[:, 1]) * np.exp(-1j * ahead))).max()
    spread = off_ahead + 0.03 if off_ahead < math.pi / 2 else math.pi
    bearings = ahead + np.linspace(-spread, spread, _SPOKES)
    clearance_m = max(-lens.eye[2] - 1.5 * subject.weather["wave_height_m"], 0.0)
    steepest = max(rays[:, 2].max(), 0.1) / max(np.hypot(rays[:, 0], rays[:, 1]).min(), 1e-3)
    knee = 2 * max(abs(lens.eye[2]), 0.1 * subject.sim.boat.length_m)
    nearest = 0.7 * clearance_m / steepest if spread < math.pi else 0.0
    radii = np.geomspace(1.001 * knee + nearest, knee + _farthest_m(lens, subject), _RINGS)[:, None] - knee
    return lens.eye[0] + radii * np.cos(bearings), lens.eye[1] + radii * np.sin(bearings)


def _farthest_m(lens: Lens, subject: Subject) -> float:
    """Beyond this the waves are under a few pixels high, and the sea is drawn level."""
    return max(
        _FARTHEST_WAVELENGTHS * GRAVITY_M_S2 * subject.weather["wave_period_s"] ** 2 / math.tau,
        30 * abs(lens.eye[2]),
        9 * subject.sim.boat.length_m,
    )


def shape_water(canvas: Canvas, lens: Lens, subject: Subject) -> None:
    if subject.weather["wave_height_m"] == 0:
        fill_calm(lens, canvas.water, lens.near_m)
    elif looks_down(lens):
        canvas.water[FOAM] = 0
        draw_waves_from_above(lens, canvas.water, wave_grid(lens, subject))
    else:
        fill_calm(lens, canvas.water, _farthest_m(lens, subject))
        draw_waves(lens, canvas.water, wave_grid(lens, subject))


def add_foam(canvas: Canvas, lens: Lens, subject: Subject, streaks: Floats) -> None:
    """Each streak runs between two (north, east, radius, strength)."""
    centres, radii = streaks[..., :2], streaks[..., 2:3]
    low, high = (centres - radii).min(1), (centres + radii).max(1)
    ends, swell = np.stack([low, high], 1), subject.weather["wave_height_m"] * np.array([-0.8, 0.8])
    box = points(ends[:, :, None, None, 0], ends[:, None, :, None, 1], swell).reshape(-1, 8, 3)
    seen = in_camera_axes(lens, box)
    pixels = np.clip(on_canvas(lens, seen), 0, canvas.size)
    boxes = np.hstack([np.floor(pixels.min(1)), np.ceil(pixels.max(1))]).astype(np.int64)
    ahead = seen[..., 2].max(1) > lens.near_m
    from_eye = (streaks[ahead] - (*lens.eye[:2], 0, 0)).astype(np.float32, order="C")
    spread_foam(lens, canvas.water, from_eye, boxes[ahead])


def colour_water(canvas: Canvas, lens: Lens, subject: Subject) -> None:
    weather, from_above = subject.weather, looks_down(lens)
    wave_m, length_m = float(weather["wave_height_m"]), subject.sim.boat.length_m
    look = Look(
        *(palette.DEEP_WATER, palette.LIT_WATER, palette.FOAM, palette.HORIZON, palette.ZENITH),
        sun=(f4(SUN[0]), f4(SUN[1]), f4(SUN[2])),
        relief=f4(2.5 if from_above else 2.0),
        per_wave_height=f4(1 / max(wave_m, 0.02 * length_m)),
        whitecaps=f4(np.clip((weather["wind_speed_m_s"] - 5) / 2.5, 0, 2.2) if wave_m else 0),
        glitter=f4(0.55),
        mirroring=f4(1 / (1 + 1.5 * wave_m)),
        per_haze_m=f4(1 / (350 * math.sqrt(length_m))),
        wobble_px=f4(0.12 * lens.height),
        from_above=from_above,
    )
    sky = _NO_SKY if from_above else sky_panorama(subject.sim.harbor is not None)
    paint_water(lens, canvas.water, look, _ripples(lens, subject), canvas.mirror, sky, canvas.scratch, canvas.image)


def _ripples(lens: Lens, subject: Subject) -> np.ndarray:
    """They steepen with the wind and run before it. From above they are a faint grain that stands still."""
    weather, from_above = subject.weather, looks_down(lens)
    lengths_m = _RIPPLE_LENGTHS_M * (subject.sim.boat.length_m / 7) ** 0.6
    bearings = _RIPPLE_BEARINGS_RAD + math.radians(weather["wind_from_deg"]) + math.pi
    per_m = np.column_stack([np.cos(bearings), np.sin(bearings)]) / lengths_m[:, None]
    time_s = 0.0 if from_above else subject.time_s
    hertz = 0.6 * np.sqrt(GRAVITY_M_S2 / (math.tau * lengths_m))
    turns = per_m @ (lens.eye[:2] - time_s * subject.sim.current_m_s[0]) - hertz * time_s
    slope = (0.019 + 0.0018 * min(weather["wind_speed_m_s"], 10)) * (0.42 if from_above else 1)
    ripples = np.column_stack([per_m, turns % 1, np.full(len(turns), slope)]).astype(np.float32)
    return ripples[: 4 if weather["wave_height_m"] else 3] if from_above else ripples
