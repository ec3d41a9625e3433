"""How long a new process takes to its first step, and whether the hot loops use vector instructions."""

import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator

from .timing import Row

FIRST_STEP = """
import time, gymnasium
env = gymnasium.make("harbor_gym:{}")
env.reset(), env.step(env.action_space.sample())
print(time.process_time())
"""
# Compiled afresh, because numba keeps no assembly for what it loads from its cache.
_COUNT_VECTOR_INSTRUCTIONS = """
import re, harbor_gym as hg
from harbor_gym.jit import compiling
from harbor_gym.physics import fleet
sim = hg.Simulation("runabout", harbor="marina", wave_height_m=0.1, wave_period_s=3)
sim.surface_height(0, 0), sim.ranges(16, 20)
for kernel in map(compiling.loop_over_boats, (fleet.surface_heights, fleet.measure_ranges)):
    assembly = "".join(kernel.inspect_asm().values())
    print(len(re.findall(r"(?:madd[0-9]+|mul|div)ps|f(?:mla|mul|div).v", assembly)))
"""


def _run(code: str, cache: str) -> str:
    command, environment = [sys.executable, "-c", code], os.environ | {"NUMBA_CACHE_DIR": cache}
    return subprocess.run(command, env=environment, check=True, capture_output=True, text=True).stdout


def measure(rounds: int) -> Iterator[Row]:
    for task in ("HarborDocking-v1", "HarborSeakeeping-v1"):
        with tempfile.TemporaryDirectory() as cache:
            first_s, *later = (float(_run(FIRST_STEP.format(task), cache)) for _ in range(4))
        later_s = statistics.median(later)
        yield Row(f"{task}, first ever step", f"{first_s:.1f} CPU s", "20 s at most", first_s <= 20)
        yield Row(f"{task}, later starts", f"{later_s:.2f} CPU s", "under 2 s", later_s < 2)
    with tempfile.TemporaryDirectory() as cache:
        counts = _run(_COUNT_VECTOR_INSTRUCTIONS, cache).split()
    for loop, count in zip(("wave sum", "range rays"), map(int, counts), strict=True):
        yield Row(f"Packed float32 multiplies in the {loop}", f"{count} instructions", "some", count > 0)
