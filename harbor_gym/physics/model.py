"""Everything constant about a kind of boat, as one record. Places are in body axes from the centre of gravity."""

from harbor_gym.physics.immersion import WETTED
from harbor_gym.physics.state import BUOYS, MAX_CONTROLS, MAX_DRIVES, MAX_ENGINES, MAX_FOILS, STATIONS, record
from harbor_gym.specs.fittings import MmgRudder, MmgWake
from harbor_gym.specs.hull import Damping, MmgHull

MAX_VERTICES = 32
MAX_HULL_CORNERS = 12
OAR_GROUPS = 4  # on each side
PROPELLER_CURVE_STEPS = 1024
RESISTANCE_STEPS = 256
SCREW, JET, THRUSTER, HELM, SAIL_GEAR, OAR_BANKS = range(6)  # the kinds of actuator, in the order of the table


BUOY = record(
    "x_m",
    "y_m",  # where it meets the calm surface, which is where the sea is sampled
    "z_m",
    "hull_y_m",  # the centreline of the hull it belongs to
    "side",  # which way its bottom faces: -1 port, 1 starboard, 0 both
    "keel_slope",
    "cross_flow_drag",
    ("vertices", "i8"),
    ("vertex_y_m", "f8", (MAX_VERTICES,)),
    ("vertex_z_m", "f8", (MAX_VERTICES,)),
    ("skin_m", "f8", (MAX_VERTICES,)),  # length of the edge that ends at each vertex; 0 along the centreline
)

HULL = record(
    "length_m",
    "depth_m",
    "buoyancy_depth_m",  # of the centre of buoyancy, at rest
    "bottom_depth_m",  # displaced volume over waterplane area
    "centre_x_m",  # amidships
    "strip_m",  # the length of hull that each buoy stands for
    "hulls",
    ("stations", "i8"),
    "surge_added_share",  # of the displaced water
    "roll_damping_m5_s",  # like every figure in m3 or m5, per unit water density
    "unit_froude_m_s",
    "trailing_lift_share",  # of slender-body theory's
    "beam_lift_place",  # from 0 at the trailing end to 1 at the leading end
    "chine_beam_m",  # 0 for a hull that does not plane
    "deadrise_deg",
    "deadrise_tan",
    ("has_mmg", "?"),
    ("has_damping", "?"),
    ("has_resistance", "?"),  # measured
    ("has_added_mass", "?"),
    ("cross_flow_kept", "f8", (2,)),  # 1 or 0, for the strips' side force and their moment, beside measured damping
    "munk_share",  # of the turning forces of the added mass
    ("least_yaw_damping_kg_m", "f8", (2,)),  # for each m/s ahead and astern, beside measured damping
    "mmg_area_m2",
    "mmg_length_m",
    ("mmg", record(*MmgHull.model_fields)),
    ("damping", record(*Damping.model_fields)),
    ("measured_added", "f8", (4,)),  # surge, sway, sway-yaw, yaw
    ("station_x_m", "f8", (STATIONS,)),
    # Against Fn / (1 + Fn): friction coefficient, and wave-making resistance per displaced volume and speed squared.
    ("resistance", "f8", (RESISTANCE_STEPS + 1, 2)),
    ("buoys", BUOY, (BUOYS,)),
)

# Screws and jets are engines, and engines and thrusters are drives. An engine's row is also its index in the state.
ACTUATOR = record(
    ("kind", "i8"),
    ("control", "i8"),  # its column
    ("follows", "?"),  # an earlier row has the same control
    ("circles", "?"),  # it turns all the way round
    ("helm", "i8"),  # the column that turns it, or -1
    ("is_usual", "?"),  # it is turned by the first helm, and stands aft
    "range_rad",  # at full helm; negative for what stands forward and so turns the other way
    "rate_per_s",  # of a helm or a bucket, on its own scale
    "lag_s",
    "idle_share",  # 0 unless the simulation asks for idle
    ("place_m", "f8", (3,)),
    ("buoy", "i8"),  # the nearest, whose view of the sea it shares
    ("source", "i8"),  # its row in the report of forces
    "radius_m",  # of the screw, nozzle or tunnel
    ("bollard_n", "f8", (2,)),  # ahead and astern, at a full speed that a screw may lack the torque to reach
    "power_w",  # this and the next are a jet's or a thruster's, at full throttle and at rest
    "jet_m_s",
    "intake_z_m",
)

# A drive as the joystick sees it, in the units of `allocation.py`. Pairs of rows are ahead, then astern.
ALLOCATED = record(
    ("vectored", "?"),  # it has a helm to itself
    ("circles", "?"),  # and that turns all the way round
    ("arm", "f8", (2,)),  # from the point that the boat is pushed sideways through
    ("direction", "f8", (2, 2)),
    ("limit", "f8", (2,)),
    ("reach", "f8", (2,)),  # cosine and sine of half the sector that it may be turned in
    "least_throttle",
    "burst_s",
)

JOYSTICK = record(
    "unit_n",
    ("full", "f8", (3, 2)),  # what a full stick asks for on each axis, each way
    "steadying_s",  # yaw stick for each rad/s of turn, at full sway
    "helm_rate_per_s",
    ("wheel", "i8"),  # the column of the steering that no one drive has to itself, or -1
    "full_wheel",
    "wheel_m_s",
    ("drives", ALLOCATED, (MAX_DRIVES,)),
)

PROPELLER = record(
    ("axis", "f8", (3,)),
    ("has_mmg", "?"),
    "hand",  # 1 right, -1 left
    "diameter_m",
    "disc_m2",
    "max_rps",
    "per_max_rps",  # reciprocals, because a substep spends much of its time waiting for divisions
    "per_max_torque",
    "freewheel_turns_per_m",
    "gear_pause_s",
    "wake_fraction",
    "thrust_deduction",
    "prop_walk",
    "drag_area_m2",
    ("mmg", record(*MmgWake.model_fields)),
    ("curve", "f8", (PROPELLER_CURVE_STEPS + 1, 2)),  # CT and CQ once round the four quadrants
)

FOIL = record(
    ("place_m", "f8", (3,)),
    ("buoy", "i8"),
    ("propeller", "i8"),  # the one whose slipstream it is in, or -1
    ("helm", "i8"),  # this and the next two as for an actuator
    ("is_usual", "?"),
    "range_rad",
    ("has_mmg", "?"),
    "area_m2",
    "span_m",
    "lift_slope",
    "stall_sine",
    "suction",  # share of the ideal leading-edge thrust that is left after induced drag
    "slipstream_share",
    "slipstream_growth",
    "straightening",  # share of the sideways flow that the hull lets reach it
    ("mmg", record(*MmgRudder.model_fields)),
)

WINDAGE = record(
    "side_area_m2", "front_area_m2", "centre_x_m", "centre_z_m", "side_drag", "bow_drag", "stern_drag", "cross_force"
)

SAIL = record(
    ("control", "i8"),  # the first of its two control columns, or -1
    ("square", "?"),
    "area_m2",
    "aspect",  # effective, at full hoist
    "centre_x_m",
    "foot_z_m",
    "centre_above_foot_m",
    "swing_m",  # from the centre of effort forward to the axis that it swings about
    "max_angle_rad",
    "angle_per_s",  # both rates are on the controls' scale
    "hoist_per_s",
    "luff_sine",  # of the least angle of attack at which it is full
    "camber_rad",
    "most_lift",
    "eased_loss",  # share that drags instead of lifting, with the boom square to the hull
    "least_drag",
)

OARS = record(
    ("control", "i8"),  # the first of its two control columns, or -1
    "group_power_w",  # what reaches the hull at full effort
    "reach_m",  # how far below its usual level a blade can still find water
    ("blade_m", "f8", (2, OAR_GROUPS, 3)),  # port, then starboard
    ("oarport_m", "f8", (2, OAR_GROUPS, 3)),
    ("buoy", "i8", (2, OAR_GROUPS)),
)

# The hull as contact sees it: a convex outline in the level plane, with a fender all round.
OUTLINE = record(
    "mass_kg",  # for which the fenders are sized
    "fender_m",
    "radius_m",
    ("box_m", "f4", (3,)),  # around the hull: its centre ahead of the centre of gravity, half length, half beam
    ("count", "i8"),
    ("corners", "f8", (MAX_HULL_CORNERS + 1, 2)),  # clockwise from above, with the first repeated
    ("normals", "f8", (MAX_HULL_CORNERS, 2)),
)

MODEL = record(
    ("free", "?"),  # six degrees of freedom
    "step_s",
    "travel_m",  # the farthest any part of the hull may move in a substep
    "mass_kg",
    ("gyradii_squared_m2", "f8", (3,)),
    "rest_down_m",
    "rest_pitch_rad",
    "waterplane_m2",
    ("helm_m", "f8", (3,)),
    ("control_count", "i8"),  # of those that a step is given
    ("pushes", "u1", (MAX_CONTROLS,)),  # which of them take the boat out of neutral
    ("first_helm", "i8"),  # its column, or 0
    "helm_range_rad",
    "travel_per_helm_rad",
    ("engine_count", "i8"),
    ("drive_count", "i8"),
    ("actuator_count", "i8"),
    ("foil_count", "i8"),
    ("outline", OUTLINE),
    ("windage", WINDAGE),
    ("actuators", ACTUATOR, (MAX_CONTROLS,)),
    ("joystick", JOYSTICK),
    ("sail", SAIL),
    ("oars", OARS),
    ("foils", FOIL, (MAX_FOILS,)),
    ("calm", WETTED),  # how it lies at rest
    ("hull", HULL),
    ("propellers", PROPELLER, (MAX_ENGINES,)),
)
