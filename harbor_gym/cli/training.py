"""`harbor-gym train`."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

from harbor_gym.cli.options import JsonOption, SetOption, TaskArgument, command_line, parse_settings
from harbor_gym.cli.reports import print_scores
from harbor_gym.errors import InputError
from harbor_gym.registry import find_task

app = typer.Typer()

INTERRUPTED = 130
AlgoOption = Annotated[str | None, typer.Option(help="ppo or sac.", show_default="ppo")]
StepsOption = Annotated[int | None, typer.Option(help="Environment steps in all.", show_default="the config's")]
ConfigOption = Annotated[
    str | None, typer.Option(metavar="FILE", help="A TOML file to lay over the task's bundled config.")
]


@app.command()
def train(
    task: TaskArgument,
    algo: AlgoOption = None,
    steps: StepsOption = None,
    seed: Annotated[int | None, typer.Option(show_default="0")] = None,
    out: Annotated[Path | None, typer.Option(help="The run folder.", show_default="a new one under runs/")] = None,
    config: ConfigOption = None,
    assignments: SetOption = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in --out, or the latest.")] = False,
    device: Annotated[
        str | None,
        typer.Option(help="cpu, cuda, or cpu-tensors to try cuda's learner without a GPU.", show_default="cpu"),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Train an agent, keep the best policy in a run folder and print its score."""
    from harbor_gym.training import train as training
    from harbor_gym.training.config import resolve_config
    from harbor_gym.training.resuming import config_to_resume
    from harbor_gym.training.runs import RunFolder

    settings = with_flags(parse_settings(assignments), algo=algo, steps=steps, seed=seed, device=device)
    if resume:
        folder = RunFolder(out) if out else RunFolder.latest(task)
        name = find_task(task, folder.read_config().task).name
        if config:
            settings = resolve_config(name, settings, config).as_table()
        resolved = config_to_resume(folder, name, settings)
    else:
        resolved = resolve_config(task, settings, config)
        folder = RunFolder(out) if out else RunFolder.unused(resolved)
    go_on = "To go on:\n  " + command_line("train", resolved.task, "--out", folder.path, "--resume")
    try:
        with redirect_stdout(sys.stderr), _progress_bar(resolved.steps) as report:
            record = training.train(resolved, folder, resume, report)
    except KeyboardInterrupt:
        saved = f" at step {folder.read_record().get('steps', 0):,}. {go_on}" if folder.has_trained else "."
        print(f"Stopped{saved}", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None
    except OSError as error:
        if folder.checkpoint_problem():
            raise
        raise InputError(f"{error}. The last checkpoint is intact. {go_on}") from None
    finally:
        if not out and not resume:
            with suppress(OSError):  # the folder that was claimed goes again, if nothing came of it
                os.removedirs(folder.path)
    if as_json:
        print(json.dumps({"run": str(folder.path), **record}))
        return
    print(f"Trained for {record['steps']:,} steps in {record['cpu_s']:.0f} s of CPU time.\n")
    print_scores(resolved.task, {str(folder.path): record["score"]}, {})


def with_flags(settings: Mapping[str, Any], **flags: Any) -> dict[str, Any]:
    given = {key: value for key, value in flags.items() if value is not None}
    for key in given.keys() & settings.keys():
        if given[key] != settings[key]:
            raise InputError(f"--set {key} would have no effect beside --{key}")
    return {**settings, **given}


@contextmanager
def _progress_bar(steps: int) -> Iterator[Callable[[Mapping[str, Any]], None]]:
    """A bar on a terminal. Elsewhere, such as in a log file, a line at each validation."""
    from harbor_gym.evaluation.scores import describe_rates

    console = Console(stderr=True, highlight=False)
    columns = (BarColumn(), TextColumn("{task.completed:,} steps"), TextColumn("{task.description}"))
    with Progress(*columns, TimeRemainingColumn(), console=console, disable=not console.is_terminal) as progress:
        bar = progress.add_task("", total=steps)

        def report(row: Mapping[str, Any]) -> None:
            progress.update(bar, completed=int(row["steps"]))
            if row["episodes"]:
                progress.update(bar, description=f"success {row['success_rate']:.1%}, crashes {row['crash_rate']:.1%}")
            if score := row["validation"]:
                figures = f"{describe_rates(score)}, return {score['mean_return']:.2f}"
                console.print(f"{row['steps']:>12,} steps {row['cpu_s']:6.0f} CPU s   {figures}", soft_wrap=True)

        yield report
