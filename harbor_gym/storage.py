"""Writing files so that a crash loses nothing, and telling which format a stored file has."""

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from harbor_gym.errors import InputError

FORMAT = 1
PARTIAL_SUFFIX = ".partial"


def check_format(content: Any, source: object) -> Mapping[str, Any]:
    """Refuse a later release's file before its unknown keys can be mistaken for misspellings."""
    if not isinstance(content, Mapping):
        raise InputError(f"{source}: expected a table of keys")
    found = content.get("format", FORMAT)
    if not isinstance(found, int | float):
        raise InputError(f"{source}: format must be a number, not {found!r}")
    if found != FORMAT:
        raise InputError(f"{source}: has format {found}, but this release reads format {FORMAT}; upgrade harbor-gym")
    return content


def write_atomically(path: Path, content: bytes | memoryview | str) -> None:
    """Whatever happens, `path` holds either its old content or all of the new."""
    partial = path.with_name(path.name + PARTIAL_SUFFIX)
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def check_writable(*paths: Path | None) -> None:
    """Refuse output files now, and not after the work that was to fill them."""
    given = [path for path in paths if path is not None]
    for path in given:
        if (path.exists() and not path.is_file()) or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            raise InputError(f"cannot write {path}: it must be a plain file in a folder that exists and is writable")
    if len({path.resolve() for path in given}) < len(given):
        raise InputError("two outputs have the same file name")


def unused_picture_path(stem: str) -> Path:
    """A picture beside the file, such as the chart that it was traced from, is not ours to overwrite."""
    path, number = Path(f"{stem}.png"), 1
    while path.exists():
        number += 1
        path = Path(f"{stem}-{number}.png")
    return path


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_as_text, columns))
    writer.writerows([_as_text(row.get(column, "")) for column in columns] for row in rows)
    write_atomically(path, text.getvalue())


def _as_text(cell: Any) -> Any:
    """Spreadsheets run a cell that starts like a formula, unless a quote comes first."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell
