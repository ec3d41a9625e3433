"""What the sentences of NMEA 0183 mean. pynmeagps decodes them."""

import re
from typing import Any

import numpy as np
import pandas as pd

from harbor_gym.errors import require
from harbor_gym.logs.captures import GEARING, VARIATION, Capture
from harbor_gym.logs.units import SPEEDS

SENTENCE = re.compile(r"\$[A-OQ-Z][A-Z0-9]([A-Z]{3}),[^$*\n]*(\*[0-9A-Fa-f]{2})?")
_FIXES = ("RMC", "GGA", "GLL", "GNS")
_USED = (*_FIXES, "HDT", "THS", "VHW", "HDG", "HDM", "ROT", "RSA", "XDR", "RPM", "MWD", "MWV")
_SOURCES = {
    "lat": "RMC, GGA, GLL or GNS",
    "heading": f"HDT, THS, VHW, HDG or HDM; {VARIATION}",
    "steering": "RSA, or an XDR named RUDDER",
    "throttle": f"RPM; an engine's rpm, unlike a shaft's, also needs {GEARING}",
}
_SPEED_UNITS = {"N": SPEEDS["kn"], "K": SPEEDS["km/h"], "S": SPEEDS["mph"], "M": 1.0}


def read_nmea_0183(text: str) -> Capture:
    library, capture = require("pynmeagps", "logs"), Capture("NMEA 0183", _SOURCES)
    summed = {name for name, checksum in SENTENCE.findall(text) if checksum}  # old instruments send none at all
    # Odd numbers are to starboard, and even ones to port.
    numbers = {int(number or 0) for number in re.findall(r"RPM,[SE],(\d{0,2}),[^$*\n]*,A", text)}
    engines, stamps = sorted(numbers, key=lambda number: number if number % 2 else -number), []
    for row, found in enumerate(map(SENTENCE.search, text.split("\n")), 1):
        if not found or found[1] not in _USED:
            continue
        try:
            message = library.NMEAReader.parse(found[0] + "*00" * (not found[2]), validate=int(found[1] in summed))
            fields, sender = vars(message), found[0][1:6]
            values = _meaning(found[1], fields, engines)
        except (library.exceptions.NMEAError, TypeError, ValueError):
            capture.garbled.append(row)
            continue
        valid = "V" not in [fields.get(flag) for flag in ("status", "valid", "mi", "stbdstatus")]
        capture.add(row, sender, values, valid and fields.get("quality") != 0 and fields.get("posMode") != "N")
        stamps.append((row, sender, " ".join([sender, *values]), str(fields.get("time", ""))))
    capture.times_s = _spread_times(pd.DataFrame(stamps, columns=["row", "sender", "kind", "clock"]).set_index("row"))
    return capture


def _meaning(sentence: str, fields: dict[str, Any], engines: list[int]) -> dict[str, Any]:
    def number(key: str, east_or_west: str = "") -> float:
        value = fields.get(key, "")
        return np.nan if value == "" else -value if fields.get(east_or_west) == "W" else value

    match sentence:
        case "RMC" | "GGA" | "GLL" | "GNS":
            return {"lat_deg": number("lat"), "lon_deg": number("lon"), "variation_deg": number("mv", "mvEW")}
        case "HDT" | "THS" | "VHW":
            return {"heading_deg": number({"HDT": "headingT", "THS": "headt", "VHW": "hdgT"}[sentence])}
        case "HDG" | "HDM":
            magnetic_deg = number("headingM") + np.nan_to_num(number("deviation", "deviationEW"))
            return {"magnetic_deg": magnetic_deg, "variation_deg": number("variation", "variationEW")}
        case "ROT":
            return {"yaw_rate_deg_s": number("rot") / 60}
        case "RSA":
            return {"rudder_deg": number("stbdangle")}
        case "XDR":
            keys = [key.replace("tdrid", "data") for key in fields if str(fields[key]).upper() == "RUDDER"]
            return {"rudder_deg": number(keys[0])} if keys else {}
        case "RPM":
            part = "shaft" if fields.get("source") == "S" else "engine"
            return {f"{part}_rpm_{engines.index(fields.get('engineshaftnum') or 0) + 1}": number("rpm")}
        case "MWD":
            return {"wind_speed_m_s": number("speedN") * SPEEDS["kn"], "wind_from_deg": number("dirT")}
        case "MWV" if fields.get("reference") == "R":
            speed_m_s = number("speed") * _SPEED_UNITS.get(fields.get("speedu", ""), np.nan)
            return {"apparent_speed_m_s": speed_m_s, "apparent_from_deg": number("angle")}
    return {}


def _spread_times(stamps: pd.DataFrame) -> dict[int, float]:
    """Only fixes have a time. The sentences of each kind that follow one are spread evenly until the next."""
    stamps["time_s"] = pd.to_timedelta(stamps["clock"], errors="coerce").dt.total_seconds()
    timed = stamps.dropna()
    if timed.empty:
        return {}
    clock_s = timed["time_s"][timed["sender"] == timed["sender"].mode()[0]]
    ticks_s = pd.Series(np.unwrap(clock_s, period=86_400), clock_s.index)[clock_s.diff() != 0]
    tick_s, lasts_s = (one.reindex(stamps.index, method="ffill") for one in (ticks_s, -ticks_s.diff(-1)))
    alike = stamps.groupby([tick_s, "kind"])
    counts, usual_s = alike["sender"].transform("size"), ticks_s.diff().median()
    # Across a silence they keep their usual rate.
    steps_s = np.fmin(
        lasts_s.where(lasts_s > 0) / counts, 2 * usual_s / counts.groupby(stamps["kind"]).transform("median")
    )
    own_s = ((stamps["time_s"] - tick_s + 43_200) % 86_400 - 43_200).fillna(0)
    return (tick_s + np.where(own_s != 0, own_s, alike.cumcount() * steps_s)).dropna().to_dict()
