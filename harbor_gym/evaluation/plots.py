"""Pictures of envelopes and learning curves."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from harbor_gym.errors import require
from harbor_gym.evaluation.envelope import Element

Rows = Sequence[Mapping[str, Any]]

_TITLES = {"all": "All starts", "into_wind": "Starting into the wind", "before_wind": "Starting before the wind"}
_AS_TEXT = {"parse_math": False}
_LABEL = {"boxstyle": "round,pad=0.15", "facecolor": "white", "alpha": 0.85, "linewidth": 0}
_CURVES = {"success_rate": ("success (%)", 100), "crash_rate": ("crashes (%)", 100), "mean_return": ("mean return", 1)}


def _figure(width_in: float, height_in: float) -> Any:
    return require("matplotlib.figure", "plot").Figure((width_in, height_in), dpi=110, layout="constrained")


def plot_envelope(rows: Rows, element: Element, title: str, path: Path) -> None:
    """Polar maps of success and crashes, by kind of start: the goal's heading is up, and weather grows outwards."""
    levels = sorted({row[element.level_key] for row in rows})
    directions_rad = np.radians(sorted({row["relative_from_deg"] for row in rows}))
    rings, angles_rad = np.repeat(np.arange(len(levels)), len(directions_rad)), np.tile(directions_rad, len(levels))
    width_rad = 2 * np.pi / len(directions_rad)
    figure = _figure(4.3 * len(element.starts) + 1.6, 9.4)
    grid = figure.subplots(2, len(element.starts), subplot_kw={"projection": "polar"}, squeeze=False)
    for panels, (name, palette) in zip(grid, {"success": "viridis", "crash": "Reds"}.items(), strict=True):
        scale = require("matplotlib.cm", "plot").ScalarMappable(cmap=palette)
        scale.set_clim(0, 100)
        for panel, start in zip(panels, element.starts, strict=True):
            rates = np.array([row[f"{name}_rate"] for row in rows if row["start"] == start], float)
            colours = scale.cmap.with_extremes(bad="0.8")(rates)
            panel.bar(angles_rad, 1, width_rad, rings + 1, color=colours, edgecolor="0.85", linewidth=0.5)
            panel.set(theta_zero_location="N", theta_direction=-1, ylim=(0, len(levels) + 1), yticks=[])
            panel.set_xticks(np.radians([0, 90, 180, 270]), ["ahead", "stbd", "astern", "port"])
            panel.set_title(_TITLES[start])
            panel.grid(False)
            panel.spines["polar"].set_visible(False)
            for ring, level in enumerate(levels):
                panel.text(0, ring + 1.5, f"{level:g} {element.unit}", ha="center", va="center", size=7, bbox=_LABEL)
        figure.colorbar(scale, ax=panels, shrink=0.7, label=f"{name} rate (%)")
    figure.suptitle("\n".join(filter(None, [title, *map(rows[0].get, ("options", "changed_rules"))])), **_AS_TEXT)
    figure.supxlabel("Where the weather comes from, with the goal's heading up", size=10)
    figure.savefig(path)


def plot_learning_curves(groups: Mapping[str, Sequence[Rows]], path: Path) -> None:
    """Each group's runs differ only in seed: a line for their mean, and a band from the worst to the best."""
    figure = _figure(14, 4.2 + 0.2 * len(groups))
    for panel, (column, (label, factor)) in zip(figure.subplots(1, len(_CURVES)), _CURVES.items(), strict=True):
        for number, logs in enumerate(groups.values()):
            millions, values = _aligned(logs, column, factor)
            panel.plot(millions, values.mean(0), color=f"C{number}", linewidth=1.2)
            panel.fill_between(millions, values.min(0), values.max(0), color=f"C{number}", alpha=0.2, lw=0)
            millions, values = _aligned(logs, f"validation_{column}", factor)
            panel.plot(millions, values.mean(0), "o", color=f"C{number}", markersize=4)
        panel.set(xlabel="million steps", ylabel=label, ylim=(-2, 102) if factor == 100 else None)
        panel.grid(alpha=0.3)
    figure.suptitle("Lines: training episodes, with the range over seeds. Dots: validation.", size=10)
    legend = figure.legend(panel.lines[::2], ["?"] * len(groups), loc="outside lower center", frameon=False)
    for text, (name, logs) in zip(legend.get_texts(), groups.items(), strict=True):
        text.set(text=f"{name} ({len(logs)} {'run' if len(logs) == 1 else 'runs'})", **_AS_TEXT)
    figure.savefig(path)


def _aligned(logs: Sequence[Rows], column: str, factor: float) -> tuple[Any, Any]:
    """The first run's logged steps in millions, as far as every run got, and each run's values there."""
    curves = [np.array([(row["steps"], row[column]) for row in log if np.isfinite(row[column])]) for log in logs]
    curves = [curve for curve in curves if len(curve)]
    if not curves:
        return np.zeros(0), np.zeros((1, 0))
    steps = curves[0][curves[0][:, 0] <= min(curve[-1, 0] for curve in curves), 0]
    return steps / 1e6, factor * np.array([np.interp(steps, *curve.T) for curve in curves])
