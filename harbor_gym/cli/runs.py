"""`harbor-gym plot` and `harbor-gym export`: what to do with a run once it is trained."""

import json
from pathlib import Path
from typing import Annotated

import typer

from harbor_gym.cli.outputs import OverwriteOption
from harbor_gym.errors import InputError
from harbor_gym.outputs import Kind, Outputs
from harbor_gym.paths import expand_patterns

app = typer.Typer()


@app.command()
def plot(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN_DIR...", help="Run folders, or a sweep's folder.")],
    out: Annotated[Path, typer.Option(help="The picture.")] = Path("learning_curves.png"),
    overwrite: OverwriteOption = False,
) -> None:
    """Draw learning curves. Runs that differ only in seed share a line and a band."""
    from harbor_gym.evaluation.plots import plot_learning_curves
    from harbor_gym.training.curves import logs_by_setting

    runs = expand_patterns(runs)
    with Outputs({Kind.LEARNING_CHART: out}, runs, overwrite).writing(Kind.LEARNING_CHART) as path:
        plot_learning_curves(logs_by_setting(runs), path)
    print(f"Wrote {out}")


@app.command()
def export(
    policy: Annotated[str, typer.Argument(metavar="RUN_DIR", help="A run folder, a policy file or a shipped agent.")],
    out: Annotated[
        Path | None, typer.Option(help="The .onnx file.", show_default="policy.onnx in the run folder, or NAME.onnx")
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Write a policy as ONNX, with the names and units of its inputs and outputs in a JSON file beside it."""
    from harbor_gym.policies.export import describe, to_onnx
    from harbor_gym.policies.loading import load_network, policy_file
    from harbor_gym.policies.sb3_files import names_sb3_model

    if names_sb3_model(policy):
        raise InputError("export takes the policies that harbor-gym trains, and no Stable-Baselines3 model")
    network = load_network(policy)
    file = policy_file(policy)
    out = out or (file if file.parent == Path(policy) else Path(policy)).with_suffix(".onnx")
    if out.suffix != ".onnx":
        raise InputError(f"--out must end in .onnx, unlike {out}")
    description = out.with_name(out.name + ".json")
    outputs = Outputs({Kind.ONNX: out, Kind.ONNX_DESCRIPTION: description}, [file, policy], overwrite)
    with outputs.writing(Kind.ONNX_DESCRIPTION) as text, outputs.writing(Kind.ONNX) as model:
        text.write_bytes(json.dumps(describe(network), indent=2).encode() + b"\n")
        model.write_bytes(to_onnx(network).SerializeToString())
    print(f"Wrote {out} and {description}")
