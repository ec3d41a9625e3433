"""`harbor-gym sweep`."""

import hashlib
import json
import math
import re
import sys
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import Annotated, Any

import typer

from harbor_gym.cli import options
from harbor_gym.cli.options import JsonOption, SetOption, TaskArgument
from harbor_gym.cli.training import INTERRUPTED, AlgoOption, ConfigOption, StepsOption, with_flags
from harbor_gym.errors import InputError
from harbor_gym.registry import NEWEST, find_task

app = typer.Typer()


@app.command()
def sweep(
    task: TaskArgument,
    seeds: Annotated[str, typer.Option(metavar="S,S,...", help="The training seeds.")] = "0,1,2",
    vary: Annotated[
        list[str] | None, typer.Option(metavar="KEY=V,V,...", help="Values to try, of any --set key. Repeatable.")
    ] = None,
    algo: AlgoOption = None,
    steps: StepsOption = None,
    config: ConfigOption = None,
    assignments: SetOption = None,
    out: Annotated[Path | None, typer.Option(help="The folder of runs.", show_default="runs/TASK-sweep")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Local runs at once.", show_default="one a core")] = None,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Train on this Ray cluster.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Train every seed with every combination of settings. Run it again to finish what is left."""
    from harbor_gym.training.cluster import run_on_ray
    from harbor_gym.training.config import resolve_config
    from harbor_gym.training.runs import RUNS, RunFolder
    from harbor_gym.training.sweep import MAX_RUNS, Job, run_locally, usable_cores

    name = task if task in NEWEST else find_task(task).name
    out = out or RUNS / f"{name}-sweep"
    if begun := next(out.glob("*/config.toml"), None):
        name = find_task(name, RunFolder(begun.parent).read_config().task).name
    axes = _axes([*(vary or ()), f"seed={seeds}"])
    if math.prod(map(len, axes.values())) > MAX_RUNS:
        raise InputError(f"that makes more than the limit of {MAX_RUNS:,} runs")
    if ray and jobs:
        raise InputError("--jobs would have no effect with --ray, which starts a run for each of the cluster's cores")
    flags, fixed = with_flags({}, algo=algo, steps=steps), assignments or []
    for key in {*flags, *(options.split_assignment(each)[0] for each in fixed)} & axes.keys():
        raise InputError(
            f"a fixed {key} would have no effect, as it is varied by --{'seeds' if key == 'seed' else 'vary'}"
        )
    # A mistake that every run shares stops them all.
    resolve_config(name, with_flags(options.parse_settings(fixed), **flags), config)
    runs = {out / _folder_name(choice): choice for choice in product(*axes.values())}
    pending, errors = [], {}
    for path, choice in runs.items():
        try:
            resolved = resolve_config(name, options.parse_settings([*fixed, *choice]) | flags, config)
            job = Job(resolved, RunFolder(path), options.imported_modules)
            pending += [job] if job.needs_training() else []
        except InputError as error:
            errors[path] = str(error)
    print(f"{len(pending)} to train, {len(runs) - len(pending) - len(errors)} finished before.", file=sys.stderr)
    try:
        ended = run_on_ray(pending, ray) if ray and pending else run_locally(pending, jobs or usable_cores())
        for job, problem in ended:
            errors[job.folder.path] = problem
            print(f"{job.folder.path}: {'failed' if problem else 'finished'}", file=sys.stderr)
    except KeyboardInterrupt:
        print("Stopped. The same command goes on from here.", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None
    results = [
        {"run": str(path), "settings": list(choice)}
        | ({"status": "failed", "error": errors[path]} if errors.get(path) else dict(RunFolder(path).read_record()))
        for path, choice in runs.items()
    ]
    if as_json:
        print(json.dumps({"runs": results}))
    else:
        _print_results(results)
    if failures := sum(map(bool, errors.values())):
        raise typer.Exit(2 if failures == len(runs) else 1)


def _axes(variations: Iterable[str]) -> dict[str, list[str]]:
    """For each varied key, its KEY=VALUE assignments."""
    axes: dict[str, list[str]] = {}
    for variation in variations:
        key, text = options.split_assignment(variation)
        if key in axes:
            raise InputError(f"{key} is varied twice" + ("; give seeds with --seeds" if key == "seed" else ""))
        if text.strip(", ") and options.is_bare_name(key, text):
            values = [word.strip() for word in text.split(",") if word.strip()]
        else:
            values = [options.as_setting(value) for value in options.parse_values(text)]
        axes[key] = list(dict.fromkeys(f"{key}={value}" for value in values))
    return axes


def _folder_name(choice: Iterable[str]) -> str:
    """The settings themselves if they make a plain name; if not, what is left of them and a digest."""
    name = ",".join(choice)
    plain = re.sub(r"[^\w=,.-]+", "_", name)[-100:]
    return name if plain == name else f"{plain}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def _print_results(results: list[dict[str, Any]]) -> None:
    from harbor_gym.evaluation.scores import describe_rate

    rows = [
        [" ".join(result["settings"]), "failed"]
        if "error" in result
        else [
            " ".join(result["settings"]),
            *(describe_rate(result["score"], name) for name in ("success", "crash")),
            f"{result['score']['mean_return']:.2f}",
            f"{result['steps']:,}",
            f"{result['cpu_s'] / 60:.1f}",
        ]
        for result in results
    ]
    options.print_table(("run", "success (95 % interval)", "crashes", "mean return", "steps", "CPU minutes"), rows)
    for result in results:
        if "error" in result:
            print(f"{result['run']} failed: {result['error']}", file=sys.stderr)
