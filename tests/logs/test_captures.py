"""One run, as instruments and autopilots record it."""

import io
import math
import struct
from functools import reduce

import numpy as np
import pytest
from pymavlink.dialects.v20 import ardupilotmega

import harbor_gym as hg
from harbor_gym.logs.trial import load_trial
from scripts.validation.made_logs import make_runs
from tests.commands import refusal
from tests.logs.runs import clock, on_earth, text_of

KNOTS = 3600 / 1852
BOAT = hg.load_boat("runabout")
SPEC = BOAT.spec


def rows_of(columns):
    table = on_earth(columns) | {"clock": clock(columns, "%H:%M:%S.%f")["time_s"]}
    table["stamp"] = clock(columns, "%Y-%m-%dT%H:%M:%S.%f")["time_s"]
    return [dict(zip(table, values, strict=True)) for values in zip(*table.values(), strict=True)]


@pytest.fixture
def assert_gives_the_run(columns, tmp_path):
    def read(content, renamed=(), units=(), **settings):
        (tmp_path / "run").write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_trial(BOAT, [tmp_path / "run"], 5, dict(renamed), 0j, settings, dict(units))

    def compare(content, has_wind=True, **options):
        """Returns the warnings."""
        got, clean = (trial := read(content, **options)).windows, read(text_of(columns)).windows
        assert 0 <= len(clean) - len(got) <= 1
        clean = clean[np.arange(len(got))]
        assert got.controls == pytest.approx(clean.controls, abs=0.003)
        assert got.places_m == pytest.approx(clean.places_m, abs=0.05)
        assert np.exp(1j * got.headings_rad) == pytest.approx(np.exp(1j * clean.headings_rad), abs=0.003)
        assert got.turn_rad_s == pytest.approx(clean.turn_rad_s, abs=0.05)
        assert not has_wind or got.wind_m_s == pytest.approx(clean.wind_m_s, abs=0.2)
        return trial.warnings

    return compare


def rpm_of(row):
    return row["throttle"] * SPEC.propeller[0].max_shaft_rpm


def rudder_deg(row):
    return row["steering"] * SPEC.steering.max_angle_deg


def summed(body):
    return f"${body}*{reduce(int.__xor__, body.encode()):02X}\r\n"


def fix(row):
    lat, lon = abs(row["lat_deg"]), abs(row["lon_deg"])
    place = f"{int(lat):02}{lat % 1 * 60:09.6f},S,{int(lon):03}{lon % 1 * 60:09.6f},{'EW'[int(row['lon_deg'] < 0)]}"
    return f"GPRMC,{row['clock'].replace(':', '')[:9]},A,{place},,,010524,21.5,W,A"


def apparent_wind(row):
    air = row["wind_speed_m_s"] * np.exp(1j * np.radians(row["wind_from_deg"] - row["heading_deg"]))
    air += row["surge_m_s"] + 1j * row["sway_m_s"]
    return f"WIMWV,{np.degrees(np.angle(air)) % 360:.1f},R,{abs(air) * KNOTS:.2f},N,A"


SENTENCES = {
    "fix": fix,
    "heading": lambda row: f"HEHDT,{row['heading_deg']},T",
    "rudder": lambda row: f"IIRSA,{rudder_deg(row):.2f},A,,V",
    "rpm": lambda row: f"IIRPM,S,1,{rpm_of(row):.1f},,A",
    "wind": lambda row: f"WIMWD,{row['wind_from_deg']},T,,M,{row['wind_speed_m_s'] * KNOTS:.2f},N,,M",
}
OTHER_SENTENCES = {
    "the usual": {},
    "fixes at a fifth of the rate": {"fix": lambda row: round(10 * row["time_s"]) % 5 == 0 and fix(row)},
    "a magnetic compass": {"heading": lambda row: f"HCHDG,{(row['heading_deg'] + 19.5) % 360:.2f},2.0,E,,"},
    "the rudder in XDR": {"rudder": lambda row: f"IIXDR,C,10.7,C,AIRTEMP,A,{rudder_deg(row):.2f},D,RUDDER"},
    "the apparent wind": {"wind": apparent_wind},
    "a rate of turn": {"turn": lambda row: f"TIROT,{60 * row['yaw_rate_deg_s']:.1f},A"},
    "a slower compass as well": {"other": lambda row: row["time_s"] % 1 == 0 and "IIHDT,5.0,T"},
}


def nmea_0183(columns, **changed):
    writers = [write for write in (SENTENCES | changed).values() if write]
    return "".join(summed(body) for row in rows_of(columns) for write in writers if (body := write(row)))


@pytest.mark.parametrize("way", OTHER_SENTENCES)
def test_nmea_0183_gives_the_run(way, columns, assert_gives_the_run):
    assert assert_gives_the_run(nmea_0183(columns, **OTHER_SENTENCES[way])) == []


def test_garbled_and_void_sentences_are_counted(columns, assert_gives_the_run):
    lines = nmea_0183(columns).splitlines(keepends=True)
    lines[1001], lines[1006] = lines[1001].replace("HDT,", "HDT,1"), lines[1006][:9] + "\n"
    lines[1500] = summed(lines[1500][1:-5].replace(",A,41", ",V,42"))
    garbled, void = assert_gives_the_run("".join(f"12:00:00 {line}" for line in lines))
    assert "garbled parts of NMEA 0183 were left out: 2, the first in row 1002" in garbled
    assert '"not available" were set aside: 1, the first in row 1501' in void


def test_missing_levers_are_named_with_their_sentences(columns, replay):
    message = replay(nmea_0183(columns, rpm=None, rudder=None), command=refusal)
    assert "'throttle', which NMEA 0183 gives in RPM" in message
    assert "'steering', which NMEA 0183 gives in RSA" in message


def test_odd_shafts_are_to_starboard_and_an_unused_control_can_be_set(replay):
    boat = hg.load_boat("otter")
    (made,), top_rpm = make_runs(boat, 1, 60, noise=0), boat.spec.propeller[0].max_shaft_rpm
    shafts = {
        "rudder": lambda row: f"IIRPM,S,1,{row['throttle_starboard'] * top_rpm:.1f},,A",
        "rpm": lambda row: f"IIRPM,S,2,{row['throttle_port'] * top_rpm:.1f},,A",
    }
    assert replay(nmea_0183(made, **shafts), boat="otter")["model"]["heading_deg"] < 1
    half = nmea_0183(made, **shafts | {"rudder": None})
    assert "no column 'throttle_starboard'" in replay(half, command=refusal, boat="otter")
    stopped = replay(half, "--set", "throttle_starboard=0", "--unchecked", boat="otter")
    assert stopped["model"]["heading_deg"] > 10


def frames(row, gear=True):
    def angle(degrees):
        return round(math.radians(degrees) * 1e4)

    yield 129025, struct.pack("<ii", round(row["lat_deg"] * 1e7), round(row["lon_deg"] * 1e7))
    yield 127250, struct.pack("<BHhhB", 255, angle((row["heading_deg"] - 21) % 360), 32767, angle(21), 253)
    yield 127245, struct.pack("<BBhhH", 0, 248, 32767, angle(rudder_deg(row)), 65535)
    yield 127488, struct.pack("<BHHbH", 0, round(4 * 2 * abs(rpm_of(row))), 65535, 127, 65535)
    yield 130306, struct.pack("<BHHBH", 0, round(row["wind_speed_m_s"] * 100), angle(row["wind_from_deg"]), 248, 65535)
    if gear:
        yield 127493, bytes([0, 253 - int(np.sign(row["throttle"]))]) + b"\xff" * 6


LINES = {
    "canboat": lambda row, pgn, data: f"{row['stamp'][:-3]}Z,2,{pgn},1,255,8,{data.hex(',')}",
    "Yacht Devices": lambda row, pgn, data: f"{row['clock'][:-3]} R {2 << 26 | pgn << 8 | 1:08X} {data.hex(' ')}",
    "Actisense": lambda row, pgn, data: f"A{row['clock'].replace(':', '')[:-3]} 01FF2 {pgn:05X} {data.hex()}",
    "candump": lambda row, pgn, data: f"({1.7e9 + row['time_s']:.6f}) can0 {2 << 26 | pgn << 8 | 1:08X}#{data.hex()}",
}


def nmea_2000(columns, form="canboat", gear=True):
    return "".join(LINES[form](row, *frame) + "\n" for row in rows_of(columns) for frame in frames(row, gear))


@pytest.mark.parametrize("form", LINES)
def test_nmea_2000_gives_the_run(form, columns, assert_gives_the_run):
    assert assert_gives_the_run(nmea_2000(columns, form), gear_ratio=2) == []


def test_an_engines_rpm_needs_its_gear_and_its_ratio(columns, replay):
    assert "--set gear_ratio=" in replay(nmea_2000(columns), command=refusal)
    assert "PGN 127493" in replay(nmea_2000(columns, gear=False), "--set", "gear_ratio=2", command=refusal)


PARAMETERS = {"1_FUNCTION": 26, "1_MIN": 1000, "1_TRIM": 1500, "1_MAX": 2000, "1_REVERSED": 1}
PARAMETERS |= {"3_FUNCTION": 70, "3_MIN": 900, "3_TRIM": 1400, "3_MAX": 2200}
# Each message's format in ArduPilot's letters and in struct's, its columns, and what they are scaled by.
FORMATS = {
    "PARM": ("QNf", "Q16sf", "TimeUS,Name,Value", (1, 1, 1)),
    "POS": ("QLL", "Qii", "TimeUS,Lat,Lng", (1, 1e7, 1e7)),
    "ATT": ("QC", "QH", "TimeUS,Yaw", (1, 100)),
    "RCOU": ("QHHH", "QHHH", "TimeUS,C1,C2,C3", (1, 1, 1, 1)),
}


def pulses_us(row):
    return round(1500 - 500 * row["steering"]), 0, round(np.interp(row["throttle"], (-1, 0, 1), (900, 1400, 2200)))


def messages(columns, parameters):
    yield from (("PARM", 1, f"SERVO{key}", value) for key, value in parameters.items())
    for row in rows_of(columns):
        time_us = round(1e6 * row["time_s"]) + 5_000_000
        yield "POS", time_us, row["lat_deg"], row["lon_deg"]
        yield "ATT", time_us, row["heading_deg"]
        yield "RCOU", time_us, *pulses_us(row)


def as_text(columns, parameters=PARAMETERS):
    lines = [("FMT", 128, 89, "FMT", "BBnNZ", "Type,Length,Name,Format,Columns")]
    lines += [("FMT", n, 20, name, form[0], form[2]) for n, (name, form) in enumerate(FORMATS.items())]
    return "".join(", ".join(map(str, line)) + "\n" for line in [*lines, *messages(columns, parameters)])


def as_binary(columns):
    content = b""
    for number, (name, (letters, packed, titles, _)) in enumerate(FORMATS.items()):
        words = (word.encode() for word in (name, letters, titles))
        content += b"\xa3\x95\x80" + struct.pack("<BB4s16s64s", number, 3 + struct.calcsize(f"<{packed}"), *words)
    for name, *values in messages(columns, PARAMETERS):
        _, packed, _, scales = FORMATS[name]
        values = [v.encode() if isinstance(v, str) else round(v * k) for v, k in zip(values, scales, strict=True)]
        content += bytes([0xA3, 0x95, list(FORMATS).index(name)]) + struct.pack(f"<{packed}", *values)
    return content


def as_telemetry(columns):
    link = ardupilotmega.MAVLink(file := io.BytesIO(), 1, 1)
    for name, time_us, *values in messages(columns, PARAMETERS):
        file.write(struct.pack(">Q", 1_714_600_000_000_000 + time_us))
        match name:
            case "PARM":
                link.param_value_send(values[0].encode(), values[1], 9, 9, 0)
            case "POS":
                link.global_position_int_send(0, *(round(1e7 * degrees) for degrees in values), *[0] * 6)
            case "ATT":
                link.attitude_send(0, 0, 0, math.radians(values[0]), 0, 0, 0)
            case "RCOU":
                link.servo_output_raw_send(0, 0, *values, *[0] * 5)
    return file.getvalue()


@pytest.mark.parametrize("write", [as_text, as_binary, as_telemetry])
def test_ardupilot_gives_the_run(write, columns, assert_gives_the_run):
    assert assert_gives_the_run(write(columns), has_wind=False) == []


def test_a_log_that_was_cut_off_gives_what_it_has(columns, replay):
    content = as_binary(columns)
    assert 20 < replay(content[: len(content) // 2 + 3])["windows"] < 25


def test_damage_in_a_binary_log_loses_only_what_is_damaged(columns, assert_gives_the_run):
    content = as_binary(columns)
    damage = content.index(b"\xa3\x95\x02", len(content) // 2)
    (warning,) = assert_gives_the_run(content[:damage] + b"\xa3\x95\x34" + bytes(40) + content[damage:], False)
    assert "garbled parts of an ArduPilot log were left out: 1," in warning


def test_a_servo_without_parameters_is_asked_for(columns, replay, assert_gives_the_run):
    text = as_text(columns, {key: value for key, value in PARAMETERS.items() if key[0] == "3"})
    assert "--column steering=servo_1 --unit" in replay(text, command=refusal)
    assert_gives_the_run(text, False, renamed={"steering": "servo_1"}, units={"steering": "-1500,x-0.002"})


def test_a_table_that_quotes_a_sentence_is_still_a_table(columns, assert_gives_the_run):
    assert_gives_the_run(summed("GPZDA,195719,16,04,14,-02,00") + text_of(columns))
