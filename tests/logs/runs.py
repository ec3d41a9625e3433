"""Changing the columns of a made run, and comparing replays."""

from datetime import datetime, timedelta

import numpy as np
import pyproj
import pytest

import harbor_gym as hg

VELOCITIES = ("surge_m_s", "sway_m_s", "yaw_rate_deg_s")


def text_of(columns, separator=","):
    rows = zip(*(np.asarray(values).tolist() for values in columns.values()), strict=True)
    return "".join(separator.join(map(str, row)) + "\n" for row in [columns, *rows])


def without(columns, *names):
    return {name: values for name, values in columns.items() if name not in names}


def with_cell(columns, name, index, cell):
    return columns | {name: [cell if n == index else value for n, value in enumerate(columns[name].tolist())]}


def clock(columns, form):
    start = datetime(2024, 5, 1, 23, 59, 30)
    return columns | {"time_s": [f"{start + timedelta(seconds=s):{form}}" for s in columns["time_s"].tolist()]}


def on_earth(columns):
    chart = pyproj.Proj(proj="aeqd", lat_0=-41.3, lon_0=180, ellps="WGS84")
    lon, lat = chart(columns["east_m"], columns["north_m"], inverse=True)
    return without(columns, "north_m", "east_m") | {"lat_deg": lat, "lon_deg": lon}


def from_antenna(columns):
    arm = (2 - 0.8j) * np.exp(1j * np.radians(columns["heading_deg"]))
    return columns | {"north_m": columns["north_m"] + arm.real, "east_m": columns["east_m"] + arm.imag}


def as_shaft_and_rudder(columns):
    spec = hg.load_boat("runabout").spec
    top_rpm, full_deg = spec.propeller[0].max_shaft_rpm, spec.steering.max_angle_deg
    measured = {"shaft_rpm": top_rpm * columns["throttle"], "rudder_deg": full_deg * columns["steering"]}
    return without(columns, "throttle", "steering") | measured


def only(columns, kept):
    return {name: values[kept] for name, values in columns.items()}


def unevenly(columns):
    """A third of the rows are lost, but none in which a control moves."""
    moves = (np.diff(columns["throttle"], prepend=9) != 0) | (np.diff(columns["steering"], prepend=9) != 0)
    return only(columns, moves | (np.random.default_rng(0).random(len(moves)) > 1 / 3))


def assert_same(result, clean, within=2e-3):
    assert result["windows"] == clean["windows"]
    for guess in ("model", "constant_velocity"):
        assert result[guess] == pytest.approx(clean[guess], abs=within)
