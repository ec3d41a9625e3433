"""A harbour's polygons and circles, sorted into a grid so that a boat meets only those near it.

Each cell lists the sides that face it and the pilings within sight of it, and the corners within a
hull's reach. The lists are copied out column by column, which is the layout that vector instructions need.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from harbor_gym.physics.compiling import Record, inlined
from harbor_gym.specs import geometry
from harbor_gym.specs.geometry import Points
from harbor_gym.specs.harbor import Harbor

MAX_HULL_CORNERS = 12
SIGHT_LENGTHS = 1.55  # longer rays are right too, but try every obstacle
FENDER_LENGTHS = 0.015
LANES = 8  # lists are padded to a multiple of this, so that a vector loop has no remainder

SIDES, PILINGS, CORNERS, END = range(4)  # columns of `Scene.cells`
NORTH, EAST, END_NORTH, END_EAST, RADIUS = range(5)  # rows of `Scene.shapes`
SALT, THRESHOLD = range(2)  # rows of `Scene.owners`

_REACH_LENGTHS = 0.35  # beyond the hull's circle; a substep moves no hull point over 0.1 lengths
_CELL_LENGTHS = 0.4
_MAX_CELLS = 100_000
_FAR_M = 1e9

LAYOUT = np.dtype(
    [
        ("north_m", "f8"),  # the grid's south-west corner, from which `Scene.shapes` is measured
        ("east_m", "f8"),
        ("cells_per_m", "f8"),
        ("rows", "i8"),
        ("columns", "i8"),
        ("sight_m", "f8"),
        ("reach_m", "f8"),
        ("mass_kg", "f8"),
        ("fender_m", "f8"),
        ("hull_radius_m", "f8"),
        ("box_m", "f4", (3,)),  # around the hull: its centre ahead of the centre of gravity, half length, half beam
        ("hull_corners", "i8"),
        ("hull", "f8", (MAX_HULL_CORNERS + 1, 2)),  # clockwise from above, with the first corner repeated
        ("hull_normals", "f8", (MAX_HULL_CORNERS, 2)),
    ],
    align=True,
)


Frame: TypeAlias = tuple[Any, ...]
"""A few numbers of one precision, such as north, east and the cosine and sine of a heading."""


class Scene(NamedTuple):
    layout: NDArray[np.void]  # one LAYOUT
    cells: NDArray[np.uint32]  # where each list begins; after the grid come an empty cell and one with everything
    shapes: NDArray[np.float32]
    owners: NDArray[np.uint32]  # which moored boat a shape belongs to (0: none), and how often that boat is there


@inlined
def cell_at(layout: Record, north: float, east: float) -> int:
    """The cell of a point measured from the grid's corner. Outside the grid it is the empty one."""
    row, column = north * layout.cells_per_m, east * layout.cells_per_m
    if 0.0 <= row < layout.rows and 0.0 <= column < layout.columns:
        return int(row) * layout.columns + int(column)
    return layout.rows * layout.columns


@inlined
def is_present(salt: np.uint32, threshold: np.uint32, key: np.uint32, vacant: np.uint32) -> np.bool_:
    """Whether a shape is there in the episode with this key. A hash, so that no boat stores its neighbours."""
    return (np.uint32(np.uint64(salt) * np.uint64(key) & np.uint64(0xFFFFFFFF)) <= threshold) & (salt != vacant)


@inlined
def seen_from(frame: Frame, north: Any, east: Any) -> tuple[Any, Any]:
    north, east = north - frame[0], east - frame[1]
    return north * frame[2] + east * frame[3], east * frame[2] - north * frame[3]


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


def build_scene(harbor: Harbor | None, outline_m: Points, mass_kg: float) -> Scene:
    """Everything that contact and ranging need to know of a harbour and of the hull that moves in it."""
    layout = _describe_hull(geometry.clockwise(outline_m), mass_kg)
    grid = layout[0]
    kinds = _gather_shapes(harbor, grid["fender_m"]) if harbor else [np.empty((0, 7))] * 3
    _span_grid(grid, np.concatenate(kinds))
    for shapes in kinds:
        shapes[:, :4] -= (grid["north_m"], grid["east_m"]) * 2

    cell_count = grid["rows"] * grid["columns"] + 2
    lists = [_sort_into_cells(grid, shapes, kind) for kind, shapes in enumerate(kinds)]
    counts = np.stack([np.bincount(cells, minlength=cell_count) for cells, _ in lists], axis=1)
    padded = -(-counts // LANES) * LANES
    ends = padded.cumsum().reshape(padded.shape)
    begins = ends - padded

    table = np.zeros((5, ends[-1, -1]), np.float32)
    table[:RADIUS] = _FAR_M
    owners = np.zeros((2, ends[-1, -1]), np.uint32)
    for kind, (cells, members) in enumerate(lists):
        slots = begins[cells, kind] + np.arange(len(cells)) - np.searchsorted(cells, cells)
        table[:, slots] = kinds[kind][members, :5].T
        owners[:, slots] = kinds[kind][members, 5:].T
    return Scene(layout, np.column_stack([begins, ends[:, -1]]).astype(np.uint32), table, owners)


def _describe_hull(outline: Points, mass_kg: float) -> NDArray[np.void]:
    layout = np.zeros(1, LAYOUT)
    hull, length = layout[0], np.ptp(outline[:, 0])
    outline = outline[np.linalg.norm(geometry.following(outline) - outline, axis=1) > 1e-9 * length]
    along = geometry.following(outline) - outline
    hull["hull_corners"] = len(outline)
    hull["hull"][: len(outline) + 1] = [*outline, outline[0]]
    hull["hull_normals"][: len(outline)] = along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True)
    hull["hull_radius_m"] = np.linalg.norm(outline, axis=1).max()
    hull["box_m"] = outline[:, 0].min() + length / 2, length / 2, np.abs(outline[:, 1]).max()
    hull["mass_kg"], hull["fender_m"] = mass_kg, FENDER_LENGTHS * length
    hull["sight_m"], hull["reach_m"] = SIGHT_LENGTHS * length, hull["hull_radius_m"] + _REACH_LENGTHS * length
    return layout


def _gather_shapes(harbor: Harbor, fender_m: float) -> list[Points]:
    """Sides, pilings and outer corners, each as rows of start, end, radius, salt and threshold."""
    fixed = [*harbor.quays, *harbor.piers]
    polygons = [*fixed, *(boat.outline_m for boat in harbor.moored)]
    pilings = np.column_stack([harbor.pilings[:, :2], harbor.pilings, np.zeros((len(harbor.pilings), 2))])
    if not polygons:
        return [np.empty((0, 7)), pilings, np.empty((0, 7))]
    sizes = np.array([len(polygon) for polygon in polygons])
    codes = np.repeat(np.concatenate([np.zeros((len(fixed), 2)), mooring_codes(harbor)]), sizes, axis=0)
    starts = np.concatenate(polygons)
    after = np.arange(1, len(starts) + 1)
    after[sizes.cumsum() - 1] -= sizes
    ends = starts[after]
    along = (ends - starts) / np.linalg.norm(ends - starts, axis=1, keepdims=True)
    turn_at_end = geometry.cross(along, along[after])
    turn_at_start = turn_at_end[np.argsort(after)]
    # At an inner corner both sides run on into the solid, so that both hold a bow that squeezes the fenders there.
    overlap = 2 * fender_m * along
    sides = [starts - overlap * (turn_at_start < 0)[:, None], ends + overlap * (turn_at_end < 0)[:, None]]
    no_radius = np.zeros(len(starts))
    corners = np.column_stack([starts, starts, no_radius, codes])[turn_at_start > 0]
    return [np.column_stack([*sides, no_radius, codes]), pilings, corners]


def _span_grid(grid: Record, shapes: Points) -> None:
    if not len(shapes):
        return
    margin = grid["sight_m"] + shapes[:, 4:5]
    low = (np.minimum(shapes[:, :2], shapes[:, 2:4]) - margin).min(0)
    size = (np.maximum(shapes[:, :2], shapes[:, 2:4]) + margin).max(0) - low
    # Cells grow if need be, so that neither the grid nor the lists of very long or wide shapes outgrow memory.
    covered_m2 = 4 * (shapes[:, 4] ** 2).sum()
    cell_m = max(
        2 * _CELL_LENGTHS * float(grid["box_m"][1]),
        math.sqrt(max(size.prod(), covered_m2) / _MAX_CELLS),
        np.abs(shapes[:, 2:4] - shapes[:, :2]).sum() / (2 * _MAX_CELLS),
    )
    grid["north_m"], grid["east_m"] = low
    grid["rows"], grid["columns"] = np.ceil(size / cell_m)
    grid["cells_per_m"] = 1 / cell_m


def _sort_into_cells(grid: Record, shapes: Points, kind: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pairs of cell and shape, in order of cell."""
    if not len(shapes):
        return np.empty(0, np.intp), np.empty(0, np.intp)
    cell_m = 1 / grid["cells_per_m"]
    within_m = grid["reach_m"] if kind == CORNERS else grid["sight_m"]
    cells, members = _candidate_pairs(grid, shapes, within_m)
    centres = (np.column_stack(np.divmod(cells, grid["columns"])) + 0.5) * cell_m
    starts, ends, radii = shapes[members, :2], shapes[members, 2:4], shapes[members, 4]
    distances = geometry.distance_to_segments(centres, starts, ends) - radii - cell_m * math.sqrt(0.5)
    faces_cell = geometry.cross(centres - starts, ends - starts) >= -cell_m / 2 * np.abs(ends - starts).sum(1)
    kept = (distances <= within_m) & faces_cell
    everything = np.arange(len(shapes))
    return (
        np.concatenate([cells[kept], np.full(len(shapes), grid["rows"] * grid["columns"] + 1)]),
        np.concatenate([members[kept], everything]),
    )


def _candidate_pairs(grid: Record, shapes: Points, within_m: float) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The cells in a box around each shape. Long sides are cut up first, or a slanting one would claim every cell."""
    along = shapes[:, 2:4] - shapes[:, :2]
    cuts = 1 + (np.abs(along).min(1) / max(2 * within_m, 4 / grid["cells_per_m"])).astype(np.intp)
    members, piece = _count_off(cuts)
    step = along[members] / cuts[members, None]
    middles = shapes[members, :2] + step * (piece[:, None] + 0.5)
    half_sizes = np.abs(step) / 2 + within_m + shapes[members, 4:5]
    last = (grid["rows"] - 1, grid["columns"] - 1)
    low, high = (
        np.clip((middles + side * half_sizes) * grid["cells_per_m"], 0, last).astype(np.intp) for side in (-1, 1)
    )
    spans = high - low + 1
    boxes, place = _count_off(spans.prod(1))
    rows, columns = np.divmod(place, spans[boxes, 1])
    cells = (low[boxes, 0] + rows) * grid["columns"] + low[boxes, 1] + columns
    pairs = np.sort(cells * len(shapes) + members[boxes])
    return np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], len(shapes))


def _count_off(counts: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each index i repeated `counts[i]` times, and beside it 0, 1, ... for each."""
    groups = np.repeat(np.arange(len(counts)), counts)
    return groups, np.arange(len(groups)) - (counts.cumsum() - counts)[groups]
