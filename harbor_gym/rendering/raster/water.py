"""The colour of every pixel of sea and sky. Each loop runs along a row in float32, so that it is vectorised."""

from typing import NamedTuple

import numpy as np

from harbor_gym.jit.compiling import inlined, kernel, subroutine
from harbor_gym.rendering.raster.lens import (
    HALF,
    ONE,
    ZERO,
    Lens,
    Vector4,
    at_least,
    at_most,
    channels,
    f4,
    mixed,
    packed,
    ray_at,
    row_of_rays,
    unit_range,
)
from harbor_gym.rendering.raster.solids import Layer

NEARNESS, SLOPE_NORTH, SLOPE_EAST, FOAM = range(4)
"""The planes of the `water` array."""
SCRATCH_ROWS = 6
_FARTHEST = f4(1e-7)
_MOST_WOBBLE_PX = 16


class Look(NamedTuple):
    """How the water is lit and coloured."""

    deep: int
    lit: int
    foam: int
    horizon: int
    zenith: int
    sun: Vector4
    relief: np.float32  # how much a slope towards the sun lightens the water
    per_wave_height: np.float32
    whitecaps: np.float32
    glitter: np.float32
    mirroring: np.float32  # 1 in flat water; a rough sea scatters reflections
    per_haze_m: np.float32
    wobble_px: np.float32  # how far a unit slope moves a reflection
    from_above: bool  # where no sky, sun or reflection is seen in the water


@kernel
def fill_calm(lens: Lens, water: np.ndarray, beyond_m: float) -> None:
    """Level water wherever that is more than `beyond_m` away, and no foam."""
    for row in range(lens.height):
        first, step = row_of_rays(lens, row, 0)
        per_height, nearest = f4(-1.0 / min(lens.eye[2], -lens.near_m)), f4(1.0 / beyond_m)
        nearness = water[NEARNESS, row]
        for i in range(len(nearness)):
            near = at_least(ray_at(first, step, i)[2] * per_height, ZERO)
            nearness[i] = at_most(near, nearest)
        for plane in range(SLOPE_NORTH, FOAM + 1):
            values = water[plane, row]
            for i in range(len(values)):
                values[i] = ZERO


@kernel
def spread_foam(lens: Lens, water: np.ndarray, streaks: np.ndarray, boxes: np.ndarray) -> None:
    """Each streak runs between two (north, east, radius, strength), given from the eye, within its box of pixels."""
    for k in range(len(streaks)):
        north, east, radius, strength = streaks[k, 0, 0], streaks[k, 0, 1], streaks[k, 0, 2], streaks[k, 0, 3]
        run_n, run_e = streaks[k, 1, 0] - north, streaks[k, 1, 1] - east
        widening, fading = streaks[k, 1, 2] - radius, streaks[k, 1, 3] - strength
        per_run = ONE / (run_n * run_n + run_e * run_e + f4(1e-6))
        left, top, right, bottom = boxes[k, 0], boxes[k, 1], boxes[k, 2], boxes[k, 3]
        for row in range(top, bottom):
            first, step = row_of_rays(lens, row, left)
            nearness, foam = water[NEARNESS, row][left:right], water[FOAM, row][left:right]
            for i in range(len(foam)):
                ray, depth = ray_at(first, step, i), ONE / at_least(nearness[i], _FARTHEST)
                off_n, off_e = ray[0] * depth - north, ray[1] * depth - east
                t = unit_range((off_n * run_n + off_e * run_e) * per_run)
                off_n, off_e, reach = off_n - t * run_n, off_e - t * run_e, radius + t * widening
                inside = ONE - (off_n * off_n + off_e * off_e) / (reach * reach)
                foam[i] = at_least(foam[i], unit_range(inside) * (strength + t * fading))


@inlined
def _sine(turns: np.float32) -> np.float32:
    """Two parabolas, which is near enough for a ripple."""
    t = turns - np.rint(turns)
    return f4(16) * t * (HALF - abs(t))


@subroutine
def _add_ripples(lens: Lens, row: int, water: np.ndarray, ripples: np.ndarray, scratch: np.ndarray) -> None:
    """Each ripple is (turns per metre north and east, turns at the eye, slope), and is bent by those before it."""
    north, east, pixel_m, bend, grain = scratch[0], scratch[1], scratch[2], scratch[3], scratch[4]
    nearness, slope_n, slope_e = water[NEARNESS, row], water[SLOPE_NORTH, row], water[SLOPE_EAST, row]
    first, step = row_of_rays(lens, row, 0)
    per_focal, per_height = f4(1.0 / lens.focal_px), f4(1.0 / max(-lens.eye[2], 20 * lens.near_m))
    for i in range(len(north)):
        ray, depth = ray_at(first, step, i), ONE / at_least(nearness[i], _FARTHEST)
        north[i], east[i] = ray[0] * depth, ray[1] * depth
        pixel_m[i] = depth * per_focal * np.sqrt(at_least(depth * per_height, ONE))
    for i in range(len(north)):
        bend[i] = grain[i] = ZERO
    finest_m = min(pixel_m[0], pixel_m[len(north) // 2], pixel_m[len(north) - 1])
    finest_m *= HALF  # a nearer crest may lie between those three
    for k in range(len(ripples)):
        per_n, per_e, turns, slope = ripples[k, 0], ripples[k, 1], ripples[k, 2], ripples[k, 3]
        per_m = np.sqrt(per_n * per_n + per_e * per_e)
        to_north, to_east, blur = slope * per_n / per_m, slope * per_e / per_m, f4(3.5) * per_m
        if blur * finest_m >= ONE:
            break
        for i in range(len(north)):
            # A ripple fades out before it is too small for the pixels.
            wave = _sine(turns + per_n * north[i] + per_e * east[i] + bend[i]) * unit_range(ONE - blur * pixel_m[i])
            slope_n[i] += to_north * wave
            slope_e[i] += to_east * wave
            bend[i] = f4(0.9) * bend[i] + f4(0.22) * wave
            grain[i] = grain[i] + f4(0.2) * wave


@subroutine
def _find_reflections(row: int, water: np.ndarray, mirror: Layer, wobble_px: np.float32, out: np.ndarray) -> None:
    first, stop, rows = len(out), 0, len(mirror.reach)
    for near in range(max(row - _MOST_WOBBLE_PX, 0), min(row + _MOST_WOBBLE_PX, rows)):
        first, stop = min(first, mirror.reach[near, 0] - _MOST_WOBBLE_PX), max(stop, mirror.reach[near, 1])
    for i in range(len(out)):
        out[i] = ZERO
    slope_n, slope_e, last_row, last_column = water[SLOPE_NORTH, row], water[SLOPE_EAST, row], rows - 1, len(out) - 1
    for i in range(np.uint32(max(first, 0)), np.uint32(min(stop + _MOST_WOBBLE_PX, len(out)) if stop else 0)):
        y = at_most(at_least(f4(row) + wobble_px * slope_n[i], ZERO), f4(last_row))
        x = at_most(at_least(f4(np.int32(i)) + HALF * wobble_px * slope_e[i], ZERO), f4(last_column))
        out[i] = mirror.colours[np.uint32(y), np.uint32(x)]


@inlined
def _body_colour(look: Look, crest: np.float32, slope_n: np.float32, slope_e: np.float32) -> Vector4:
    sunward = -(slope_n * look.sun[0] + slope_e * look.sun[1])
    return mixed(
        channels(look.deep), channels(look.lit), unit_range(f4(0.45) + f4(0.42) * crest + look.relief * sunward)
    )


@inlined
def _foaming(
    look: Look, colour: Vector4, crest: np.float32, foam: np.float32, grain: np.float32, glint: np.float32
) -> Vector4:
    churn = foam + look.whitecaps * at_least(crest - f4(0.41), ZERO)
    lace = unit_range(f4(2.0) * (churn - f4(0.15) - abs(grain)))
    aerated = mixed(colour, channels(look.lit), unit_range(f4(1.5) * churn))
    return mixed(aerated, channels(look.foam), unit_range(f4(0.6) * churn * churn + f4(0.6) * lace + glint))


@subroutine
def _colour_from_above(
    lens: Lens, row: int, water: np.ndarray, look: Look, grain: np.ndarray, pixels: np.ndarray
) -> None:
    nearness, slope_n, slope_e = water[NEARNESS, row], water[SLOPE_NORTH, row], water[SLOPE_EAST, row]
    foam, eye_height = water[FOAM, row], f4(-lens.eye[2])
    frothy = 0
    for i in range(len(pixels)):
        frothy += foam[i] > ZERO
    for i in range(len(pixels)):
        crest = (eye_height - ONE / nearness[i]) * look.per_wave_height
        colour = _body_colour(look, crest, slope_n[i], slope_e[i])
        if frothy or look.whitecaps:
            colour = _foaming(look, colour, crest, foam[i], grain[i], ZERO)
        pixels[i] = packed(colour)


@subroutine
def _colour_water(lens: Lens, row: int, water: np.ndarray, look: Look, scratch: np.ndarray, pixels: np.ndarray) -> None:
    nearness, slope_n, slope_e = water[NEARNESS, row], water[SLOPE_NORTH, row], water[SLOPE_EAST, row]
    foam, grain, reflection = water[FOAM, row], scratch[4], scratch[5]
    horizon, zenith, sun, eye_height = channels(look.horizon), channels(look.zenith), look.sun, f4(-lens.eye[2])
    first, step = row_of_rays(lens, row, 0)
    for i in range(len(pixels)):
        (north, east, down), depth = ray_at(first, step, i), ONE / at_least(nearness[i], _FARTHEST)
        crest = (eye_height - down * depth) * look.per_wave_height
        tilt_n, tilt_e = slope_n[i], slope_e[i]
        unit = ONE / np.sqrt(north * north + east * east + down * down)
        facing = at_least(unit * (north * tilt_n + east * tilt_e + down), ZERO)
        bounce = (unit * north - f4(2) * facing * tilt_n, unit * east - f4(2) * facing * tilt_e)
        rise = abs(f4(2) * facing - unit * down)

        colour = _body_colour(look, crest, tilt_n, tilt_e)
        grazing = unit_range(ONE - facing)
        fresnel = f4(0.03) + f4(0.62) * grazing * grazing * grazing * grazing
        sky, solid = mixed(horizon, zenith, unit_range(f4(2.4) * rise)), np.int32(reflection[i])
        mirrored = look.mirroring if solid > 0 else ZERO
        colour = mixed(colour, mixed(sky, channels(solid), mirrored), fresnel + f4(0.15) * mirrored)

        miss = (bounce[0] - sun[0], bounce[1] - sun[1], rise + sun[2])
        glint = unit_range(ONE - f4(14) * (miss[0] * miss[0] + miss[1] * miss[1] + miss[2] * miss[2]))
        colour = _foaming(look, colour, crest, foam[i], grain[i], look.glitter * glint * glint * (ONE - mirrored))
        haze = depth * look.per_haze_m
        pixels[i] = packed(mixed(colour, horizon, f4(0.6) * haze / (ONE + haze)))


@subroutine
def _colour_sky(lens: Lens, row: int, nearness: np.ndarray, sky: np.ndarray, pixels: np.ndarray) -> None:
    """`sky` is laid out as `scenery.sky_panorama` describes."""
    first, step = row_of_rays(lens, row, 0)
    rows, quarter = f4(len(sky) - 1), f4(0.25 * (sky.shape[1] - 1))
    for i in range(len(pixels)):
        if nearness[i] <= ZERO:
            north, east, down = ray_at(first, step, i)
            level, up = abs(north) + abs(east) + _FARTHEST, at_least(-down, ZERO)
            around = ONE + east / level if north > ZERO else f4(3) - east / level
            pixels[i] = sky[np.uint32(rows * np.sqrt(up / (level + up))), np.uint32(quarter * around)]


@kernel
def paint_water(
    lens: Lens,
    water: np.ndarray,
    look: Look,
    ripples: np.ndarray,
    mirror: Layer,
    sky: np.ndarray,
    scratch: np.ndarray,
    image: np.ndarray,
) -> None:
    for row in range(lens.height):
        nearness, dry = water[NEARNESS, row], 0
        for i in range(len(nearness)):
            dry += nearness[i] <= ZERO
        if dry < lens.width:
            _add_ripples(lens, row, water, ripples, scratch)
            if look.from_above:
                _colour_from_above(lens, row, water, look, scratch[4], image[row])
            else:
                _find_reflections(row, water, mirror, look.wobble_px, scratch[5])
                _colour_water(lens, row, water, look, scratch, image[row])
        if dry > 0:
            _colour_sky(lens, row, nearness, sky, image[row])
