"""The operating envelope: how often a policy succeeds, by the strength and direction of the wind or the waves."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from harbor_gym.errors import InputError
from harbor_gym.evaluation.episodes import MAX_EPISODES, evaluation_seeds, make_batch, run_episodes
from harbor_gym.evaluation.scores import count_outcomes, describe_rules, rates
from harbor_gym.evaluation.settings import Setting
from harbor_gym.policies.loading import describe_options, resolve_policy

MAX_LEVELS = 50
MAX_SECTORS = 72


@dataclass(frozen=True)
class Element:
    """The wind or the waves."""

    level_key: str
    direction_key: str
    unit: str
    levels: tuple[float, ...]
    starts: tuple[str, ...] = ("all",)

    def besides(self, options: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in options.items() if key not in (self.level_key, self.direction_key)}


_WIND_STARTS = ("all", "into_wind", "before_wind")
ELEMENTS = {
    "wind": Element("wind_speed_m_s", "wind_from_deg", "m/s", (2, 4, 6, 8, 10, 12), _WIND_STARTS),
    "waves": Element("wave_height_m", "wave_from_deg", "m", (0.5, 1, 1.5, 2, 2.5, 3)),
}


def measure_envelope(
    setting: Setting, element: Element, levels: Sequence[float], sectors: int, episodes_per_cell: int, first_seed: int
) -> list[dict[str, Any]]:
    """A row for each level, sector and kind of start. Every level runs the same seeds.

    Directions count from the goal's heading, which the task draws. So the weather is drawn from all round and the
    episodes are sorted into sectors afterwards, which gives each about, not exactly, `episodes_per_cell`.
    """
    if not (1 <= len(levels) <= MAX_LEVELS and 1 <= sectors <= MAX_SECTORS):
        raise InputError(f"an envelope has 1 to {MAX_LEVELS} levels and 1 to {MAX_SECTORS} directions")
    if not 1 <= len(levels) * sectors * episodes_per_cell <= MAX_EPISODES:
        raise InputError(f"levels times directions times episodes must be from 1 to {MAX_EPISODES:,}")
    seeds = evaluation_seeds(first_seed, sectors * episodes_per_cell)
    for key in setting.told.keys() & {element.level_key, element.direction_key}:
        raise InputError(f"the envelope varies {key} itself, so it cannot be set")
    options, changed = setting.options | {element.direction_key: [0, 360]}, element.besides(setting.changed)
    batches = {x: make_batch(setting.task.name, len(seeds), options | {element.level_key: x}) for x in sorted(levels)}
    rows: list[dict[str, Any]] = []
    for level, batch in batches.items():
        driver = resolve_policy(setting.policy, setting.task, batch) if rows else setting.driver(batch)
        episodes = run_episodes(batch, driver, seeds)
        from_deg = episodes.weather[element.direction_key]
        sector_of = np.round((from_deg - episodes.headings_deg["goal"]) * sectors / 360) % sectors
        into = np.cos(np.radians(from_deg - episodes.headings_deg["start"])) > 0
        kinds = {"all": np.ones_like(into), "into_wind": into, "before_wind": ~into}
        caveat = {"changed_rules": describe_rules(episodes.changed_rules)} if episodes.changed_rules else {}
        caveat |= {"options": describe_options(changed)} if changed else {}
        for start, sector in product(element.starts, range(sectors)):
            cell = {"start": start, element.level_key: level, "relative_from_deg": sector * 360 / sectors}
            rows.append(cell | _rates(episodes.outcomes[kinds[start] & (sector_of == sector)]) | caveat)
    return rows


def _rates(outcomes: NDArray[np.int64]) -> dict[str, Any]:
    score = rates(count_outcomes(outcomes))
    row = {"episodes": score["episodes"]}
    for name, interval in (("success", "ci95"), ("crash", "crash_ci95")):
        rate, (low, high) = score[f"{name}_rate"], score[f"{name}_ci95"]
        row |= {f"{name}_rate": rate, f"{interval}_low": low, f"{interval}_high": high}
    return {key: value and round(value, 4) for key, value in row.items()}


def all_round(cells: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The `rates` of these rows together."""
    total = sum(cell["episodes"] for cell in cells)
    hits = {n: round(sum(cell["episodes"] * (cell[f"{n}_rate"] or 0) for cell in cells)) for n in ("success", "crash")}
    return rates(hits | {"other": total - sum(hits.values())})
