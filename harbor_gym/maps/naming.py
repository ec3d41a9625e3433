"""Naming berths by their row, as `B-12`. A pier that the map calls "Dock B" gives its rows that letter."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import count, product
from string import ascii_uppercase

import numpy as np
import shapely
from scipy.sparse.csgraph import connected_components

from harbor_gym.maps.lettings import Place
from harbor_gym.maps.plane import Vectors, united
from harbor_gym.maps.structures import Structure

_LETTER = re.compile(r"(?:\w+ )?([A-Z]{1,2}|[A-Z]?\d{1,2})(?:[ -]\w+)?")
_GAP_M = 12.0  # a berth or two that could not be let do not end a row


def name_places(
    marinas: Sequence[tuple[Vectors, Sequence[Place]]], structures: Sequence[Structure]
) -> list[dict[str, Place]]:
    """For each entrance and its berths, the berths by name. Rows are lettered from the entrance inwards."""
    labels = [(tags.get("ref") or tags.get("name", ""), shape) for _, tags, shape in structures]
    lettered = [(match[1], shape) for label, shape in labels if (match := _LETTER.fullmatch(label))]
    tree = shapely.STRtree([shape for _, shape in lettered])
    alphabet = ("".join(letters) for length in count(1) for letters in product(ascii_uppercase, repeat=length))
    spare = (letters for letters in alphabet if letters not in dict(lettered))
    numbers = Counter[str]()
    named = []
    for entrance, places in marinas:
        found = {}
        for row in _rows(places, entrance):
            piers = tree.query_nearest(united(place.shape() for place in row), max_distance=1.5)
            letter = lettered[piers.min()][0] if len(piers) else next(spare)
            for place in row:
                numbers[letter] += 1
                found[len(letter), letter, numbers[letter]] = place
        named.append({f"{letter}-{number}": found[size, letter, number] for size, letter, number in sorted(found)})
    return named


def _rows(places: Sequence[Place], entrance: Vectors) -> list[list[Place]]:
    """Berths of one sort that lie side by side, each row from its end nearer the entrance."""
    shapes = [place.shape() for place in places]
    linked = np.zeros((len(places),) * 2, bool)
    for first, second in shapely.STRtree(shapes).query(shapes, "dwithin", _GAP_M).T:
        one, other = places[first], places[second]
        in_line = abs((one.centre - other.centre) @ one.way_out) < 0.7 * max(one.depth_m, other.depth_m)
        linked[first, second] = in_line and one.sort == other.sort and one.way_out @ other.way_out > 0.85
    total, labels = connected_components(linked, directed=False)

    def distance_m(place: Place) -> float:
        return float(np.linalg.norm(place.centre - entrance))

    rows = []
    for label in range(total):
        row = [places[index] for index in np.flatnonzero(labels == label).tolist()]
        across = np.mean([place.across for place in row], axis=0)
        row.sort(key=lambda place: place.centre @ across)
        rows.append(row if distance_m(row[0]) <= distance_m(row[-1]) else row[::-1])
    return sorted(rows, key=lambda row: distance_m(row[0]))
