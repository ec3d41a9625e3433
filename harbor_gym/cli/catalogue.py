"""`harbor-gym list`."""

import inspect
import json
from typing import Any

import typer

from harbor_gym.cli.options import JsonOption, print_table
from harbor_gym.registry import NEWEST, TASKS, Registration

app = typer.Typer()


@app.command("list")
def list_everything(as_json: JsonOption = False) -> None:
    """List the tasks, and the bundled boats, harbours, training configs and agents."""
    from harbor_gym.policies.loading import shipped_agents
    from harbor_gym.specs.files import bundled_names

    tasks = [_describe(registration) for registration in TASKS.values()]
    names = {
        "boats": bundled_names("boats"),
        "harbors": bundled_names("harbors"),
        "configs": bundled_names("train"),
        "agents": list(shipped_agents()),
    }
    if as_json:
        print(json.dumps({"tasks": tasks, "newest": NEWEST, **names}))
        return
    print_table(("task", "id", "boat", "summary"), [list(task.values()) for task in tasks])
    print(f"\nWithout a version, {', '.join(f'{short} is {name}' for short, name in NEWEST.items())}.\n")
    for kind, members in names.items():
        print(f"{kind + ':':9}{', '.join(members)}")


def _describe(registration: Registration) -> dict[str, Any]:
    from harbor_gym.envs.batch import task_class

    task = task_class(registration.task)
    summary = inspect.cleandoc(task.__doc__ or "").partition("\n")[0]
    return {
        "name": registration.name,
        "id": registration.id,
        "boat": str(task.defaults.get("boat")),
        "summary": summary,
    }
