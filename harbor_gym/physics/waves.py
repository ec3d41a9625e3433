"""Trochoidal (Gerstner) waves on deep water, carried along by the current."""

import math

import numpy as np

from harbor_gym.jit.compiling import Record, inlined, nearest_whole, subroutine, vectorised
from harbor_gym.physics.algebra import Vector, larger
from harbor_gym.physics.state import BUOYS, record
from harbor_gym.physics.streams import uniform
from harbor_gym.specs.weather import GRAVITY_M_S2

COMPONENTS = 32
PEAK_ENHANCEMENT = 3.3
HIGHEST_OVER_PEAK_FREQUENCY = 3.0
_MAX_NEWTON_STEPS = 8
_TURN = 2.0 * math.pi
_GOLDEN = (math.sqrt(5.0) - 1.0) / 2.0

# What multiplies the cosine or sine of each component's phase, in the order `_sum_components` returns them.
_HEIGHT, _SHIFT_N, _SHIFT_E, _SLOPE_N, _SLOPE_E, _STRAIN_NN, _STRAIN_NE, _STRAIN_EE = range(8)
_VELOCITY_N, _VELOCITY_E, _VELOCITY_D, _ACCELERATION_N, _ACCELERATION_E, _ACCELERATION_D = range(8, 14)
_BOTTOM_ACCELERATION_D = 14

SEA = record(
    ("weights", "f4", (15, COMPONENTS)),
    ("turns_per_m", "f4", (2, COMPONENTS)),
    ("turns_at_focus", "f4", (COMPONENTS,)),
    ("turns_at_origin", "f8", (COMPONENTS,)),
    ("frequency_hz", "f8", (COMPONENTS,)),
    ("buoy_shift_m", "f8", (BUOYS, 2)),  # how far the water now at each buoy is from the centre of its orbit
    ("components", "i8"),
    "orbit_rise_m",  # orbit centres lie above the mean level
    "wavenumber_per_m",  # typical of the surface's curvature
)


def jonswap_shape(frequency_over_peak: np.ndarray) -> np.ndarray:
    f = frequency_over_peak
    width = np.where(f <= 1.0, 0.07, 0.09)
    return f**-5 * np.exp(-1.25 * f**-4) * PEAK_ENHANCEMENT ** np.exp(-0.5 * ((f - 1.0) / width) ** 2)


def _quantiles(values: np.ndarray, density: np.ndarray) -> np.ndarray:
    below = np.concatenate([[0.0], np.cumsum(density[1:] + density[:-1])])
    return np.interp(np.linspace(0.0, 1.0, 513), below / below[-1], values)


_FREQUENCIES = np.linspace(0.6, HIGHEST_OVER_PEAK_FREQUENCY, 2001)
_FREQUENCY_QUANTILES = _quantiles(_FREQUENCIES, jonswap_shape(_FREQUENCIES))
_ANGLES = np.linspace(-0.5 * np.pi, 0.5 * np.pi, 721)
_SPREAD_QUANTILES = _quantiles(_ANGLES, np.cos(_ANGLES) ** 2)


@inlined
def _quantile(table: np.ndarray, share: float) -> float:
    position = share * (len(table) - 1)
    index = min(int(position), len(table) - 2)
    return table[index] + (position - index) * (table[index + 1] - table[index])


@subroutine
def draw_sea(sea: Record, boat: Record, regular: bool, hull: Record) -> None:
    """New waves of the boat's height, period and direction."""
    sea.components = 0 if boat.wave_height_m <= 0.0 else 1 if regular else COMPONENTS
    sea.orbit_rise_m = 0.0
    for buoy in range(BUOYS):
        sea.buoy_shift_m[buoy, 0] = sea.buoy_shift_m[buoy, 1] = 0.0
    fourth_powers = 0.0
    spread_share = uniform(boat, 0.0, 1.0)
    for j in range(sea.components):
        amplitude, hertz, turns = 0.5 * boat.wave_height_m, 1.0 / boat.wave_period_s, 0.0
        towards = boat.wave_from_rad + math.pi
        if not regular:
            # Components carry equal energy, so the significant height is exact and the peak is finely resolved.
            amplitude = 0.25 * boat.wave_height_m * math.sqrt(2.0 / COMPONENTS)
            hertz *= _quantile(_FREQUENCY_QUANTILES, uniform(boat, j, j + 1.0) / COMPONENTS)
            spread_share += _GOLDEN
            spread_share -= math.floor(spread_share)
            towards += _quantile(_SPREAD_QUANTILES, spread_share)
            turns = uniform(boat, 0.0, 1.0)
        k = _set_component(sea, j, amplitude, hertz, towards, hull)
        sea.turns_at_origin[j] = turns
        sea.orbit_rise_m += 0.5 * k * amplitude * amplitude
        fourth_powers += k * k * k * k / sea.components
    sea.wavenumber_per_m = math.sqrt(math.sqrt(fourth_powers))


@inlined
def _set_component(sea: Record, j: int, amplitude: float, hertz: float, towards: float, hull: Record) -> float:
    omega = _TURN * hertz
    k = omega * omega / GRAVITY_M_S2
    north, east = math.cos(towards), math.sin(towards)
    sea.frequency_hz[j] = hertz
    sea.turns_per_m[0, j], sea.turns_per_m[1, j] = k * north / _TURN, k * east / _TURN
    # Pressure acts on the displaced volume as the water moves at its centre; heave is driven at the hull's bottom.
    slope, speed = -amplitude * k, amplitude * omega * math.exp(-k * hull.buoyancy_depth_m)
    bottom_speed = amplitude * omega * math.exp(-k * hull.bottom_depth_m)
    weights = (
        amplitude, -amplitude * north, -amplitude * east, slope * north, slope * east,
        slope * north * north, slope * north * east, slope * east * east,
        speed * north, speed * east, -bottom_speed,
        omega * speed * north, omega * speed * east, omega * speed, omega * bottom_speed,
    )  # fmt: skip
    for row in range(len(weights)):
        sea.weights[row, j] = weights[row]
    return k


@vectorised
def focus(sea: Record, boat: Record, north_m: float, east_m: float) -> None:
    """Reduce the phases about one point in float64, so that float32 serves near it however long the voyage."""
    north = north_m - boat.current_m_s[0] * boat.time_s
    east = east_m - boat.current_m_s[1] * boat.time_s
    time_s = boat.time_s
    for j in range(sea.components):
        turns = sea.turns_at_origin[j] + sea.turns_per_m[0, j] * north + sea.turns_per_m[1, j] * east
        turns -= sea.frequency_hz[j] * time_s
        sea.turns_at_focus[j] = turns - nearest_whole(turns)


@vectorised
def _sum_components(sea: Record, north: np.float32, east: np.float32) -> tuple:
    f4 = np.float32
    height = shift_n = shift_e = slope_n = slope_e = strain_nn = strain_ne = strain_ee = f4(0)
    velocity_n = velocity_e = velocity_d = acceleration_n = acceleration_e = acceleration_d = bottom_d = f4(0)
    weights, turns_per_m, turns_at_focus = sea.weights, sea.turns_per_m, sea.turns_at_focus
    for j in range(sea.components):
        t = turns_at_focus[j] + turns_per_m[0, j] * north + turns_per_m[1, j] * east
        t -= nearest_whole(t)
        s = t * t
        # Least-squares polynomials over one turn, within 5e-5.
        sin = t * (
            f4(6.2830541) + s * (f4(-41.331123) + s * (f4(81.365499) + s * (f4(-74.470978) + s * f4(32.768902))))
        )
        cos = f4(0.99995902) + s * (f4(-19.730942) + s * (f4(64.671442) + s * (f4(-82.390806) + s * f4(45.621051))))
        height += weights[_HEIGHT, j] * cos
        shift_n += weights[_SHIFT_N, j] * sin
        shift_e += weights[_SHIFT_E, j] * sin
        slope_n += weights[_SLOPE_N, j] * sin
        slope_e += weights[_SLOPE_E, j] * sin
        strain_nn += weights[_STRAIN_NN, j] * cos
        strain_ne += weights[_STRAIN_NE, j] * cos
        strain_ee += weights[_STRAIN_EE, j] * cos
        velocity_n += weights[_VELOCITY_N, j] * cos
        velocity_e += weights[_VELOCITY_E, j] * cos
        velocity_d += weights[_VELOCITY_D, j] * sin
        acceleration_n += weights[_ACCELERATION_N, j] * sin
        acceleration_e += weights[_ACCELERATION_E, j] * sin
        acceleration_d += weights[_ACCELERATION_D, j] * cos
        bottom_d += weights[_BOTTOM_ACCELERATION_D, j] * cos
    return (
        height, shift_n, shift_e, slope_n, slope_e, strain_nn, strain_ne, strain_ee,
        velocity_n, velocity_e, velocity_d, acceleration_n, acceleration_e, acceleration_d, bottom_d,
    )  # fmt: skip


@inlined
def sample(
    sea: Record, north: float, east: float, shift_n: float, shift_e: float, tolerance_rad: float
) -> tuple[Vector, tuple[float, float], Vector, Vector, float]:
    """The water above a point, given from the focus: height and slopes, shift, velocity, acceleration, and
    downward acceleration at the hull's bottom.

    That water has been shifted sideways from the centre of its orbit. Newton's method finds the shift from a guess,
    and stops once its last correction is under `tolerance_rad` of phase; the error left is about the square of that.
    """
    for _ in range(_MAX_NEWTON_STEPS):
        sums = _sum_components(sea, np.float32(north - shift_n), np.float32(east - shift_e))
        nn, ne, ee = 1.0 + sums[_STRAIN_NN], np.float64(sums[_STRAIN_NE]), 1.0 + sums[_STRAIN_EE]
        # The floor matters only where the crests of a random sea pile up into a breaker.
        scale = 1.0 / larger(nn * ee - ne * ne, 0.3)
        miss_n, miss_e = shift_n - sums[_SHIFT_N], shift_e - sums[_SHIFT_E]
        step_n, step_e = (ee * miss_n - ne * miss_e) * scale, (nn * miss_e - ne * miss_n) * scale
        shift_n, shift_e = shift_n - step_n, shift_e - step_e
        if (step_n * step_n + step_e * step_e) * sea.wavenumber_per_m**2 < tolerance_rad * tolerance_rad:
            break
    surface = (
        sea.orbit_rise_m + sums[_HEIGHT] + sums[_SLOPE_N] * step_n + sums[_SLOPE_E] * step_e,
        (ee * sums[_SLOPE_N] - ne * sums[_SLOPE_E]) * scale,
        (nn * sums[_SLOPE_E] - ne * sums[_SLOPE_N]) * scale,
    )
    velocity, acceleration = _vector(sums, _VELOCITY_N), _vector(sums, _ACCELERATION_N)
    return surface, (shift_n, shift_e), velocity, acceleration, np.float64(sums[_BOTTOM_ACCELERATION_D])


@inlined
def _vector(sums: tuple, first: int) -> Vector:
    return np.float64(sums[first]), np.float64(sums[first + 1]), np.float64(sums[first + 2])


@subroutine
def height_near_focus(sea: Record, north: float, east: float) -> float:
    """Metres above the calm surface at a point given from the last `focus`."""
    return sample(sea, north, east, 0.0, 0.0, 0.02)[0][0]


@inlined
def sea_of(seas: np.ndarray | None, index: int) -> Record | None:
    """In flat water the whole batch shares one empty record. With `dof=3` there is none."""
    return None if seas is None else seas[index if len(seas) > 1 else 0]


@inlined
def has_own_sea(seas: np.ndarray | None, boats: int) -> bool:
    return False if seas is None else len(seas) == boats
