"""From the messages that a boat's instruments sent to a table, with a row for each."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from harbor_gym.logs.table import Table, place_columns

GEARING = "the gearbox's reduction, as --set gear_ratio=2.5, and the gear, or --set gear=1 if it was ahead all through"
VARIATION = "if magnetic, it needs the variation too, or --set variation_deg=DEGREES_EAST"


@dataclass
class Capture:
    format: str
    sources: Mapping[str, str]
    """The messages that give a column, by the first word of its name."""
    times_s: dict[int, float] = field(default_factory=dict)
    readings: dict[tuple[str, str], dict[int, float]] = field(default_factory=lambda: defaultdict(dict))
    """By our name for them, by their sender, and by row."""
    garbled: list[int] = field(default_factory=list)
    unavailable: list[int] = field(default_factory=list)

    def add(self, row: int, sender: str, values: Mapping[str, Any], valid: bool = True) -> None:
        """A value that is None or NaN was not available."""
        for name, value in values.items():
            if valid and pd.notna(value):
                self.readings[name, sender][row] = value
            elif (name, sender) in self.readings:  # a field that is never filled is no loss
                self.unavailable.append(row)

    def table(
        self, path: Path, names: Collection[str], renamed: Mapping[str, str], given: Mapping[str, float]
    ) -> Table:
        """A column is that of its busiest sender. Any sender's can be chosen by the title "NAME from SENDER"."""
        found = {key: pd.Series(self.readings[key], dtype=float) for key in sorted(self.readings)}
        found |= _derived(found, given)
        columns = _busiest(found) | {"time_s": pd.Series(self.times_s, dtype=float)}
        senders = [name for name, _ in found]
        columns |= {f"{name} from {sender}": one for (name, sender), one in found.items() if senders.count(name) > 1}
        header = list(columns)
        titles = {name: header[place] for name, place in place_columns(path, header, names, renamed).items()}
        cells = pd.DataFrame({name: columns[title] for name, title in titles.items()}).sort_index()
        cells = cells[cells.count(axis=1) > 1]  # a time alone would move the start of the run
        sources = {word: f", which {self.format} gives in {where}" for word, where in self.sources.items()}
        table = Table(path, header, titles, cells, sources | {"lon": ""})
        table.note(f"garbled parts of {self.format} were left out", self.garbled)
        table.note('messages that say "not available" were set aside', sorted(set(self.unavailable)))
        return table


def _busiest(found: Mapping[tuple[str, str], pd.Series]) -> dict[str, pd.Series]:
    return {name: one for (name, _), one in sorted(found.items(), key=lambda pair: len(pair[1]))}


def _derived(
    found: Mapping[tuple[str, str], pd.Series], given: Mapping[str, float]
) -> dict[tuple[str, str], pd.Series]:
    """True headings from magnetic ones, and a shaft's speed from its engine's."""
    best, derived = _busiest(found), {}
    for (name, sender), values in found.items():
        variation_deg = given.get("variation_deg", best["variation_deg"].median() if "variation_deg" in best else None)
        if name == "magnetic_deg" and variation_deg is not None:
            derived["heading_deg", sender] = values + variation_deg
        gear = given.get("gear", best.get(name.replace("engine_rpm", "gear")))
        if name.startswith("engine_rpm") and gear is not None and "gear_ratio" in given:
            both = pd.DataFrame({"rpm": values, "gear": gear}).sort_index()
            shaft_rpm = both["rpm"].ffill(limit=1) * both["gear"].ffill() / given["gear_ratio"]
            derived[name.replace("engine", "shaft"), sender] = shaft_rpm
    return derived
