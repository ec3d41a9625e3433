"""One row of berths of one kind, along a straight wall.

A row has its own axes: out from the wall, and along it. Every proportion here is assumed.
"""

from dataclasses import dataclass, field
from random import Random
from typing import Any

SPARE_WIDTH_M = (0.5, 1.8)  # of a berth, over the boat's beam
_SMALLEST_FULL_SIZE_M = 2.0  # a model shorter than this gets less to spare

# A berth alongside takes three slips' room, so its rows are drawn more often.
_ROW_WEIGHTS = {"finger": 1.0, "double": 1.0, "box": 1.0, "mediterranean": 1.1, "alongside": 2.0}
_LENGTHS = {
    "finger": (1.1, 1.9),
    "double": (1.1, 2.1),
    "box": (1.15, 1.6),
    "mediterranean": (1.1, 1.6),
    "alongside": (1.3, 1.8),
}
_FINGER_SHARES = (0.55, 1.0, 1.0, 1.25)  # of the slip's length; drawn between two neighbouring values
_RESIDENT_SHARES = (0.0, 0.15, 0.4)  # of a row's places, held by boats that fill them more closely than visitors do


@dataclass
class Row:
    """Tables of a harbour file. Fingers are rectangles: how far out they reach, and from where to where along."""

    kind: str
    length_m: float = 0.0
    depth_m: float = 0.0
    berths: list[dict[str, Any]] = field(default_factory=list)
    residents: list[dict[str, Any]] = field(default_factory=list)
    pilings: list[dict[str, Any]] = field(default_factory=list)
    fingers: list[tuple[float, float, float]] = field(default_factory=list)


class RowMaker:
    def __init__(self, random: Random, length_m: float, beam_m: float) -> None:
        self._random, self._length_m, self._beam_m = random, length_m, beam_m

    def between(self, low: float, high: float) -> float:
        """Only `random()` is promised to give the same numbers in every version of Python."""
        return low + (high - low) * self._random.random()

    def chance(self, share: float) -> bool:
        return self._random.random() < share

    def whole(self, count: int) -> int:
        return int(self.between(0, count))

    def row(self, most_m: float, kind: str | None = None) -> Row:
        """As many berths as fit into `most_m` of wall."""
        row = Row(kind or self._kind())
        occupancy = min(self.between(0.4, 1.15), 1.0)
        residents = _RESIDENT_SHARES[self.whole(len(_RESIDENT_SHARES))]
        (self._alongside if row.kind == "alongside" else self._slips)(row, most_m, occupancy, residents)
        return row

    def _kind(self) -> str:
        left = self.between(0, sum(_ROW_WEIGHTS.values()))
        for kind, weight in _ROW_WEIGHTS.items():
            if (left := left - weight) < 0:
                return kind
        return "alongside"

    def _width_m(self) -> float:
        return self._beam_m + self.between(*SPARE_WIDTH_M) * min(self._length_m / _SMALLEST_FULL_SIZE_M, 1.0)

    def _alongside(self, row: Row, most_m: float, occupancy: float, residents: float) -> None:
        while row.length_m + (length_m := self._length_m * self.between(*_LENGTHS[row.kind])) <= most_m:
            width_m, to_port = self._width_m(), self.chance(0.5)
            place = {"centre_m": (width_m / 2, row.length_m + length_m / 2), "heading_deg": 270.0 if to_port else 90.0}
            if row.berths and self.chance(residents):
                row.residents.append(place | {"length_m": 0.88 * length_m, "beam_m": 0.88 * width_m})
            else:
                size = {"length_m": length_m, "width_m": width_m, "occupancy": occupancy}
                row.berths.append(place | size | {"quay_side": "port" if to_port else "starboard"})
            row.length_m, row.depth_m = row.length_m + length_m, max(row.depth_m, width_m)

    def _slips(self, row: Row, most_m: float, occupancy: float, residents: float) -> None:
        shortest, longest = _LENGTHS[row.kind]
        length_m = self._length_m * (shortest + (longest - shortest) * self.between(0, 1) ** 2)
        band = self.whole(len(_FINGER_SHARES) - 1)
        finger_m = length_m * self.between(*_FINGER_SHARES[band : band + 2])
        thickness_m = self._length_m * (self.between(0.03, 0.055) if row.kind == "box" else self.between(0.06, 0.17))
        has_fingers, has_more_piles = row.kind in ("finger", "double"), self.chance(0.4)
        row.depth_m = max(length_m, finger_m) if has_fingers else length_m

        def divide() -> None:
            middle, radius_m = row.length_m + thickness_m / 2, min(thickness_m / 2, 0.0275 * self._length_m)
            if has_fingers:
                row.fingers.append((finger_m - has_more_piles * 2 * radius_m, row.length_m, row.length_m + thickness_m))
            reaches = [finger_m] * has_more_piles if has_fingers else [length_m, *[length_m / 2] * has_more_piles]
            row.pilings += [{"centre_m": (reach - radius_m, middle), "radius_m": radius_m} for reach in reaches]
            row.length_m += thickness_m

        group = 2 if row.kind == "double" else 1
        if row.kind != "mediterranean":
            divide()
        while row.length_m + sum(widths := [self._width_m() for _ in range(group)]) + thickness_m <= most_m:
            for width_m in widths:
                along_m = row.length_m + width_m / 2
                if row.berths and self.chance(residents):
                    size_m = min(length_m * self.between(0.75, 1.2), 0.96 * row.depth_m)
                    place = {
                        "centre_m": (0.04 * row.depth_m + size_m / 2, along_m),
                        "heading_deg": 180.0 * self.whole(2),
                    }
                    row.residents.append(place | {"length_m": size_m, "beam_m": width_m * self.between(0.75, 0.95)})
                else:
                    size = {"length_m": length_m, "width_m": width_m, "occupancy": occupancy}
                    row.berths.append({"centre_m": (length_m / 2, along_m), "heading_deg": 180.0} | size)
                row.length_m += width_m
            if row.kind != "mediterranean":
                divide()
