"""What the commands that write files share."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from harbor_gym.errors import InputError, require
from harbor_gym.policies.sb3_files import locate, names_sb3_model
from harbor_gym.storage import check_writable

OverwriteOption = Annotated[
    bool, typer.Option("--overwrite", help="Replace a file that would otherwise be kept, but never an input.")
]


def run_inputs(policies: Sequence[str], options: Mapping[str, Any]) -> list[object]:
    """What running these policies with these options may read, as the `inputs` of `Outputs`."""
    from harbor_gym.policies.loading import KEYWORDS

    models = [list(locate(policy)) for policy in policies if names_sb3_model(policy)]
    return [*options.values(), *models, *(policy for policy in policies if policy not in KEYWORDS)]


def unused_picture_path(name_or_file: str) -> Path:
    """A picture beside the file, such as the chart that it was traced from, is not ours to overwrite."""
    stem = Path(name_or_file).stem
    path, number = Path(f"{stem}.png"), 1
    while path.exists():
        number += 1
        path = Path(f"{stem}-{number}.png")
    return path


def check_plot(path: Path | None, inputs: Iterable[str | Path] = ()) -> None:
    if path is None:
        return
    kinds = require("matplotlib.backend_bases", "plot").FigureCanvasBase.get_supported_filetypes()
    if path.suffix.lower().removeprefix(".") not in kinds:
        raise InputError(f"cannot plot to {path}: end its name in .png, .svg or .pdf")
    check_writable(path, inputs=inputs)


def check_new_file(path: Path, overwrite: bool, inputs: Iterable[str | Path]) -> None:
    """For a file that the user may go on to edit."""
    check_writable(path, inputs=inputs)
    if path.exists() and not overwrite:
        raise InputError(f"{path} already exists, and was left as it is; choose another name, or add --overwrite")


def check_results(*paths: Path | None, policies: Sequence[str], options: Mapping[str, Any]) -> None:
    from harbor_gym.policies.loading import KEYWORDS

    named = [value for value in options.values() if isinstance(value, str)]
    figures = [locate(policy).figures for policy in policies if names_sb3_model(policy)]
    check_writable(*paths, inputs=[*named, *figures, *(policy for policy in policies if policy not in KEYWORDS)])
    for path in paths:
        # A task's defaults can name a boat or a harbour too, and its code is an input as much as they are.
        if path is not None and path.exists() and path.resolve().suffix.lower() in (".toml", ".py"):
            raise InputError(f"will not write results over {path}, which holds settings or code; choose another name")
