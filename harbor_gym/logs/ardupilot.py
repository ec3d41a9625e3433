"""What the messages of an ArduPilot log mean. pymavlink decodes them."""

import io
import math
import os
from collections.abc import Iterator, Mapping
from contextlib import closing, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from harbor_gym.errors import InputError, require
from harbor_gym.logs.captures import Capture

# How each kind of log opens, and its reader. mavlink_connection is not used: it opens a socket for some names.
READERS = {
    rb"\xa3\x95": ("DFReader", "DFReader_binary"),
    rb"(?m)(.*\n){0,20}?FMT, ?\d+, ?\d+,": ("DFReader", "DFReader_text"),
    rb"(?s)\0[\0-\x07].{6}[\xfd\xfe]": ("mavutil", "mavlogfile"),
}
_USED = ["POS", "GPS", "ATT", "RCOU", "PARM", "GLOBAL_POSITION_INT", "ATTITUDE", "SERVO_OUTPUT_RAW", "PARAM_VALUE"]
_FUNCTIONS = {26: "steering", 70: "throttle", 73: "throttle_port", 74: "throttle_starboard"}
_SERVOS = "RCOU or SERVO_OUTPUT_RAW, on a servo channel with the parameters SERVOn_MIN, _TRIM, _MAX and _FUNCTION"
_SOURCES = {
    "lat": "POS, GPS or GLOBAL_POSITION_INT",
    "heading": "ATT or ATTITUDE",
    "steering": f"{_SERVOS} = 26. Without them, say as in --column steering=servo_1 --unit steering=-1500,x0.002",
    "throttle": f"{_SERVOS} = 70, or 73 and 74",
}


def read_ardupilot(path: Path, module: str, reader: str) -> Capture:
    capture, parameters = Capture("an ArduPilot log", _SOURCES), {}
    for row, (kind, time_s, fields) in enumerate(_messages(path, module, reader), 1):
        if fields:
            capture.times_s[row] = fields["TimeUS"] / 1e6 if "TimeUS" in fields else time_s
        match kind:
            case "BAD_DATA":
                capture.garbled.append(row)
            case "PARM" | "PARAM_VALUE":
                parameters[fields.get("Name", fields.get("param_id"))] = fields.get("Value", fields.get("param_value"))
            case "POS" | "GPS" if not fields.get("I"):  # of the first receiver
                place = {"lat_deg": fields.get("Lat"), "lon_deg": fields.get("Lng")}
                capture.add(row, kind, place, fields.get("Status", 3) >= 3)
            case "GLOBAL_POSITION_INT":
                capture.add(row, kind, {"lat_deg": fields["lat"] / 1e7, "lon_deg": fields["lon"] / 1e7})
            case "ATT" | "ATTITUDE":
                capture.add(row, kind, {"heading_deg": fields.get("Yaw", math.degrees(fields.get("yaw", math.nan)))})
            case "RCOU" | "SERVO_OUTPUT_RAW" if not fields.get("port"):
                pulses = {f"servo_{n}": fields.get(f"C{n}", fields.get(f"servo{n}_raw")) for n in range(1, 17)}
                capture.add(row, kind, {name: pulse_us for name, pulse_us in pulses.items() if pulse_us})
    for (name, sender), pulses_us in list(capture.readings.items()):
        servo: dict[str, Any] = {
            key: parameters.get(f"SERVO{name[6:]}_{key}") for key in ("MIN", "TRIM", "MAX", "FUNCTION")
        }
        if None not in servo.values() and (control := _FUNCTIONS.get(servo["FUNCTION"])):
            sign = -1 if parameters.get(f"SERVO{name[6:]}_REVERSED") else 1
            capture.readings[control, f"{sender} {name}"] = _shares(pulses_us, servo, sign)
    return capture


def _shares(pulses_us: Mapping[int, float], servo: Mapping[str, Any], sign: int) -> dict[int, float]:
    """Each side of the trim has its own travel, which may be none."""
    moved_us = np.array(list(pulses_us.values())) - servo["TRIM"]
    travel_us = np.where(moved_us > 0, servo["MAX"] - servo["TRIM"], servo["TRIM"] - servo["MIN"])
    return dict(zip(pulses_us, sign * np.clip(moved_us / np.maximum(travel_us, 1), -1, 1), strict=True))


def _messages(path: Path, module: str, reader: str) -> Iterator[tuple[str, float, dict[str, Any]]]:
    """One after another, since the reader's index stops at the first damage. That is yielded as BAD_DATA."""
    open_log, chatter = getattr(require(f"pymavlink.{module}", "logs"), reader), io.StringIO()
    os.environ["PYMAVLINK_FAST_INDEX"] = "0"  # that indexer prints a line for each damaged byte
    try:
        with redirect_stdout(chatter), redirect_stderr(chatter), closing(open_log(str(path))) as log:
            said = chatter.tell()
            while message := log.recv_msg():
                if said < (said := chatter.tell()):
                    yield "BAD_DATA", math.nan, {}
                yield message.get_type(), message._timestamp, message.to_dict() if message.get_type() in _USED else {}
    except Exception as error:  # it raises whatever a damaged byte leads to
        raise InputError(f"{path}: pymavlink cannot read this ArduPilot log: {error!r}") from None
