"""Harbours' polygons and circles, each sorted into a grid so that a boat meets only those near it.

Each cell lists the sides that face it and the pilings within sight of it, and the corners within a
hull's reach. The lists are copied out column by column, which is the layout that vector instructions need.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from harbor_gym.jit.compiling import Record, inlined
from harbor_gym.physics.frames import along
from harbor_gym.physics.state import record
from harbor_gym.specs.harbor import Harbor

SIDES, PILINGS, CORNERS, END = range(4)  # columns of `Scene.cells`
NORTH, EAST, END_NORTH, END_EAST, RADIUS = range(5)  # rows of `Scene.shapes`
SALT, THRESHOLD = range(2)  # rows of `Scene.owners`

LAYOUT = record(
    "north_m",  # the grid's south-west corner, from which `Scene.shapes` is measured
    "east_m",
    "cells_per_m",
    ("rows", "i8"),
    ("columns", "i8"),
    ("first_cell", "i8"),  # its row of `Scene.cells`
    "sight_m",  # how far from a cell its sides and pilings are listed
    "reach_m",  # and its corners
)


Frame: TypeAlias = tuple[Any, ...]
"""A few numbers of one precision, such as north, east and the cosine and sine of a heading."""


class Scene(NamedTuple):
    layouts: NDArray[np.void]  # a LAYOUT for each harbour; `contact.harbor` says which a boat is in
    cells: NDArray[np.uint32]  # where each list begins; after each grid come an empty cell and one with everything
    shapes: NDArray[np.float32]
    owners: NDArray[np.uint32]  # which moored boat a shape belongs to (0: none), and how often that boat is there


@inlined
def cell_at(layout: Record, north: float, east: float) -> int:
    """The cell of a point measured from the grid's corner. Outside the grid it is the empty one."""
    row, column = north * layout.cells_per_m, east * layout.cells_per_m
    if 0.0 <= row < layout.rows and 0.0 <= column < layout.columns:
        return layout.first_cell + int(row) * layout.columns + int(column)
    return layout.first_cell + layout.rows * layout.columns


@inlined
def cell_with_everything(layout: Record) -> int:
    return layout.first_cell + layout.rows * layout.columns + 1


@inlined
def is_present(salt: np.uint32, threshold: np.uint32, key: np.uint32, vacant: np.uint32) -> np.bool_:
    """Whether a shape is there in the episode with this key. A hash, so that no boat stores its neighbours."""
    return (np.uint32(np.uint64(salt) * np.uint64(key) & np.uint64(0xFFFFFFFF)) <= threshold) & (salt != vacant)


@inlined
def seen_from(frame: Frame, north: Any, east: Any) -> tuple[Any, Any]:
    return along((frame[2], frame[3]), north - frame[0], east - frame[1])


@inlined
def ends_seen_from(scene: Scene, frame: Frame, shape: Any) -> tuple[tuple[Any, Any], tuple[Any, Any]]:
    shapes = scene.shapes
    start = seen_from(frame, shapes[NORTH, shape], shapes[EAST, shape])
    return start, seen_from(frame, shapes[END_NORTH, shape], shapes[END_EAST, shape])


@inlined
def ordered_bits(distance: Any) -> np.uint32:
    """Bits that order as distances do, with negatives and NaN last. LLVM vectorises a minimum of integers only."""
    return np.float32(distance).view(np.uint32)


def mooring_codes(harbor: Harbor) -> NDArray[np.uint32]:
    """The salt and the threshold of each moored boat, as (M, 2). Salts are odd and all different."""
    salts = np.arange(1, len(harbor.moored) + 1, dtype=np.uint32)
    for _ in range(3):  # both steps permute the 31-bit numbers
        salts = (salts * np.uint32(0x2C1B3C6D)) & np.uint32(0x7FFFFFFF)
        salts ^= salts >> np.uint32(15)
    thresholds = np.array([boat.occupancy * 0xFFFFFFFF for boat in harbor.moored]).astype(np.uint32)
    return np.stack([2 * salts + 1, thresholds], axis=1)
