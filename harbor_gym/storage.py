"""Writing files so that a crash loses nothing, and telling which format a stored file has."""

import csv
import errno
import io
import os
import zipfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from harbor_gym.errors import InputError
from harbor_gym.paths import user_path

PARTIAL_SUFFIX = ".partial"
_RUN_FILES = {"config.toml", "run.json", "card.json", "progress.csv", "policy.npz", "checkpoint.pt"}
_MEMBERS_OF_A_POLICY = {"header.npy", "policy.pth", "data.pkl"}  # ours, Stable-Baselines3's and torch's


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
    """Whatever happens, `path` holds either its old content or all of the new."""
    if is_read_only(path):  # renaming over it would succeed
        raise PermissionError(errno.EACCES, "Read-only file", str(path))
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


def is_read_only(path: Path) -> bool:
    """The mark counts even for root, who could write all the same."""
    return path.exists() and not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK))


def check_writable(*paths: Path | None, inputs: Iterable[str | os.PathLike[str] | None] = ()) -> None:
    """Refuse output files now, and not after the work that was to fill them.

    `inputs` is what the command reads; names that are no files are passed over.
    """
    read = [file for name in inputs if name is not None and os.path.isfile(file := user_path(name))]
    given = [path for path in paths if path is not None]
    for path in given:
        if (path.exists() and not path.is_file()) or not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
            raise InputError(f"cannot write {path}: it must be a plain file in a folder that exists and is writable")
        if path.exists() and (reason := _reason_to_keep(path, read)):
            raise InputError(f"will not write over {path}, which {reason}; choose another name")
    if len({path.resolve() for path in given}) < len(given):
        raise InputError("two outputs have the same file name")


def _reason_to_keep(path: Path, inputs: Iterable[Path]) -> str:
    if any(path.samefile(file) for file in inputs):
        return "this command reads"
    if is_read_only(path):
        return "is read-only"
    if {Path(member).name for member in archive_members(path)} & _MEMBERS_OF_A_POLICY:
        return "holds a trained policy"
    file = path.resolve()
    folder = file.parents[1] if file.parent.name == "inputs" else file.parent
    in_a_run = (folder / "config.toml").exists() and any((folder / n).exists() for n in ("run.json", "policy.npz"))
    return "is part of a training run" if in_a_run and (file.name in _RUN_FILES or folder != file.parent) else ""


def archive_members(path: Path) -> list[str]:
    """The names in a zip archive, and none if it is another kind of file."""
    try:
        with zipfile.ZipFile(path) as archive:
            return archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OSError):
        return []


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
