"""A log of any format as a table, in which the wanted columns have been found."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd

from harbor_gym.errors import InputError, suggest


@dataclass(frozen=True)
class Table:
    path: Path
    header: list[str]
    titles: dict[str, str]
    """What the file calls each column that was found, by our name for it."""
    cells: pd.DataFrame
    """Those columns, as text or as numbers. Rows are counted from 1 at the top of the file."""
    sources: Mapping[str, str] = field(default_factory=dict)
    """For a capture: what would have given a column, by the first word of its name."""
    notes: list[str] = field(default_factory=list)

    def error(self, column: str, wrong: pd.Series, cause: str) -> InputError:
        """About the first row that is `wrong`."""
        cell = str(self.cells.at[wrong.idxmax(), column])[:40]
        return InputError(f"{self.path}: column {self.titles[column]!r}, row {wrong.idxmax()}: {cell!r} {cause}")

    def note(self, what: str, rows: Sequence[int]) -> None:
        if len(rows):
            self.notes.append(f"{self.path}: {what}: {len(rows):,}, the first in row {min(rows)}")

    def lacks(self, missing: Mapping[str, str]) -> InputError:
        """`missing` has, for each column, the other ways to give it."""
        parts = [f"no column {name!r}{self.sources.get(name.partition('_')[0], way)}" for name, way in missing.items()]
        unused = [repr(title[:40]) for title in self.header if title and title not in self.titles.values()]
        unused = [title for title in unused if not (self.sources and " from " in title)]
        others = f" Its other columns are {', '.join(unused[:30])}." if unused else ""
        return InputError(
            f"{self.path}: there is {'; and '.join(parts)}.{others} "
            f"If it has another name, give --column {next(iter(missing))}=NAME"
        )


def plain_name(title: str) -> str:
    """So that "Surge (m/s)" is surge_m_s."""
    return re.sub(r"[\W_]+", "_", title.casefold()).strip("_")


def place_columns(path: Path, header: list[str], names: Collection[str], renamed: Mapping[str, str]) -> dict[str, int]:
    """Where in the header those of `names` are that it has. `renamed` gives the file's titles for some of them."""
    places, plain, taken = {}, [plain_name(title) for title in header], set(map(plain_name, renamed.values()))
    for name, title in ({name: name for name in names if plain_name(name) not in taken} | dict(renamed)).items():
        found = [place for place, other in enumerate(plain) if other == plain_name(title)]
        if len(found) > 1 and name in renamed:
            found = [place for place in found if header[place] == title] or found
        if len(found) > 1:
            raise InputError(f"{path}: columns {found[0] + 1} and {found[1] + 1} are both called {title!r}; rename one")
        if found:
            places[name] = found[0]
        elif name in renamed:
            raise InputError(f"{path}: --column {name}: there is no column {title!r}; {suggest(title, header[:100])}")
    return dict(sorted(places.items(), key=lambda pair: pair[1]))
