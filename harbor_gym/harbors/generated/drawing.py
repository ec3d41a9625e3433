"""Collecting a generated harbour's shapes as the tables of a harbour file. Points are north + 1j * east."""

import cmath
import math
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from harbor_gym.harbors.generated.rows import Row
from harbor_gym.specs.harbor_file import (
    FORMAT,
    RUN_UP_LENGTHS,
    Berth,
    Bounds,
    HarborFile,
    MooredBoat,
    Pier,
    Piling,
    StartArea,
)

LANE_LENGTHS = 2.4  # of the water before a row, in whose middle third its boats start
_OTHER_SIDE = {"port": "starboard", "starboard": "port"}


class Drawing:
    """All that is drawn is mirrored if asked, and then turned by some quarter turns."""

    def __init__(self, length_m: float, quarter_turns: int, mirrored: bool) -> None:
        self._length_m, self._turn, self._mirrored = length_m, 1j**quarter_turns, mirrored
        self._tables: dict[str, list[Any]] = defaultdict(list)
        self._rows = 0

    def _point(self, point: complex) -> tuple[float, float]:
        point = self._turn * (point.conjugate() if self._mirrored else point)
        return point.real, point.imag

    def _place(self, centre: complex, facing: complex) -> dict[str, Any]:
        north, east = self._point(facing)
        return {"centre_m": self._point(centre), "heading_deg": math.degrees(math.atan2(east, north)) % 360}

    def shape(self, table: str, corners: Iterable[complex]) -> None:
        self._tables[table].append(Pier.model_construct(corners_m=tuple(map(self._point, corners))))

    def wall(self, table: str, start: complex, end: complex, thickness: complex) -> None:
        self.shape(table, (start, end, end + thickness, start + thickness))

    def piling(self, centre: complex, radius_m: float) -> None:
        self._tables["piling"].append(Piling.model_construct(centre_m=self._point(centre), radius_m=radius_m))

    def entrance(self, centre: complex, facing: complex, size_m: float) -> None:
        self._tables["start"].insert(0, StartArea(**self._place(centre, facing), length_m=size_m, width_m=size_m))

    def row(self, row: Row, origin: complex, out: complex, along: complex, fairway_m: float) -> None:
        """A row, and the start area in the `fairway_m` of clear water before it."""

        def placed(table: dict[str, Any]) -> dict[str, Any]:
            facing = cmath.rect(1, math.radians(table["heading_deg"]))
            return table | self._place(at(*table["centre_m"]), facing.real * out + facing.imag * along)

        def at(out_m: float, along_m: float) -> complex:
            return origin + out_m * out + along_m * along

        if not row.berths:
            return
        letter, self._rows = chr(ord("A") + self._rows), self._rows + 1
        names = tuple(f"{letter}-{number + 1}" for number in range(len(row.berths)))
        for name, berth in zip(names, row.berths, strict=True):
            if "quay_side" in berth and ((along / out).imag < 0) != self._mirrored:
                berth = berth | {"quay_side": _OTHER_SIDE[berth["quay_side"]]}
            self._tables["berth"].append(Berth(name=name, kind=row.kind, **placed(berth)))
        self._tables["moored_boat"] += [MooredBoat(**placed(boat)) for boat in row.residents]
        for piling in row.pilings:
            self.piling(at(*piling["centre_m"]), piling["radius_m"])
        for reach_m, first_m, last_m in row.fingers:
            self.wall("pier", at(0, first_m), at(0, last_m), reach_m * out)

        lane_m = min(fairway_m, LANE_LENGTHS * self._length_m)
        place = self._place(at(row.depth_m + lane_m / 2, row.length_m / 2), along)
        size = {"length_m": row.length_m, "width_m": lane_m / 3}
        self._tables["start"].append(StartArea(**place, **size, berths=names, distance_lengths=RUN_UP_LENGTHS))

    def file(self, name: str, corner: complex, opposite: complex) -> HarborFile:
        north_m, east_m = (tuple(sorted(axis)) for axis in zip(self._point(corner), self._point(opposite), strict=True))
        keys: dict[str, Any] = {"format": FORMAT, "name": name, "bounds": Bounds(north_m=north_m, east_m=east_m)}
        keys |= {key: tuple(table) for key, table in self._tables.items()}
        return HarborFile.model_construct(**keys)
