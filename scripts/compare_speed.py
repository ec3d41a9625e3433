"""Each id's speed in this checkout against another, such as the last release, measured in turns within one run.

git worktree add ../released 2ee1f44 && python scripts/compare_speed.py ../released
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.starting import FIRST_STEP

from harbor_gym.registry import TASKS

ROOT = Path(__file__).parents[1]
# Each line read starts one short spell of stepping, and is answered with its rate.
_WORKER = """
import sys, time
from benchmarks.timing import batch_stepper, rate, single_stepper
steppers = [batch_stepper(sys.argv[1], 1024), single_stepper(f"harbor_gym:{sys.argv[1]}")]
for line in sys.stdin:
    print(rate(steppers[int(line)], 0.03, time.process_time), flush=True)
"""
_WARM_UP_ROUNDS = 10


def start_worker(checkout: Path, env_id: str) -> subprocess.Popen[str]:
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(checkout.resolve()), str(ROOT / "scripts")])}
    command = [sys.executable, "-W", "ignore", "-c", _WORKER, env_id]
    return subprocess.Popen(
        command, -1, None, subprocess.PIPE, subprocess.PIPE, cwd=checkout, env=environment, text=True
    )


def rate(worker: subprocess.Popen[str], case: int) -> float:
    assert worker.stdin
    assert worker.stdout
    print(case, file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


def first_step_s(checkout: Path, env_id: str) -> float:
    """With nothing compiled yet."""
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"PYTHONPATH": str(checkout.resolve()), "NUMBA_CACHE_DIR": cache}
        command = [sys.executable, "-c", FIRST_STEP.format(env_id)]
        return float(subprocess.run(command, cwd=checkout, env=environment, check=True, capture_output=True).stdout)


def compare_rates(other: Path, env_id: str, rounds: int) -> None:
    with start_worker(ROOT, env_id) as ours, start_worker(other, env_id) as theirs:
        for case, label in enumerate(("1,024 boats", "one env")):
            ratios = [rate(ours, case) / rate(theirs, case) for _ in range(_WARM_UP_ROUNDS + rounds)]
            low, middle, high = statistics.quantiles(ratios[_WARM_UP_ROUNDS:])
            print(f"{env_id}, {label}: {middle:.3f} times the other's steps/s (quartiles {low:.3f} and {high:.3f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path, help="the other checkout")
    parser.add_argument("--ids", nargs="+", default=[task.id for task in TASKS.values()])
    parser.add_argument("--rounds", type=int, default=150)
    parser.add_argument("--first-steps", type=int, default=1, help="how often to time each id with nothing compiled")
    arguments = parser.parse_args()
    for env_id in arguments.ids:
        for _ in range(arguments.first_steps):
            ours_s, theirs_s = (first_step_s(checkout, env_id) for checkout in (ROOT, arguments.other))
            print(f"{env_id}, first step ever: {ours_s:.1f} CPU s against {theirs_s:.1f}")
        compare_rates(arguments.other, env_id, arguments.rounds)


if __name__ == "__main__":
    main()
