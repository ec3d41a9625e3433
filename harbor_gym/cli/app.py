"""Gathers the commands and turns a user's mistake into one line and exit status 2."""

import sys

import typer

from harbor_gym.cli import boats, catalogue, evaluation, harbors, training, trials, viewing
from harbor_gym.errors import InputError, MissingExtraError

app = typer.Typer(
    help="Train, evaluate and drive boats.", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False
)
for commands in (catalogue, training, evaluation, viewing):
    app.add_typer(commands.app)
app.add_typer(trials.app, name="trial")
app.add_typer(boats.app, name="boat")
app.add_typer(harbors.app, name="harbor")


def main() -> None:
    try:
        app()
    except (InputError, MissingExtraError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
