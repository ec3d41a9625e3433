"""Everything that changes about one boat, as one record. A batch is an array of them."""

import numpy as np

MAX_ENGINES = 4  # screws and waterjets
MAX_DRIVES = MAX_ENGINES + 2  # and thrusters
MAX_CONTROLS = 18  # a joystick's three, the drives, five helms, the sail's two and the oars' two
MAX_FOILS = 10
STATIONS = 12
BUOYS = 2 * STATIONS


def record(*fields: str | tuple) -> np.dtype:
    """A structured type in which a bare name is a float."""
    return np.dtype([(field, "f8") if isinstance(field, str) else field for field in fields], align=True)


STATE = np.dtype(
    [
        ("time_s", "f8"),  # since the last reset
        ("north_m", "f8"),  # the centre of gravity
        ("east_m", "f8"),
        ("down_m", "f8"),
        ("attitude", "f8", (4,)),  # unit quaternion, body to world, scalar first
        ("velocity", "f8", (6,)),  # body axes, relative to the current; `frames.ground_velocity` adds it
        ("external_force", "f8", (6,)),
        # Actuators. With a joystick its three axes come first, and then the boat's own controls.
        ("orders", "f8", (MAX_CONTROLS,)),
        ("actuators", "f8", (MAX_CONTROLS,)),  # where each control's actuator now stands, on the control's scale
        ("shaft_rps", "f8", (MAX_ENGINES,)),
        ("gear", "f8", (MAX_ENGINES,)),  # the direction last engaged
        ("out_of_gear_s", "f8", (MAX_ENGINES,)),
        ("overload", "f8", (MAX_ENGINES,)),  # torque over the most that the engine can give
        ("ventilation", "f8", (MAX_ENGINES,)),  # 0 solid water, 1 drawing air
        ("propeller_grip", "f8", (MAX_ENGINES,)),  # share of the thrust it would give in deep water
        ("pump_share", "f8", (MAX_ENGINES,)),  # of a waterjet's top speed
        ("bucket", "f8", (MAX_ENGINES,)),  # 1 clear of the jet, 0 balanced, -1 full astern
        ("burst_owed_s", "f8", (MAX_ENGINES,)),  # seconds at idle that the joystick has asked for and not yet had
        ("foil_grip", "f8", (MAX_FOILS,)),  # immersed share of each of `model.foils`
        ("sail_fill", "f8"),  # 1 drawing, 0 luffing, -1 aback
        # Use of the drives since the last reset
        ("gear_reversals", "f8"),
        ("gear_engagements", "f8"),
        ("helm_travel_rad", "f8"),  # the mean over the steering controls
        ("energy_j", "f8"),  # shaft work
        # This episode's water and air
        ("gust_intensity", "f8"),
        ("water_density_kg_m3", "f8"),
        ("air_density_kg_m3", "f8"),
        ("mean_wind_m_s", "f8", (2,)),  # north, east; the way the air moves
        ("wind_m_s", "f8", (2,)),  # the same now, with gusts
        ("current_m_s", "f8", (2,)),
        ("gust_knots", "f8", (4,)),  # along and across the wind, at the last and the next whole second
        ("gust_knot_s", "f8"),
        # This episode's boat, as factors on the file's
        ("mass_scale", "f8"),
        ("drag_scale", "f8"),
        ("thrust_scale", "f8"),
        ("windage_scale", "f8"),
        ("in_neutral", "?"),  # nothing was ordered to push in the last step
        ("forefoot_is_dry", "?"),
        ("placed", "?"),  # moved by hand since the last substep, so that what the buoys remember is stale
        ("diverged", "?"),  # a substep gave a non-finite state; the boat stays where it last was until reset
        ("model", "i4"),  # which of the fleet's boats this is
        # Random streams. Only a reset advances `seed_stream`, and it keys the other two.
        ("seed_stream", "u8"),
        ("episode_stream", "u8"),
        ("gust_stream", "u8"),
        # A step with three degrees of freedom reads nothing from here on, so it need not be fetched.
        # The ride since the last reset, summed every substep (six degrees of freedom only)
        ("helm_acceleration_m_s2", "f8"),  # upwards, now
        ("felt_acceleration_m_s2", "f8"),  # the same, smoothed
        ("peak_acceleration_m_s2", "f8"),  # the most that was felt in the last step
        ("acceleration_squared_m2_s3", "f8"),
        ("roll_squared_s", "f8"),
        ("sickness_squared_m2_s3", "f8"),
        ("sickness_filter", "f8", (8,)),
        ("airborne_s", "f8"),
        ("ventilated_s", "f8"),
        ("slams", "f8"),
        ("slamming", "f8", (6,)),  # in the last substep
        ("buoy_added_m3", "f8", (BUOYS,)),  # the water that each buoy carried along in the last substep
        # This episode's weather as it was drawn
        ("wind_speed_m_s", "f8"),
        ("wind_from_rad", "f8"),
        ("current_speed_m_s", "f8"),
        ("current_to_rad", "f8"),
        ("wave_height_m", "f8"),
        ("wave_period_s", "f8"),
        ("wave_from_rad", "f8"),
    ],
    align=True,
)
