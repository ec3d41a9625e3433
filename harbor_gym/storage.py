"""The files that the program keeps for itself: writing them whole, and telling which format one has."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from harbor_gym.errors import InputError
from harbor_gym.outputs import replacing


def check_format(content: Any, source: object, newest: int) -> dict[str, Any]:
    """The table with its `format`, which is 1 unless stated. Each kind of file has its own `newest`.

    A later release's file is refused before its unknown keys can be mistaken for misspellings.
    """
    if not isinstance(content, Mapping):
        raise InputError(f"{source}: expected a table of keys")
    found = content.get("format", 1)
    if type(found) not in (int, float) or found < 1 or found % 1:
        raise InputError(f"{source}: format must be a whole number from 1, not {found!r}")
    if found > newest:
        raise InputError(f"{source}: has format {found}, but this release reads up to {newest}; upgrade harbor-gym")
    return {**content, "format": int(found)}


def task_of_format_1(name: Any) -> Any:
    """Files of format 1 were written when the names without a version meant -v0."""
    return f"{name}-v0" if name in ("docking", "crosswind", "seakeeping") else name


def write_atomically(path: Path, content: bytes | memoryview | str) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_as_text, columns))
        writer.writerows([_as_text(row.get(column, "")) for column in columns] for row in rows)


def _as_text(cell: Any) -> Any:
    """Spreadsheets run a cell that starts like a formula, unless a quote comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
