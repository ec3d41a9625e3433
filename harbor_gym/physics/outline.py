"""The hull as contact sees it: a convex outline in the level plane, with a fender all round."""

import numpy as np

from harbor_gym.jit.compiling import Record
from harbor_gym.specs import geometry
from harbor_gym.specs.geometry import Points

MAX_HULL_CORNERS = 12
FENDER_LENGTHS = 0.015  # assumed: 0.11 m of give on a 7 m boat

OUTLINE = np.dtype(
    [
        ("mass_kg", "f8"),  # for which the fenders are sized
        ("fender_m", "f8"),
        ("radius_m", "f8"),
        ("box_m", "f4", (3,)),  # around the hull: its centre ahead of the centre of gravity, half length, half beam
        ("count", "i8"),
        ("corners", "f8", (MAX_HULL_CORNERS + 1, 2)),  # clockwise from above, with the first repeated
        ("normals", "f8", (MAX_HULL_CORNERS, 2)),
    ],
    align=True,
)


def describe_outline(corners_m: Points, mass_kg: float) -> Record:
    outline, corners = np.zeros(1, OUTLINE)[0], geometry.clockwise(corners_m)
    length = np.ptp(corners[:, 0])
    corners = corners[np.linalg.norm(geometry.following(corners) - corners, axis=1) > 1e-9 * length]
    along = geometry.following(corners) - corners
    outline["count"] = len(corners)
    outline["corners"][: len(corners) + 1] = [*corners, corners[0]]
    outline["normals"][: len(corners)] = along[:, ::-1] * (1, -1) / np.linalg.norm(along, axis=1, keepdims=True)
    outline["radius_m"] = np.linalg.norm(corners, axis=1).max()
    outline["box_m"] = corners[:, 0].min() + length / 2, length / 2, np.abs(corners[:, 1]).max()
    outline["mass_kg"], outline["fender_m"] = mass_kg, FENDER_LENGTHS * length
    return outline
