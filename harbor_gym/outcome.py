"""How an episode ends."""

from enum import IntEnum


class Outcome(IntEnum):
    """`TIMEOUT` truncates an episode; every other ending terminates it."""

    RUNNING = 0
    SUCCESS = 1
    CRASH = 2
    OUT_OF_BOUNDS = 3
    CAPSIZED = 4
    ROUGH_RIDE = 5
    LATE = 6
    TIMEOUT = 7
    DIVERGED = 8
