"""A batch of boats: owns the arrays, checks what it is given, and calls the kernel."""

from harbor_gym.simulation.arguments import Floats, Seed
from harbor_gym.simulation.core import SIMULATION_OPTIONS, Simulation

__all__ = ["SIMULATION_OPTIONS", "Floats", "Seed", "Simulation"]
