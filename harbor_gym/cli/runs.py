"""`harbor-gym plot` and `harbor-gym export`: what to do with a run once it is trained."""

from pathlib import Path
from typing import Annotated

import typer

from harbor_gym.cli.outputs import check_plot
from harbor_gym.errors import InputError
from harbor_gym.paths import expand_patterns
from harbor_gym.storage import check_writable

app = typer.Typer()


@app.command()
def plot(
    runs: Annotated[list[Path], typer.Argument(metavar="RUN_DIR...", help="Run folders, or a sweep's folder.")],
    out: Annotated[Path, typer.Option(help="The picture.")] = Path("learning_curves.png"),
) -> None:
    """Draw learning curves. Runs that differ only in seed share a line and a band."""
    from harbor_gym.evaluation.plots import plot_learning_curves
    from harbor_gym.training.curves import logs_by_setting

    check_plot(out)
    plot_learning_curves(logs_by_setting(expand_patterns(runs)), out)
    print(f"Wrote {out}")


@app.command()
def export(
    policy: Annotated[str, typer.Argument(metavar="RUN_DIR", help="A run folder, a policy file or a shipped agent.")],
    out: Annotated[
        Path | None, typer.Option(help="The .onnx file.", show_default="policy.onnx in the run folder, or NAME.onnx")
    ] = None,
) -> None:
    """Write a policy as ONNX, with the names and units of its inputs and outputs in a JSON file beside it."""
    from harbor_gym.policies.export import export_onnx
    from harbor_gym.policies.loading import load_network, shipped_agent
    from harbor_gym.policies.sb3_files import names_sb3_model

    if names_sb3_model(policy):
        raise InputError("export takes the policies that harbor-gym trains, and no Stable-Baselines3 model")
    network = load_network(policy)
    in_run_folder = not shipped_agent(policy) and Path(policy).is_dir()
    out = out or (Path(policy, "policy.onnx") if in_run_folder else Path(policy).with_suffix(".onnx"))
    if out.suffix != ".onnx":
        raise InputError(f"--out must end in .onnx, unlike {out}")
    description = out.with_name(out.name + ".json")
    check_writable(out, description, inputs=[policy])
    export_onnx(network, out, description)
    print(f"Wrote {out} and {description}")
