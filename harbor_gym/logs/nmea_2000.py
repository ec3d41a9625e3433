"""What the messages of NMEA 2000 mean. The nmea2000 library decodes them."""

import math
import re
from datetime import datetime
from typing import Any

import numpy as np

from harbor_gym.errors import require
from harbor_gym.logs.captures import GEARING, VARIATION, Capture

# How a line opens in the formats that have a time: canboat's, Yacht Devices' RAW, Actisense's ASCII and candump's.
_OPENINGS = r"\d{4}-[\d:.TZ-]+,\d,\d{5,6},", r"[\d:.]+ [RT] \w{8} ", r"A[\d.]+ \w{5} \w{5} ", r"\([\d.]+\) \w+ \w{8}#"
TIMED_LINE = re.compile(f"(?m)^({'|'.join(_OPENINGS)})")
_PGNS = [129025, 129029, 127250, 127258, 127251, 127245, 127488, 127493, 130306]
_SOURCES = {
    "lat": "PGN 129025 or 129029",
    "heading": f"PGN 127250; {VARIATION}",
    "steering": "PGN 127245",
    "throttle": f"PGN 127488 (the engine's rpm) with PGN 127493 (the gear). It needs {GEARING}",
}
_GEARS = {"Forward": 1, "Neutral": 0, "Reverse": -1}


def read_nmea_2000(text: str) -> Capture:
    decoder = require("nmea2000", "logs").NMEA2000Decoder(include_pgns=list(_PGNS))
    capture, seconds = Capture("NMEA 2000", _SOURCES), {}
    for row, line in enumerate(text.split("\n"), 1):
        try:
            if not TIMED_LINE.match(line) or not (message := decoder.decode(line)):
                continue
            # The library adds the time of Actisense's lines to that at which it reads them.
            moment = datetime.strptime(line.split()[0], "A%H%M%S.%f") if line[0] == "A" else message.timestamp
        except ValueError:
            capture.garbled.append(row)
            continue
        seconds[row] = (moment - datetime(2000, 1, 1)).total_seconds()
        capture.add(row, f"{message.PGN} of {message.source}", _meaning(message))
    capture.times_s = dict(zip(seconds, np.unwrap(list(seconds.values()), period=86_400), strict=True))
    return capture


def _meaning(message: Any) -> dict[str, Any]:
    fields = {field.id: field.value for field in message.fields}
    angles = {key: math.degrees(value) for key, value in fields.items() if isinstance(value, float)}
    instance, reference = message.fields[0].raw_value or 0, str(fields.get("reference"))  # engines count from port
    match message.PGN:
        case 129025 | 129029 if fields.get("method") != "no GNSS":
            return {"lat_deg": fields.get("latitude"), "lon_deg": fields.get("longitude")}
        case 127250 if reference != "True":
            magnetic_deg = angles.get("heading", math.nan) + angles.get("deviation", 0.0)
            return {"magnetic_deg": magnetic_deg, "variation_deg": angles.get("variation")}
        case 127250:
            return {"heading_deg": angles.get("heading")}
        case 127258:
            return {"variation_deg": angles.get("variation")}
        case 127251:
            return {"yaw_rate_deg_s": angles.get("rate")}
        case 127245:
            return {"rudder_deg": angles.get("position"), "rudder_order_deg": angles.get("angleOrder")}
        case 127488:
            return {f"engine_rpm_{instance + 1}": fields.get("speed")}
        case 127493:
            return {f"gear_{instance + 1}": _GEARS.get(fields.get("transmissionGear", ""))}
        case 130306 if reference == "Apparent" or "ground referenced to North" in reference:
            kind = "apparent" if reference == "Apparent" else "wind"
            return {f"{kind}_speed_m_s": fields.get("windSpeed"), f"{kind}_from_deg": angles.get("windAngle")}
    return {}
