"""Filling polygons on a small grid, with each pixel as bright as the share of it that is covered.

A side changes the coverage of everything below it. Only those changes are written down, so a polygon costs its
perimeter and not its area, and one pass down the rows adds them up. Points are (row, column) from the top left corner.
"""

import math

import numpy as np

from harbor_gym.jit.compiling import Record, inlined, subroutine
from harbor_gym.physics.algebra import clamp

SIZE = 64
SHEET = np.dtype([("changes", "f4", (SIZE, SIZE)), ("shades", "f4", (SIZE,))], align=True)
Point = tuple[float, float]
_THINNEST = 1e-5  # of a pixel; it keeps a level side from dividing by zero


@subroutine
def wipe(sheet: Record) -> None:
    for row in range(SIZE):
        for column in range(SIZE):
            sheet.changes[row, column] = 0.0


@subroutine
def add_side(sheet: Record, start: Point, end: Point, shade: float) -> None:
    """One side of a clockwise polygon. Where polygons overlap, their shades add up."""
    left, right = max(min(start[1], end[1]), 0.0), min(max(start[1], end[1]), float(SIZE))
    if not (left < right and min(start[0], end[0]) < SIZE):  # which NaN fails too
        return
    slope, signed = (end[0] - start[0]) / (end[1] - start[1]), shade if end[1] > start[1] else -shade
    for column in range(int(left), math.ceil(right)):
        enters, leaves = max(left, float(column)), min(right, column + 1.0)
        rows = start[0] + slope * (enters - start[1]), start[0] + slope * (leaves - start[1])
        _add_step(sheet, column, min(rows[0], rows[1]), max(rows[0], rows[1]) + _THINNEST, signed * (leaves - enters))


@inlined
def _add_step(sheet: Record, column: int, top: float, bottom: float, height: float) -> None:
    """Raise a column's shade by `height`, gradually from row `top` to row `bottom`."""
    covered = 0.0
    for row in range(int(clamp(top, 0.0, float(SIZE))), int(clamp(bottom + 2.0, 1.0, float(SIZE)))):
        before, covered = covered, (_ramp_area(row + 1.0 - top) - _ramp_area(row + 1.0 - bottom)) / (bottom - top)
        sheet.changes[row, column] += height * (covered - before)


@inlined
def _ramp_area(depth: float) -> float:
    """The integral of clamp(x, 0, 1) up to `depth`."""
    within = clamp(depth, 0.0, 1.0)
    return within * (depth - 0.5 * within)


@subroutine
def add_line(sheet: Record, start: Point, end: Point, shade: float) -> None:
    """One pixel wide."""
    half = 0.5 / (math.sqrt((end[0] - start[0]) ** 2 + (end[1] - start[1]) ** 2) + _THINNEST)
    down, across = half * (start[1] - end[1]), half * (end[0] - start[0])
    first, second = (start[0] + down, start[1] + across), (end[0] + down, end[1] + across)
    third, fourth = (end[0] - down, end[1] - across), (start[0] - down, start[1] - across)
    add_side(sheet, first, second, shade)
    add_side(sheet, second, third, shade)
    add_side(sheet, third, fourth, shade)
    add_side(sheet, fourth, first, shade)


@subroutine
def develop(sheet: Record, background: float, out: np.ndarray) -> None:
    """Write what was added as bytes, where a shade of 1 or more is 255."""
    for column in range(SIZE):
        sheet.shades[column] = background
    for row in range(SIZE):
        for column in range(SIZE):
            sheet.shades[column] += sheet.changes[row, column]
            level = np.int32(np.float32(255.0) * sheet.shades[column] + np.float32(0.5))
            out[row, column] = min(max(level, np.int32(0)), np.int32(255))
