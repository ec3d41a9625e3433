"""A log that contradicts itself is refused, and the option that the refusal names puts it right."""

import re
import shlex

import numpy as np
import pytest

import harbor_gym as hg
from scripts.validation.made_logs import make_runs
from tests.commands import refusal
from tests.logs.runs import VELOCITIES, as_shaft_and_rudder, assert_same, only, text_of, without

FAULTS = {
    "radians": ("heading_deg", np.radians),
    "hundredths": ("heading_deg", lambda degrees: 100 * degrees),
    "anticlockwise from east": ("heading_deg", lambda degrees: 90 - degrees),
    "radians, anticlockwise from east": ("heading_deg", lambda degrees: np.radians(90 - degrees)),
    "reversed": ("heading_deg", lambda degrees: degrees + 180),
    "milliseconds": ("time_s", lambda seconds: 1000 * seconds),
    "microseconds": ("time_s", lambda seconds: 1e6 * seconds + 1.7e15),
    "days": ("time_s", lambda seconds: seconds / 86_400 + 45_000),
    "positive to port": ("rudder_deg", np.negative),
    "hardly moves": ("rudder_deg", np.radians),
    "surge_m_s=kn": ("surge_m_s", lambda speed: speed * 3600 / 1852),
    "rad/s,negated": ("yaw_rate_deg_s", lambda rate: -np.radians(rate)),
}


def advice(message):
    """The first option that it names."""
    return shlex.split(re.search(r"give (--.*?)[.;] ", message)[1])


@pytest.fixture(scope="module")
def measured():
    return as_shaft_and_rudder(make_runs(hg.load_boat("runabout"), 1, 150, seed=4, noise=0)[0])


@pytest.mark.parametrize("cause", FAULTS)
def test_the_cause_is_named_and_its_option_gives_the_clean_result(cause, measured, replay):
    name, change = FAULTS[cause]
    clean = without(measured, *set(VELOCITIES) - {name})
    text = text_of(clean | {name: change(clean[name])})
    message = replay(text, command=refusal)
    assert cause in message
    assert_same(replay(text, *advice(message)), replay(text_of(clean)))


def test_swapped_axes_are_told_from_a_heading_from_east(measured, replay):
    text = text_of(measured | {"north_m": measured["east_m"], "east_m": measured["north_m"]})
    assert_same(replay(text, *advice(replay(text, command=refusal))), replay(text_of(measured)))


@pytest.mark.parametrize("offset_deg", [-20, 20, 60])
def test_a_compass_that_is_askew_is_measured(offset_deg, measured, replay):
    message = replay(text_of(measured | {"heading_deg": measured["heading_deg"] + offset_deg}), command=refusal)
    assert float(advice(message)[1].removeprefix("heading_deg=")) == pytest.approx(-offset_deg, abs=3)


@pytest.mark.parametrize("rows", [1, 10])
def test_two_compasses_by_turns_are_refused(rows, measured, replay):
    other = np.arange(len(measured["time_s"])) // rows % 2
    text = text_of(measured | {"heading_deg": measured["heading_deg"] + 14 * other})
    assert "two instruments" in replay(text, command=refusal)


def test_swapped_screws_are_refused(replay):
    (clean,) = make_runs(hg.load_boat("otter"), 1, 60)
    text = text_of(clean | {"throttle_port": clean["throttle_starboard"], "throttle_starboard": clean["throttle_port"]})
    words = advice(replay(text, command=refusal, boat="otter"))
    assert_same(replay(text, *words, boat="otter"), replay(text_of(clean), boat="otter"))


def test_unchecked_gives_the_figures_with_a_warning(measured, replay):
    result = replay(text_of(measured | {"rudder_deg": -measured["rudder_deg"]}), "--unchecked")
    assert "rudder_deg=negated" in result["warnings"][0]
    assert result["model"]["heading_deg"] > 10


@pytest.mark.parametrize("boat", ["runabout", "trawler", "cruiser", "sloop", "ferry", "jet_tender"])
def test_a_sound_log_draws_no_warning(boat, replay):
    for made, every in zip(make_runs(hg.load_boat(boat), 2, 60, seed=3), (1, 10), strict=True):
        assert replay(text_of(only(made, slice(None, None, every))), boat=boat)["warnings"] == []
