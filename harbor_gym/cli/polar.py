"""`harbor-gym trial polar`."""

from typing import Annotated

import typer

from harbor_gym.cli.options import JsonOption
from harbor_gym.cli.trials import BoatOption, PlotOption, _run


def polar(
    boat: BoatOption = "longship",
    wind: Annotated[float, typer.Option(metavar="M_S", help="The true wind speed.")] = 8.0,
    as_json: JsonOption = False,
    plot: PlotOption = None,
) -> None:
    """Steady speed under sail alone against the true wind's angle, in flat water."""
    from harbor_gym.trials import polar

    _run(polar.polar, boat, as_json, plot, wind_speed_m_s=wind)
