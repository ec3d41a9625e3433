"""The settings and reward weights that several harbour ids share."""

from typing import Any

LIGHT_AIR: dict[str, Any] = {
    "boat": "runabout",
    "harbor": "marina",
    "wind_speed_m_s": (0.0, 3.0),
    "wind_from_deg": (0.0, 360.0),
    "current_speed_m_s": (0.0, 0.1),
    "current_to_deg": (0.0, 360.0),
    "wave_period_s": "matching",
    "wave_from_deg": (0.0, 360.0),
}
BREEZE = LIGHT_AIR | {"wind_speed_m_s": (4.0, 8.0), "gust_intensity": 0.12, "current_speed_m_s": (0.0, 0.2)}
REAL_BOAT = {"idle": True, "mass_spread": 0.15, "drag_spread": 0.2, "thrust_spread": 0.15, "windage_spread": 0.2}
REAL_DELAY = {"action_delay_s": (0.0, 0.8)}

WEIGHTS = {"progress": 1.0, "time": -0.01, "contact": -0.5, "success": 5.0, "crash": -3.0, "out_of_bounds": -3.0}
# With the usual weights a beginner, who crashes at most tries in a breeze, learns to wait outside the slip.
BREEZE_WEIGHTS = WEIGHTS | {"time": -0.02, "contact": -0.3, "crash": -1.5}
# Were a crash dearer than trying earns, a beginner would learn to wait outside.
SEAMAN_WEIGHTS = WEIGHTS | {
    "contact": -0.25,
    "crash": -1.0,
    "gear_reversal": -0.12,
    "gear_engagement": -0.036,
    "helm": -0.046,
    "overspeed": -0.3,
}
