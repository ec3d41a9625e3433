"""From a CSV file, as a plotter or a spreadsheet saved it, to numbers. A cell that says nothing becomes NaN."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from harbor_gym.errors import InputError
from harbor_gym.logs.table import Table, place_columns, plain_name

MAX_TABLE_ROWS = 500_000
_TITLE_ROWS, _MOST_ODD_ROWS = 100, 20
_SEPARATORS = ",;\t| "
_NOTHING = r"(?i)-*|\?|[+-]?(nan|inf)|#?n/?a|null|none"
_CLOCK = r"(?i)(?<!\d)(\d{1,3}:\d{1,3}:[0-5]?\d(?:\.\d+)?)\s*([AP]\.?M)?\s*(?:UTC|GMT)?([+-]\d\d?(?::?\d\d)?)?"


def read_spreadsheet(path: Path, text: str, names: Collection[str], renamed: Mapping[str, str]) -> Table:
    if text.count("\n") > MAX_TABLE_ROWS:
        raise InputError(f"{path}: longer than the limit of {MAX_TABLE_ROWS:,} rows; split it")
    found, separator, top, header = find_header(text, [*names, *renamed.values()])
    if not found:
        raise InputError(
            f"{path}: it is not NMEA 0183, NMEA 2000 with times or an ArduPilot log, and none of its first "
            f"{_TITLE_ROWS} rows is a header with time_s, heading_deg and so on. For others, give --column time_s=NAME"
        )
    places = place_columns(path, header, names, renamed)
    # Under a header of our own that is one cell wider, every row fits, and a cell too many shows.
    body = separator.join(map(str, range(len(header) + 1))) + "\n" + (text + "\n").split("\n", top)[top]
    as_it_is = {"dtype": str, "na_filter": False, "skip_blank_lines": False, "index_col": False}
    try:
        rows = pd.read_csv(
            io.StringIO(body), sep=separator, usecols=range(len(header) + 1), skipinitialspace=True, **as_it_is
        )
    except pd.errors.ParserError as error:
        quote = re.search(r"inside string starting at row (\d+)", str(error))
        raise _open_quote(path, top + int(quote[1])) if quote else InputError(f"{path}: not CSV: {error}") from None
    rows.index += top + 1
    for _, cells in rows.items() if '"' in body else ():  # a second stray quote closes the first, over whole rows
        swallowed = cells.str.contains("\n") & (cells.str.count(re.escape(separator)) >= len(header) - 1)
        if swallowed.any():
            raise _open_quote(path, swallowed.idxmax())
    cells = pd.DataFrame({name: rows.iloc[:, place].str.strip() for name, place in places.items()})
    surplus = (rows.iloc[:, -1].str.strip() != "") & cells.iloc[:, 0].str.match(r"\W*\d")
    if surplus.any():
        advice = "with decimal commas, separate the cells by semicolons" if surplus.mean() > 0.5 else "remove the rest"
        raise InputError(f"{path}: row {surplus.idxmax()} has more than the header's {len(header)} cells; {advice}")
    return Table(path, header, {name: header[place] for name, place in places.items()}, cells)


def _open_quote(path: Path, row: int) -> InputError:
    return InputError(f'{path}: row {row} opens a quote (") and does not close it; close it, or remove it')


def find_header(text: str, titles: Iterable[str]) -> tuple[int, str, int, list[str]]:
    """The most of these titles that one row has; and under which separator, in which row, and among which others."""
    wanted, trials = set(map(plain_name, titles)), []
    for row, line in enumerate(re.split("\r\n?|\n", text, maxsplit=_TITLE_ROWS)[:_TITLE_ROWS], 1):
        for separator in _SEPARATORS:
            cells = [cell.strip() for cell in next(csv.reader([line[:100_000]], delimiter=separator), [])]
            header = [title for title in cells if title or separator != " "]
            trials.append((len(wanted.intersection(map(plain_name, header))), separator, row, header))
    return max(trials, key=lambda trial: trial[0])


def read_numbers(table: Table, columns: list[str]) -> pd.DataFrame:
    """Without the rows that are no readings: units, remarks, a footer, or a row that was cut short."""
    cells = table.cells[columns].apply(lambda text: text.str.replace(",", ".").str.replace("\N{MINUS SIGN}", "-"))
    numbers = cells.apply(pd.to_numeric, errors="coerce").astype(float).replace([np.inf, -np.inf], np.nan)
    plain = numbers.notna()
    if cells["time_s"].str.contains(r"\d:\d|\dT\d").sum() > plain["time_s"].sum():
        numbers["time_s"], plain["time_s"] = _clock_times(cells["time_s"]), False
    is_text = pd.DataFrame({name: ~cells[name][numbers[name].isna()].str.fullmatch(_NOTHING) for name in columns})
    is_text, has_readings = is_text.reindex(cells.index).eq(True), numbers.drop(columns="time_s").notna().any(axis=1)
    odd = has_readings & is_text.any(axis=1)
    good = has_readings & ~odd & numbers["time_s"].notna()
    wrong = odd & good.cummax() & good[::-1].cummax() & (table.cells.iloc[:, -1] != "")
    for name, rows in is_text[odd if odd.sum() > _MOST_ODD_ROWS else wrong].items():
        if rows.any():
            kind = "a time like the others, in seconds or as 14:05:09.5" if name == "time_s" else "a plain number"
            raise table.error(name, rows, f"is not {kind}; correct it, or empty the cell")
    table.note("rows with text for a number were left out", cells.index[odd])
    _refuse_two_decimal_marks(table, table.cells[columns].where(plain, "")[good])
    return numbers[good]


def _refuse_two_decimal_marks(table: Table, cells: pd.DataFrame) -> None:
    """Beside 0.5, nobody can tell whether 1,200 is more than a thousand."""
    text = "".join(cells.to_numpy().ravel())
    if "," in text and "." in text:
        marked = cells.apply(lambda column: column.str.contains(min(",.", key=text.count), regex=False))
        name = marked.any().idxmax()
        raise table.error(name, marked[name], "is ambiguous, as the file's numbers have points and commas; use one")


def _clock_times(cells: pd.Series) -> pd.Series:
    """Seconds that run on through midnight. A date counts only if its year is first, as day and month are then sure."""
    moments = pd.to_datetime(cells.where(cells.str.match(r"\d{4}.{6}")), format="ISO8601", utc=True, errors="coerce")
    if moments.count() > cells.str.contains(r"\d").sum() / 2:
        return (moments - moments.min()).dt.total_seconds()
    whole = cells.str.replace(r"^(\d+:\d\d(\.\d+)?)$", r"0:\1", regex=True)  # minutes, as spreadsheets show a time
    parts = whole.str.replace(r":(\d{3})$", r".\1", regex=True).str.extract(_CLOCK).dropna(subset=0)
    midnight = pd.to_datetime("2000-01-01T00:00" + parts[2].fillna("Z"), format="ISO8601", utc=True, errors="coerce")
    seconds = (midnight - midnight.min() + pd.to_timedelta(parts[0])).dt.total_seconds().dropna()
    turn_h = 1 if (whole != cells).any() else 12 if parts[1].notna().any() else 24
    return pd.Series(np.unwrap(seconds, period=3600 * turn_h), seconds.index)
