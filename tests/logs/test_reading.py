"""One run, saved in the ways that people save logs."""

import sys

import numpy as np
import pytest

from harbor_gym.logs import spreadsheets
from tests.commands import refusal, run
from tests.logs.runs import (
    VELOCITIES,
    as_shaft_and_rudder,
    assert_same,
    clock,
    from_antenna,
    on_earth,
    only,
    text_of,
    unevenly,
    with_cell,
    without,
)


def on_change(columns, *names):
    return columns | {name: np.where(np.diff(columns[name], prepend=9) == 0, "", columns[name]) for name in names}


def noted(columns, **notes):
    return text_of(columns | {"note": [notes.get(f"row_{n + 2}", "") for n in range(len(columns["time_s"]))]})


def during(columns, name, value, from_s, to_s):
    return columns | {name: np.where((columns["time_s"] >= from_s) & (columns["time_s"] < to_s), value, columns[name])}


def test_a_boat_follows_its_own_log_and_another_boat_does_not(columns, replay):
    result = replay(text_of(columns))
    assert result["model"]["position_m"] < 0.01 < 1 < result["constant_velocity"]["position_m"]
    assert result["model"]["heading_deg"] < 0.1 < 10 < result["constant_velocity"]["heading_deg"]
    calm = replay(text_of(without(columns, "wind_speed_m_s", "wind_from_deg")))
    assert calm["model"]["heading_deg"] > 5 * result["model"]["heading_deg"]


SAME = {
    "semicolons and decimal commas": lambda c: [text_of(c, ";").replace(".", ",")],
    "tabs, a byte order mark and CRLF": lambda c: ["\ufeff" + text_of(c, "\t").replace("\n", "\r\n")],
    "a title and empty rows": lambda c: ["Sea trial, 1 May\n\n" + text_of(c) + ",,,\n\n"],
    "capitals": lambda c: [text_of(c).upper()],
    "a clock through midnight": lambda c: [text_of(clock(c, "%H:%M:%S.%f"))],
    "ISO 8601": lambda c: [text_of(clock(c, "%Y-%m-%dT%H:%M:%S.%fZ"))],
    "signed headings": lambda c: [text_of(c | {"heading_deg": (c["heading_deg"] + 180) % 360 - 180})],
    "newest first": lambda c: [text_of(only(c, slice(None, None, -1)))],
    "latitude and longitude": lambda c: [text_of(on_earth(c))],
    "shaft and rudder": lambda c: [text_of(as_shaft_and_rudder(c))],
    "an antenna": lambda c: [text_of(from_antenna(c)), "--antenna", "2,-0.8"],
    "other names": lambda c: [text_of(c).replace("heading_deg", "HDG (T)"), "--column", "heading_deg=HDG (T)"],
    "UTF-16": lambda c: [text_of(c, "\t").replace("\n", "\r\n").encode("utf-16")],
    "Windows' own encoding": lambda c: [("Måling, 5 °C\n" + text_of(c)).encode("cp1252")],
    "columns of spaces": lambda c: [" " + text_of(c, "   ").replace("\n", " \n ")],
    "commas at the end": lambda c: [text_of(c).replace("\n", ",,,\n").replace(",,,", "", 1)],
    "a row of units, and the header again": lambda c: [text_of(c).replace("\n", "\ns,m,m\n" + ",".join(c) + "\n", 1)],
    "footers": lambda c: [text_of(c) + "End of log,,,,\nMean" + ",1.5" * (len(c) - 1) + "\n"],
    "a row cut short": lambda c: [text_of(c).replace("\n30.0,", "\n29.95,3.1,-e\n30.0,")],
    "notes in quotes": lambda c: [noted(c, row_50='"buoy, to port"', row_70='"two\nlines"', row_90='a 12" gap')],
    "rows in any order": lambda c: [text_of(only(c, np.random.default_rng(0).permutation(len(c["time_s"]))))],
    "every row twice": lambda c: [text_of(c) + text_of(c)],
    "levers only when they move": lambda c: [text_of(on_change(c, "throttle", "steering"))],
    "one lever only when it moves": lambda c: [text_of(on_change(c, "throttle"))],
    "wind in knots, and so titled": lambda c: [
        text_of(c | {"wind_speed_m_s": c["wind_speed_m_s"] * 3600 / 1852}).replace("wind_speed_m_s", "TWS (kts)"),
        *("--column", "wind_speed_m_s=TWS (kts)"),
    ],
}
CLOCKS = [
    "%H:%M:%S.%f+02:00", "%Y/%m/%d %H:%M:%S.%f +0200", "%d.%m.%Y %H:%M:%S.%f", "%m/%d/%Y %I:%M:%S.%f %p", "%M:%S.%f",
    "%Y%m%dT%H%M%S.%fZ", "%a %b %d %H:%M:%S.%f CEST %Y", "%Y-%m-%d %H:%M:%S.%f UTC", "%d %B %Y %H:%M:%S.%f GMT-5",
]  # fmt: skip
SAME |= {form: lambda c, form=form: [text_of(clock(c, form))] for form in CLOCKS}
NEARLY_SAME = {
    "uneven rates": unevenly,
    "a gap": lambda c: only(c, (c["time_s"] < 25) | (c["time_s"] > 31)),
    "held positions": lambda c: c | {name: c[name][np.arange(len(c[name])) // 5 * 5] for name in ("north_m", "east_m")},
    "no velocities": lambda c: without(c, *VELOCITIES),
    "empty cells": lambda c: with_cell(with_cell(c, "heading_deg", 200, ""), "east_m", 300, "NaN"),
}


@pytest.mark.parametrize("way", SAME)
def test_another_way_of_writing_gives_the_same_result(way, columns, replay):
    assert_same(replay(*SAME[way](columns)), replay(text_of(columns)))


@pytest.mark.parametrize("way", NEARLY_SAME)
def test_a_poorer_log_still_shows_that_the_boat_is_right(way, columns, replay):
    result = replay(text_of(NEARLY_SAME[way](columns)))
    assert result["windows"] > 25
    assert result["model"]["position_m"] < 0.1
    assert result["model"]["heading_deg"] < 0.6


def test_a_lever_that_stops_being_logged_is_not_held(columns, replay):
    result = replay(text_of(during(columns, "throttle", np.nan, 20, 40)))
    assert 15 < result["windows"] < 30
    assert result["model"]["position_m"] < 0.01


SET_ASIDE = {
    "in 'north_m' were set aside: 1, the first in row 302": lambda c: during(c, "east_m", 90, 30, 30.1),
    "in 'north_m' were set aside: 1, the first in row 2": lambda c: during(c, "east_m", 90, 0, 0.1),
    "in 'heading_deg' were set aside: 3,": lambda c: during(c, "heading_deg", c["heading_deg"] + 180, 30, 30.3),
    "in 'yaw_rate_deg_s' were set aside: 1,": lambda c: during(c, "yaw_rate_deg_s", 300, 30, 30.1),
    "jumps in 'north_m'": lambda c: during(c, "north_m", c["north_m"] + 15, 30, 99),
    "km from the rest were set aside: 2,": lambda c: during(on_earth(c), "lat_deg", 12.5, 30, 30.2),
    "511 in 'heading_deg' were set aside as \"not available\": 50,": lambda c: during(c, "heading_deg", 511, 30, 35),
    "91 in 'lat_deg'": lambda c: during(on_earth(c), "lat_deg", 91, 30, 35),
    "-9999 in 'throttle'": lambda c: during(c, "throttle", -9999, 30, 35),
    "655.35 in 'wind_speed_m_s'": lambda c: during(c, "wind_speed_m_s", 655.35, 30, 35),
}


@pytest.mark.parametrize("warning", SET_ASIDE)
def test_wild_and_unavailable_values_are_set_aside_and_counted(warning, columns, replay):
    result = replay(text_of(SET_ASIDE[warning](columns)))
    assert [warning in said for said in result["warnings"]] == [True]
    assert result["windows"] > 35
    assert result["model"]["position_m"] < 0.02
    assert result["model"]["heading_deg"] < 0.2


REFUSED = {
    "row 302 opens a quote": lambda c: noted(c, row_302='"buoy to port'),
    "row 50 opens a quote": lambda c: noted(c, row_50='"buoy to port', row_400='"another'),
    "row 302 has more than the header's 12 cells; remove": lambda c: noted(c, row_302="buoy,MARK"),
    "row 603: '0.0' is earlier": lambda c: text_of(c) + text_of(c | {"east_m": c["east_m"] + 50}).partition("\n")[2],
    "row 302: 'noon' is not a time": lambda c: text_of(
        c | {"time_s": np.where(c["time_s"] < 30, c["time_s"].astype(str), "noon")}
    ),
    "column 'east_m', row 12: '12 m'": lambda c: text_of(with_cell(c, "east_m", 10, "12 m")),
    "column 'east_m', row 12: '1,200' is ambiguous": lambda c: text_of(with_cell(c, "east_m", 10, "1,200"), ";"),
    "column 'throttle', row 7: '40.0' is outside": lambda c: text_of(with_cell(c, "throttle", 5, 40)),
    "log fractions of a second": lambda c: text_of(clock(c, "%H:%M:%S")),
    "--column heading_deg=NAME": lambda c: text_of(without(c, "heading_deg")),
    "no column 'steering', nor 'rudder_deg'": lambda c: text_of(without(c, "steering")),
    "both called 'east_m'": lambda c: text_of(c | {"East_m": c["north_m"]}),
    "separate the cells by semicolons": lambda c: text_of(c).replace(".", ","),
    "no window of 5 s": lambda c: text_of(only(c, slice(30))),
    "is a header": lambda c: "",
    "too few readings": lambda c: ",".join(c),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_ambiguous_is_refused_with_its_place(message, columns, replay):
    assert message in replay(REFUSED[message](columns), command=refusal)


def test_a_log_past_the_limits_is_refused(replay, monkeypatch):
    assert "limit of 500,000 rows" in replay("time_s\n" + "0\n" * spreadsheets.MAX_TABLE_ROWS, command=refusal)
    monkeypatch.setattr("harbor_gym.logs.columns.MAX_TABLE_BYTES", 10)
    assert "limit of 10 bytes" in replay("time_s,heading_deg\n", command=refusal)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (("--unit", "heading_deg=kn"), "'kn' is none of rad"),
        (("--unit", "rudder_deg=negated"), "would do nothing"),
        (("--set", "gear_ratio=2"), "would do nothing"),
        (("--set", "steering=3"), "from -1 to 1"),
        (("--set", "stearing=0"), "did you mean 'steering'"),
    ],
)
def test_an_option_that_cannot_act_is_refused(words, message, columns, replay):
    assert message in replay(text_of(columns), *words, command=refusal)


def test_without_pandas_the_extra_is_named(replay, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    assert "harbor-gym[logs]" in replay("", command=refusal)


def test_a_plot_replaces_only_an_earlier_plot(columns, replay, tmp_path):
    (plot := tmp_path / "tracks.png").write_text("a photograph")
    assert "already exists" in replay(text_of(columns), "--plot", plot, command=refusal)
    assert plot.read_text() == "a photograph"
    for words in (["--overwrite"], []):
        replay(text_of(columns), "--plot", plot, *words)
        assert plot.read_bytes().startswith(b"\x89PNG")


def test_the_plot_shows_a_name_as_text(columns, tmp_path):
    (tmp_path / r"$\oops$.csv").write_text(text_of(columns))
    assert run("boat", "replay", "runabout", tmp_path / r"$\oops$.csv", "--plot", tmp_path / "tracks.svg").status == 0
    assert r"$\oops$.csv" in (tmp_path / "tracks.svg").read_text()
