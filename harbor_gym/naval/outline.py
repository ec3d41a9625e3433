"""The few straight edges by which a deck touches things."""

import numpy as np

from harbor_gym.jit.compiling import Record
from harbor_gym.specs import geometry

FENDER_LENGTHS = 0.015  # assumed: 0.11 m of give on a 7 m boat
_EDGES_A_SIDE = 5  # between the two ends, which makes 12 corners at most
_FAN_RAD = np.radians(np.arange(0, 181, 3))
_MOST_OWN_EDGES = 64
# The sides slide past piers with way on, where a kink makes a blow of a graze. So a gap counts for more, the nearer its
# edges lie to the boat's heading, down to this angle.
_GLANCING_RAD = 0.05
_WIDE_GAP_OVER_LENGTH = 0.014  # wherever it is, a gap beyond this soon outweighs the rest


def enclosing_outline(deck_edge_m: np.ndarray) -> np.ndarray:
    """A convex outline round a symmetric deck, as long and as wide as it is and otherwise as close as can be.

    `deck_edge_m` is (distance from the stern, half-breadth), from aft. The corners run forward along the port side.
    """
    length_m = np.ptp(deck_edge_m[:, 0])
    # Each line that may be an edge touches the deck, and is known by its normal's angle from astern.
    steps = np.diff(deck_edge_m, axis=0)
    own = np.arctan2(steps[:, 0], steps[:, 1])[:: -(-len(steps) // _MOST_OWN_EDGES)]
    angles = np.array(sorted({round(angle, 7): angle for angle in (*own, *_FAN_RAD)}.values()))
    normals = np.column_stack([-np.cos(angles), np.sin(angles)])
    reach = (normals @ deck_edge_m.T).max(axis=1)

    # Where each pair of lines would meet, and how far that is outside the deck. No pair may skip the widest line.
    widest = int(np.argmax(normals[:, 1]))
    first, second = np.triu_indices(len(angles), 1)
    allowed = (first >= widest) | (second <= widest)
    pairs = np.column_stack([first[allowed], second[allowed]])
    corners = np.zeros((len(angles), len(angles), 2))
    corners[*pairs.T] = np.linalg.solve(normals[pairs], reach[pairs, None])[..., 0]
    cost = np.where(np.eye(len(angles)), 0.0, np.inf)
    gaps = (corners[*pairs.T] @ normals.T - reach).max(axis=1)
    glancing = _GLANCING_RAD + abs(angles[pairs] - np.pi / 2).min(axis=1)
    cost[*pairs.T] = (gaps / glancing) ** 2 * (1 + (gaps / (_WIDE_GAP_OVER_LENGTH * length_m)) ** 8)

    # The cheapest chain of lines from the stern's to the bow's.
    total, came_from = cost[0], []
    for _ in range(_EDGES_A_SIDE):
        chains = total[:, None] + cost
        total = chains.min(axis=0)
        came_from.append(chains.argmin(axis=0))
    chain = [len(angles) - 1]
    for before in reversed(came_from):
        chain.append(int(before[chain[-1]]))
    lines = sorted({0, *chain})
    starboard = corners[lines[:-1], lines[1:]]

    outline = np.concatenate([starboard * (1, -1), starboard[::-1]])
    distinct = np.hypot(*(outline - np.roll(outline, 1, axis=0)).T) > 1e-6 * length_m
    return outline[distinct]


def fit_outline(outline: Record, corners_m: np.ndarray, mass_kg: float) -> None:
    corners, length_m = geometry.clockwise(corners_m), np.ptp(corners_m[:, 0])
    along = geometry.following(corners) - corners
    outline["count"] = len(corners)
    outline.corners[: len(corners) + 1] = [*corners, corners[0]]
    outline.normals[: len(corners)] = along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True)
    outline.radius_m = np.linalg.norm(corners, axis=1).max()
    outline.box_m = corners[:, 0].min() + length_m / 2, length_m / 2, np.abs(corners[:, 1]).max()
    outline.mass_kg, outline.fender_m = mass_kg, FENDER_LENGTHS * length_m
