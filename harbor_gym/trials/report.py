"""What a trial gives back: figures, a table and a chart."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from harbor_gym.errors import require

_LEGEND_BY_DIAL = {0: "best", 180: (-0.25, 0.6), 360: (0.92, 0.92)}


@dataclass(frozen=True)
class Chart:
    x_label: str
    y_label: str
    curves: Mapping[str, tuple[Any, Any]]
    points: Mapping[str, tuple[Any, Any]] = field(default_factory=dict)
    """Drawn as markers, in the colours of the curves in turn."""
    to_scale: bool = False
    dial_deg: int = 0
    """With this much of a circle, the curves are a bearing in degrees and a distance."""

    def draw(self, axes: Any) -> None:
        for style, series in (("-", self.curves), ("o", self.points)):
            axes.set_prop_cycle(None)
            for label, (x, y) in series.items():
                axes.plot(np.radians(x) if self.dial_deg else x, y, style, markersize=4, label=label)
        axes.set(xlabel=self.x_label, ylabel=self.y_label)
        axes.grid(alpha=0.3)
        if self.dial_deg:
            axes.set(theta_zero_location="N", theta_direction=-1, thetamax=self.dial_deg, rmin=0, rlabel_position=100)
        if self.to_scale:
            axes.set_aspect("equal", adjustable="datalim")
        if len(self.curves) + len(self.points) > 1:
            axes.legend(fontsize="small", loc=_LEGEND_BY_DIAL[self.dial_deg])


def save_charts(path: Path, charts: Mapping[str, Chart]) -> None:
    """Side by side, each under its title."""
    figure = require("matplotlib.figure", "plot").Figure(figsize=(1 + 4.6 * len(charts), 4.2), layout="constrained")
    for place, (title, chart) in enumerate(charts.items(), start=1):
        axes = figure.add_subplot(1, len(charts), place, polar=bool(chart.dial_deg))
        axes.set_title(title, parse_math=False, fontsize="medium")
        chart.draw(axes)
    figure.savefig(path, dpi=100)


@dataclass(frozen=True)
class Report:
    title: str
    figures: Mapping[str, Any]
    chart: Chart
    table: Mapping[str, Any] = field(default_factory=dict)
    """Columns of equal length."""
