"""Which model and which `VecNormalize` figures `sb3:MODEL[,FIGURES]` stands for. Nothing here is unpickled."""

import json
import re
import zipfile
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from harbor_gym.errors import InputError
from harbor_gym.paths import user_path

PREFIX = "sb3:"
_MARK = re.compile(r"vec[-_]?normali[sz]e", re.IGNORECASE)


class Sb3Files(NamedTuple):
    model: Path
    figures: Path | None


def names_sb3_model(choice: object) -> bool:
    return isinstance(choice, str) and choice.startswith(PREFIX)


def locate(choice: str) -> Sb3Files:
    """Either path may have commas of its own. `model.save` adds .zip to a name that has no suffix."""
    text = choice.removeprefix(PREFIX)
    ends = [len(text), *(comma.start() for comma in re.finditer(",", text))]
    readings = [(user_path(text[:end] + suffix), text[end + 1 :]) for end in ends for suffix in ("", ".zip")]
    model, named = next((reading for reading in readings if reading[0].is_file()), (None, ""))
    if model is None:
        raise InputError(f"{choice}: there is no such model; write {PREFIX}MODEL.zip or {PREFIX}MODEL.zip,FIGURES.pkl")
    if named.lower() not in ("", "none") and not user_path(named).is_file():
        raise InputError(f"{choice}: there is no file {named!r} of VecNormalize figures")
    return Sb3Files(model, None if named.lower() == "none" else user_path(named) if named else _figures_of(model))


def read_settings(model: Path) -> dict[str, Any]:
    """The model's attributes, of which those that are not JSON are still pickled."""
    try:
        with zipfile.ZipFile(model) as archive:
            return dict(json.loads(archive.read("data")))
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, TypeError) as error:
        raise InputError(f"{model} is not a Stable-Baselines3 model as model.save() writes it ({error})") from None


def _figures_of(model: Path) -> Path | None:
    """The file whose path, less the word vecnormalize, is the model's name, or else nothing, or else the Zoo's ENV."""
    settings, folder = read_settings(model), model.parent
    # An on-policy learner keeps its last raw observations only under `VecNormalize`. An off-policy one does not tell.
    tells = "buffer_size" not in settings and settings.get("_last_obs")
    if tells and not settings.get("_last_original_obs"):
        return None
    files = [path for path in sorted([*folder.glob("*.pkl"), *folder.glob("*/*.pkl")]) if _MARK.search(path.name)]
    rests = {path: _words(_MARK.sub("", str(path.relative_to(folder).with_suffix("")))) for path in files}
    for name in (model.name.removesuffix(".zip"), "", folder.resolve().name.rpartition("_")[0]):
        if fitting := [path for path in files if rests[path] == _words(name)]:
            break
    if len(fitting) > 1 or (tells and not fitting):
        raise InputError(
            f"cannot tell which VecNormalize figures belong to {model}: found {', '.join(map(str, files)) or 'none'}. "
            f"Write {PREFIX}{model},FIGURES.pkl, or {PREFIX}{model},none to do without"
        )
    return fitting[0] if fitting else None


def _words(name: str) -> list[str]:
    return re.findall(r"[^-_. /\\]+", name)
