"""`harbor-gym trial`: sea trials for any boat."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from harbor_gym.cli.options import JsonOption, print_table
from harbor_gym.cli.outputs import OverwriteOption
from harbor_gym.outputs import Kind, Outputs

if TYPE_CHECKING:
    from collections.abc import Callable

app = typer.Typer(help="Run a sea trial on any boat.", no_args_is_help=True)

BoatOption = Annotated[str, typer.Option("--boat", metavar="NAME_OR_FILE", help="A bundled boat or a boat file.")]
PlotOption = Annotated[Path | None, typer.Option("--plot", metavar="FILE", help="Save a chart as PNG, SVG or PDF.")]
DofOption = Annotated[int | None, typer.Option(help="3 or 6. Left out: 6 for a planing hull, otherwise 3.")]
SpeedOption = Annotated[
    float | None, typer.Option("--speed", metavar="M_S", help="Left out: 0.6 of the boat's design speed.")
]
RudderOption = Annotated[float | None, typer.Option("--rudder", metavar="DEG", help="Positive is to starboard first.")]


def _run(
    trial: "Callable[..., Any]", boat: str, as_json: bool, plot: Path | None, overwrite: bool, **arguments: Any
) -> None:
    import numpy as np

    from harbor_gym.naval.loading import load_boat
    from harbor_gym.trials.report import save_charts

    loaded = load_boat(boat)
    outputs = Outputs({Kind.TRIAL_CHART: plot}, [boat], overwrite)
    hard_over_deg = loaded.hard_over * loaded.spec.steering.max_angle_deg
    usual = {"speed_m_s": 0.6 * loaded.design_speed_m_s, "rudder_deg": hard_over_deg}
    report = trial(loaded, **{key: usual.get(key) if value is None else value for key, value in arguments.items()})
    if plot:
        with outputs.writing(Kind.TRIAL_CHART) as path:
            save_charts(path, {report.title: report.chart})
    if as_json:
        figures = {key: np.asarray(value).tolist() for key, value in report.figures.items()}
        table = {key: np.asarray(column).tolist() for key, column in report.table.items()}
        print(json.dumps({"boat": loaded.name, **figures, **({"table": table} if table else {})}))
        return
    print(report.title)
    print_table(["figure", "value"], [(key, _short(value)) for key, value in report.figures.items()])
    if report.table:
        print()
        print_table(list(report.table), [list(map(_short, row)) for row in zip(*report.table.values(), strict=True)])


def _short(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_short, value))
    return "never" if value is None else f"{value:,.0f}" if abs(value) >= 1000 else f"{round(value, 4) + 0.0:.4g}"


@app.command()
def turning(
    boat: BoatOption = "runabout",
    speed: SpeedOption = None,
    rudder: RudderOption = None,
    dof: DofOption = None,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """A turning circle: advance, transfer and tactical diameter. Full helm unless --rudder is given."""
    from harbor_gym.trials import manoeuvres

    _run(manoeuvres.turning, boat, as_json, plot, overwrite, speed_m_s=speed, rudder_deg=rudder, dof=dof)


@app.command()
def zigzag(
    boat: BoatOption = "runabout",
    speed: SpeedOption = None,
    rudder: RudderOption = 10.0,
    dof: DofOption = None,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """A zigzag: how far the heading overshoots each time the helm is reversed."""
    from harbor_gym.trials import manoeuvres

    _run(manoeuvres.zigzag, boat, as_json, plot, overwrite, speed_m_s=speed, rudder_deg=rudder, dof=dof)


@app.command()
def stop(
    boat: BoatOption = "runabout",
    speed: SpeedOption = None,
    dof: DofOption = None,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """A crash stop at full astern, beside coasting in neutral."""
    from harbor_gym.trials import manoeuvres

    _run(manoeuvres.stop, boat, as_json, plot, overwrite, speed_m_s=speed, dof=dof)


@app.command()
def speed(
    boat: BoatOption = "runabout",
    dof: DofOption = None,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Steady speed against throttle, and the time to gather way."""
    from harbor_gym.trials import straight

    _run(straight.speed, boat, as_json, plot, overwrite, dof=dof)


@app.command()
def resistance(
    boat: BoatOption = "runabout",
    speed: SpeedOption = None,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """The bare hull without air, towed through its centre of gravity and free to rise and trim."""
    from harbor_gym.trials import straight

    _run(straight.resistance, boat, as_json, plot, overwrite, speed_m_s=speed)


@app.command()
def drift(
    boat: BoatOption = "runabout",
    wind: Annotated[float, typer.Option(metavar="M_S", help="The wind speed.")] = 8.0,
    dof: Annotated[int, typer.Option(help="3 or 6.")] = 3,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Adrift in a steady wind: how fast, how the boat lies, and how soon the bow blows off."""
    from harbor_gym.trials import straight

    _run(straight.drift, boat, as_json, plot, overwrite, wind_speed_m_s=wind, dof=dof)


@app.command()
def capability(
    boat: BoatOption = "pod_cruiser",
    as_json: JsonOption = False,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """The strongest wind from each direction in which the boat can hold its place and heading."""
    from harbor_gym.trials import capability

    _run(capability.capability, boat, as_json, plot, overwrite)


@app.command()
def waves(
    boat: BoatOption = "runabout",
    from_deg: Annotated[float, typer.Option("--from", metavar="DEG", help="0 is a head sea, 90 from starboard.")] = 0.0,
    speed: Annotated[float, typer.Option(metavar="M_S", help="The towing speed.")] = 0.0,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Heave, roll and pitch in small regular waves, against wavelength."""
    from harbor_gym.trials import waves

    _run(waves.waves, boat, as_json, plot, overwrite, from_deg=from_deg, speed_m_s=speed)


@app.command()
def polar(
    boat: BoatOption = "longship",
    wind: Annotated[float, typer.Option(metavar="M_S", help="The true wind speed.")] = 8.0,
    as_json: JsonOption = False,
    plot: PlotOption = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Steady speed under sail alone against the true wind's angle, in flat water."""
    from harbor_gym.trials import polar

    _run(polar.polar, boat, as_json, plot, overwrite, wind_speed_m_s=wind)
