"""Random numbers. Each boat has its own streams, so results depend on neither batch size nor threads."""

import math

import numpy as np

from harbor_gym.jit.compiling import Record, inlined

STRIDE = np.uint64(0x9E3779B97F4A7C15)


@inlined
def scramble(counter: np.uint64) -> np.uint64:
    """The SplitMix64 output function: 64 well-mixed bits from a counter."""
    bits = (counter ^ (counter >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@inlined
def next_bits(boat: Record) -> np.uint64:
    """The next 64 bits of this episode's stream."""
    boat.episode_stream += STRIDE
    return scramble(boat.episode_stream)


@inlined
def uniform(boat: Record, low: float, high: float) -> float:
    return low + (high - low) * (np.float64(next_bits(boat) >> np.uint64(11)) * 2.0**-53)


@inlined
def bell(bits: np.uint64) -> float:
    """Nearly normal with unit variance, and never beyond 3.47: the sum of four 16-bit uniforms."""
    total = 0.0
    for shift in range(0, 64, 16):
        total += np.float64((bits >> np.uint64(shift)) & np.uint64(0xFFFF))
    return (total / 65535.0 - 2.0) * math.sqrt(3.0)


@inlined
def error_streams(key: np.uint64, time_s: float) -> tuple[np.uint64, np.uint64]:
    """For the bias and the noise of sensors. They follow from the episode and its clock, so reading twice is safe."""
    bias = scramble(key)
    return bias, scramble(bias + np.uint64(time_s * 1000.0 + 0.5))


@inlined
def sensor_error(streams: tuple[np.uint64, np.uint64], sensor: int, noise: float, bias: float) -> float:
    offset = np.uint64(sensor + 1) * STRIDE
    return bias * bell(scramble(streams[0] + offset)) + noise * bell(scramble(streams[1] + offset))
