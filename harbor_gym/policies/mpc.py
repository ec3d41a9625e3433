"""Model-predictive docking: try many control sequences in a batch of simulated boats, and follow the best."""

import numpy as np
from numpy.typing import NDArray

from harbor_gym.envs.step import JUDGE, LEVERS, MOVE, RUNNING, SUCCESS
from harbor_gym.envs.stepper import Stepper
from harbor_gym.errors import InputError
from harbor_gym.tasks.base import Task
from harbor_gym.tasks.berthing.presets import SEAMAN_WEIGHTS
from harbor_gym.tasks.berthing.rules import MANNER_TERMS

SAMPLES = 64
HORIZON_STEPS = 24
STEPS_PER_KNOT = 4
SPREADS = (0.05, 0.8)  # of the samples about the plan, from the most careful to the boldest
RUNNING_COST = 0.25
FINAL_COST = 18.0
CRASH_COST = 30.0
CONTACT_COST = 4.0
FINAL_SPEED_COST = 5.0
MANNERS_COST = 6.0  # times what Docking-v1's reward charges
_BOATS_AT_ONCE = 16
_NOISE_PATTERNS = 61


class Mpc:
    """It knows the boat's true state, the harbour, and the mean wind and current; not gusts, waves or any spread.

    Where the task delays actions by default, it plans for the mean delay.
    """

    def __init__(self, task: Task) -> None:
        self._task, sim = task, task.sim
        self._group = min(sim.num_boats, _BOATS_AT_ONCE)
        self._model = task.twin(self._group * SAMPLES)
        if self._model is None or task.overrides("controls"):
            raise InputError("mpc is a baseline for the docking tasks only, with their own controls")
        self._stepper = Stepper(self._model)
        self._late_share = min(np.mean(task.env_defaults.get("action_delay_s", 0.0)) / task.control_step_s, 1.0)
        self._charges = -MANNERS_COST * np.array(
            [SEAMAN_WEIGHTS[term] * (term in MANNER_TERMS) for term in task.routine_terms]
        )
        self._plans = np.zeros((sim.num_boats, HORIZON_STEPS, len(task.action_names)))
        self._noise = _smooth_noise(len(task.action_names))

    def __call__(self, _observations: NDArray[np.float32]) -> NDArray[np.float64]:
        sim, plans = self._task.sim, self._plans
        plans[:, :-1] = plans[:, 1:]
        plans[sim.time_s == 0] = 0.0
        # Noise goes by the episode's own clock, so that a seed plays out the same in any slot of any batch.
        patterns = np.rint(sim.time_s / self._task.control_step_s).astype(int) % _NOISE_PATTERNS
        for first in range(0, sim.num_boats, self._group):
            boats = np.minimum(np.arange(first, first + self._group), sim.num_boats - 1)
            candidates = np.clip(plans[boats, None] + self._noise[patterns[boats]], -1.0, 1.0)
            self._model.copy_from(self._task, np.repeat(boats, SAMPLES), nominal=True)
            last = np.broadcast_to(self._task.ordered_actions[boats, None, None], candidates[:, :, :1].shape)
            earlier = np.concatenate([last, candidates[:, :, :-1]], axis=2)
            arriving = candidates + self._late_share * (earlier - candidates)
            costs = self._roll_out(arriving.reshape(-1, *plans.shape[1:])).reshape(-1, SAMPLES)
            plans[boats] = candidates[np.arange(self._group), costs.argmin(1)]
        return plans[:, 0].copy()

    def _roll_out(self, sequences: NDArray[np.float64]) -> NDArray[np.float64]:
        """Each sequence's cost: the task's own measure of the work left, summed over the horizon, plus knocks."""
        model = self._model
        costs, work_left, running = np.zeros(len(sequences)), np.zeros(len(sequences)), np.ones(len(sequences), bool)
        contact_row = model.routine_terms.index("contact")
        for step in range(HORIZON_STEPS):
            model.actions = sequences[:, step]
            stepped = self._stepper.launch(LEVERS | MOVE | JUDGE)
            outcomes, terms = stepped.outcomes, stepped.weighted[:-1]
            failed = (outcomes != RUNNING) & (outcomes != SUCCESS)
            work_left = np.where(running, model.cost_to_go, work_left)
            urgency = 2 - step / HORIZON_STEPS  # a distant crash can still be steered out of
            costs += RUNNING_COST * work_left + running * urgency * (
                CRASH_COST * failed + CONTACT_COST * terms[contact_row]
            )
            costs += running * (self._charges @ terms)
            running &= outcomes == RUNNING
        return costs + FINAL_COST * work_left + running * FINAL_SPEED_COST * (model.sim.velocity[:, :2] ** 2).sum(1)


def _smooth_noise(controls: int) -> NDArray[np.float64]:
    """(patterns, samples, steps, controls). The first sample is zero, so the plan in hand is always a candidate."""
    knots = np.arange(0, HORIZON_STEPS + 1, STEPS_PER_KNOT)
    blend = np.maximum(1 - np.abs(np.arange(HORIZON_STEPS)[:, None] - knots) / STEPS_PER_KNOT, 0)
    draws = np.random.default_rng(0).normal(size=(_NOISE_PATTERNS, SAMPLES, len(knots), controls))
    spreads = np.concatenate([[0.0], np.geomspace(*SPREADS, SAMPLES - 1)])
    return spreads[:, None, None] * (blend @ draws)
