"""Run the device tests on a GPU, and if they pass, measure it. Needs the `dev` extra and a CUDA build of torch."""

import argparse
import itertools
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import torch
from benchmarks.timing import Row, Stepper, batch_stepper, compare, rate

from harbor_gym.errors import InputError, MissingExtraError
from harbor_gym.simulation.devices import CPU_TENSORS, CUDA, torch_device
from harbor_gym.training.config import resolve_config
from harbor_gym.training.runs import RunFolder
from harbor_gym.training.train import train

ROOT = Path(__file__).resolve().parents[1]
_STEPS_PER_WAIT = 8


def device_stepper(env_id: str, boats: int, device: str) -> Stepper:
    """Like `batch_stepper`. It waits for a result, or only the queueing would be timed."""
    env: Any = gymnasium.make_vec(f"harbor_gym:{env_id}", boats, device=device)
    env.reset(seed=0)
    torch.manual_seed(0)
    actions = itertools.cycle(2 * torch.rand(61, *env.action_space.shape, device=env.device) - 1)

    def step() -> float:
        for _ in range(_STEPS_PER_WAIT):
            rewards = env.step(next(actions))[1]
        rewards[0].item()
        return _STEPS_PER_WAIT * boats

    return step


def rows(device: str, boats: int, steps: int | None) -> Iterator[Row]:
    for env_id, count in itertools.product(("HarborDocking-v0", "HarborDocking-v1"), (boats // 32, boats)):
        step = device_stepper(env_id, count, device)
        for _ in range(16):  # until episodes are at every stage
            step()
        yield Row(f"{env_id}, {count:,} boats", f"{rate(step, 3.0, time.perf_counter):,.0f} steps/s")
    waves = device_stepper("HarborSeakeeping-v0", boats // 4, device), batch_stepper("HarborSeakeeping-v0", 256)
    what = f"HarborSeakeeping-v0, {boats // 4:,} boats, against one core"
    yield compare(what, *waves, "steps/s", None, 3, time.perf_counter)
    for seed in range(3):
        settings = {"device": device, "seed": seed} | ({"steps": steps} if steps else {})
        with tempfile.TemporaryDirectory() as folder:
            began_s = time.perf_counter()
            record = train(resolve_config("docking-v1", settings, "docking-v1-cuda"), RunFolder(folder))
        took_s, share = time.perf_counter() - began_s, record["score"]["success_rate"]
        measured = f"{100 * share:.1f} % after {record['steps']:,} steps in {took_s:.0f} s"
        yield Row(f"train docking-v1, seed {seed}", measured)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=(CUDA, CPU_TENSORS), default=CUDA, help="the second tries this script out")
    parser.add_argument("--boats", type=int, default=262_144, help="in the largest batch")
    parser.add_argument("--steps", type=int, help="of training, instead of the recipe's own")
    parser.add_argument("--skip-tests", action="store_true")
    arguments = parser.parse_args()
    try:
        place = torch_device(arguments.device)
    except (InputError, MissingExtraError) as error:
        parser.error(str(error))
    if not arguments.skip_tests:  # they also leave every kernel compiled
        tests = subprocess.run([sys.executable, "-m", "pytest", "-q", "-rs", "tests/devices"], cwd=ROOT)
        if tests.returncode:
            raise SystemExit("The tests failed, so nothing was measured.")
    name = torch.cuda.get_device_name(place) if place.type == CUDA else "the CPU"
    print(f"| on {name}, with torch {torch.__version__} | measured |\n| --- | --- |")
    for row in rows(arguments.device, arguments.boats, arguments.steps):
        print(f"| {row.what} | {row.measured} |", flush=True)


if __name__ == "__main__":
    main()
