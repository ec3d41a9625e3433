"""Where a picture is taken from."""

from typing import NamedTuple

import numpy as np

from harbor_gym.jit.compiling import inlined
from harbor_gym.physics.algebra import Vector, dot

f4 = np.float32
ZERO, HALF, ONE = f4(0), f4(0.5), f4(1)
LANES = 8
"""Short loops are padded to whole vectors, which is quicker than finishing them one value at a time."""
Vector4 = tuple[np.float32, np.float32, np.float32]


class Lens(NamedTuple):
    """A pinhole camera. Vectors are north, east and down."""

    eye: Vector
    right: Vector
    down: Vector
    forward: Vector
    focal_px: float
    width: int
    height: int
    near_m: float


@inlined
def to_camera(lens: Lens, north: float, east: float, down: float) -> Vector:
    offset = (north - lens.eye[0], east - lens.eye[1], down - lens.eye[2])
    return dot(offset, lens.right), dot(offset, lens.down), dot(offset, lens.forward)


@inlined
def to_screen(lens: Lens, x: float, y: float, depth: float) -> tuple[float, float]:
    return 0.5 * lens.width + lens.focal_px * x / depth, 0.5 * lens.height + lens.focal_px * y / depth


@inlined
def row_of_rays(lens: Lens, row: int, column: int) -> tuple[Vector4, Vector4]:
    """The ray through one pixel, per metre of depth, and its change from each pixel to the next on the right."""
    step = 1.0 / lens.focal_px
    x, y = (column + 0.5 - 0.5 * lens.width) * step, (row + 0.5 - 0.5 * lens.height) * step
    right, down, forward = lens.right, lens.down, lens.forward
    first = (
        f4(forward[0] + x * right[0] + y * down[0]),
        f4(forward[1] + x * right[1] + y * down[1]),
        f4(forward[2] + x * right[2] + y * down[2]),
    )
    return first, (f4(step * right[0]), f4(step * right[1]), f4(step * right[2]))


@inlined
def ray_at(first: Vector4, step: Vector4, pixels: int) -> Vector4:
    along = f4(np.int32(pixels))
    return first[0] + along * step[0], first[1] + along * step[1], first[2] + along * step[2]


@inlined
def at_least(value: np.float32, least: np.float32) -> np.float32:
    """Unlike `max`, this compiles to one vector instruction."""
    return value if value > least else least


@inlined
def at_most(value: np.float32, most: np.float32) -> np.float32:
    return value if value < most else most


@inlined
def unit_range(value: np.float32) -> np.float32:
    return at_least(at_most(value, ONE), ZERO)


@inlined
def channels(colour: int | np.int32) -> Vector4:
    return f4(np.int32(colour >> 16 & 255)), f4(np.int32(colour >> 8 & 255)), f4(np.int32(colour & 255))


@inlined
def packed(colour: Vector4) -> np.int32:
    return np.int32(colour[0]) << 16 | np.int32(colour[1]) << 8 | np.int32(colour[2])


@inlined
def mixed(a: Vector4, b: Vector4, share: np.float32) -> Vector4:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])
