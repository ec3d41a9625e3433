"""One figure of ours beside its reference."""

import math
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Check:
    what: str
    ours: float
    reference: float | None
    allowed: str = ""
    """Empty for a figure that is only reported."""
    low: float = -math.inf
    high: float = math.inf

    @property
    def holds(self) -> bool:
        return bool(self.low <= self.ours <= self.high)


def within(what: str, ours: float, reference: float, margin: float) -> Check:
    return Check(what, ours, reference, f"±{margin:g}", reference - margin, reference + margin)


def within_percent(what: str, ours: float, reference: float, percent: float) -> Check:
    margin = abs(reference) * percent / 100
    return Check(what, ours, reference, f"±{percent:g} %", reference - margin, reference + margin)


def within_factor(what: str, ours: float, reference: float, factor: float) -> Check:
    return Check(what, ours, reference, f"a factor of {factor:g}", reference / factor, reference * factor)


def between(what: str, ours: float, low: float, high: float, reference: float | None = None) -> Check:
    return Check(what, ours, reference, f"{low:g} to {high:g}", low, high)


def at_most(what: str, ours: float, high: float) -> Check:
    return Check(what, ours, None, f"at most {high:g}", high=high)


def table(checks: Iterable[Check]) -> str:
    lines = ["| what | ours | reference | allowed | |", "| --- | --- | --- | --- | --- |"]
    for check in checks:
        verdict = "" if not check.allowed else "met" if check.holds else "**missed**"
        lines.append(
            f"| {check.what} | {_figure(check.ours)} | {_figure(check.reference)} | {check.allowed} | {verdict} |"
        )
    return "\n".join(lines)


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:,.0f}" if abs(value) >= 1000 else f"{value + 0.0:.3g}"
