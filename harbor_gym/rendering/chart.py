"""A harbour drawn as a chart, north up."""

import math
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from harbor_gym.errors import InputError, require
from harbor_gym.specs.harbor import Harbor, outline

_WATER, _OUTSIDE, _INK = "#cfe6f0", "#eef4f6", "#22313f"
_STYLES: dict[str, dict[str, Any]] = {
    "start area": {"facecolor": "#2f7fc133", "edgecolor": "#2f7fc1", "linestyle": "--"},
    "berth": {"facecolor": "#ffffff55", "edgecolor": "#9dbccb"},
    "berth with a start area": {"facecolor": "#39b87f66", "edgecolor": "#1d8a5a"},
    "quay": {"facecolor": "#d9d2c0", "edgecolor": "#8d8572"},
    "pier": {"facecolor": "#b98f5e", "edgecolor": "#7c5b35"},
    "moored boat": {"facecolor": "#fbfbf8", "edgecolor": _INK},
    "moored at times": {"facecolor": "#fbfbf899", "edgecolor": "#6b7c8a"},
}
_MOST_LABELS = 40
_LONGER_SIDE_INCHES = 13.0


def draw_harbor(harbor: Harbor, path: Path) -> None:
    """Write the chart to `path`, in the picture format that its suffix names."""
    require("matplotlib", "plot")
    from matplotlib.collections import EllipseCollection, PolyCollection
    from matplotlib.figure import Figure
    from matplotlib.patches import Rectangle

    low, high = harbor.bounds_m[:, ::-1]
    margin = 0.03 * (high - low).max()
    inches = _LONGER_SIDE_INCHES * (high - low + 2 * margin) / (high - low + 2 * margin).max()
    figure = Figure(figsize=(max(inches[0], 8.0), inches[1] + 1.3), layout="constrained")
    axes = figure.add_subplot(aspect="equal", facecolor=_OUTSIDE, xlabel="east (m)", ylabel="north (m)")
    axes.set(xlim=(low[0] - margin, high[0] + margin), ylim=(low[1] - margin, high[1] + margin))
    axes.set_title(harbor.name, loc="left", color=_INK, fontweight="bold", parse_math=False)
    axes.spines[:].set_visible(False)
    axes.add_patch(Rectangle(tuple(low), *(high - low), facecolor=_WATER, edgecolor="#7fa9bd", linestyle=":"))

    served = {index for start in harbor.starts for index in harbor.berths_served(start)}
    layers = {
        "start area": [outline(start) for start in harbor.starts],
        "berth": [outline(berth) for index, berth in enumerate(harbor.berths) if index not in served],
        "berth with a start area": [outline(harbor.berths[index]) for index in served],
        "quay": harbor.quays,
        "pier": harbor.piers,
        "moored boat": [boat.outline_m for boat in harbor.moored if boat.occupancy == 1],
        "moored at times": [boat.outline_m for boat in harbor.moored if boat.occupancy < 1],
    }
    for label, shapes in layers.items():
        if shapes:
            east_north = [shape[:, ::-1] for shape in shapes]
            axes.add_collection(PolyCollection(east_north, label=label, linewidth=0.7, **_STYLES[label]))
    diameters, centres = 2 * harbor.pilings[:, 2], harbor.pilings[:, 1::-1]
    axes.add_collection(
        EllipseCollection(
            diameters, diameters, 0, units="xy", offsets=centres, offset_transform=axes.transData, color=_INK
        )
    )
    _label_berths(axes, harbor)
    if any(layers.values()):
        figure.legend(loc="outside lower center", ncols=len(layers), frameon=False, fontsize=9)
    try:
        figure.savefig(path, dpi=130)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def _label_berths(axes: Any, harbor: Harbor) -> None:
    """Name every single berth and the ends of every row, with an arrow for the way its bow points."""
    rows = {row.name for row in harbor.spec.slip_row}
    chosen = []
    for row, group in groupby(harbor.berths, lambda berth: berth.name.rpartition("-")[0]):
        berths = list(group)
        chosen += [berths[0], berths[-1]] if row in rows else berths
    for berth in chosen[:_MOST_LABELS]:
        turn = np.degrees(math.remainder(math.radians(90 - berth.heading_deg), math.tau))
        flipped = not -90 < round(turn) <= 90
        axes.text(
            *berth.centre_m[::-1],
            f"← {berth.name}" if flipped else f"{berth.name} →",
            rotation=turn + 180 * flipped,
            color=_INK,
            fontsize=6.5,
            ha="center",
            va="center",
            parse_math=False,
        )
