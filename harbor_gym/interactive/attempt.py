"""A person's try at a task. The physics advances every frame, and the task judges it at its own control step."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from harbor_gym.envs.step import DIVERGED, JUDGE, LEVERS, MOVE, SETTLE
from harbor_gym.evaluation.episodes import evaluation_seeds, make_batch
from harbor_gym.interactive.result import Result
from harbor_gym.rendering.mesh import Floats
from harbor_gym.rendering.subject import SAME_MOMENT_S, Subject
from harbor_gym.specs.weather import LIMITS, MATCHING
from harbor_gym.tasks.base import Task


class Attempt:
    def __init__(self, task: str, options: Mapping[str, Any], seed: int, sandbox: bool = False) -> None:
        self.task_name, self.options, self.sandbox = task, dict(options), sandbox
        self._made_with: dict[str, Any] | None = None
        self.restart(seed)

    @property
    def task(self) -> Task:
        return self._batch.task

    def restart(self, seed: int) -> None:
        """From the start of that evaluation episode, in the weather last chosen."""
        if self.options != self._made_with:
            self._batch, self._made_with = make_batch(self.task_name, 1, self.options), dict(self.options)
        self._batch.reset(evaluation_seeds(seed, 1)[0])
        self.seed, self.result = seed, Result()
        self._steps, self._within_step = 0, False

    def subject(self) -> Subject:
        subject = Subject.of(self.task)
        return replace(subject, time_limit_s=math.inf) if self.sandbox else subject

    def advance(self, actions: Floats, seconds: float) -> list[Subject]:
        """Returns the moments passed through: the end of any control step on the way, and the last."""
        task, sim, moments = self.task, self.task.sim, []
        task.actions = task.ordered_actions = np.array([actions], np.float64)
        while seconds > SAME_MOMENT_S and not self.result.is_over:
            left_of_step_s = (self._steps + 1) * task.control_step_s - sim.time_s[0]
            self._batch.stepper.run(
                LEVERS | MOVE, seconds=float(min(seconds, left_of_step_s)), continued=self._within_step
            )
            moments.append(self.subject())
            self._within_step = True
            if seconds > left_of_step_s - SAME_MOMENT_S or sim.diverged[0]:
                self._judge()
            seconds -= left_of_step_s
        return moments

    def _judge(self) -> None:
        """The task sees the contacts of the whole step, as it would had the step been taken at once."""
        outcomes = (
            DIVERGED * self.task.sim.diverged if self.sandbox else self._batch.stepper.run(JUDGE | SETTLE).outcomes
        )
        self.result.note(self.task, outcomes[0])
        self._steps, self._within_step = self._steps + 1, False

    def change_weather(self, key: str, change: float) -> None:
        """Now and for later tries. All the rest of the weather stays as it is."""
        weather = self._weather_now()
        value = weather[key] + change
        weather[key] = value % 360 if key.endswith("_deg") else float(np.clip(round(value, 6), *LIMITS[key]))
        if key == "wave_height_m":
            weather["wave_period_s"] = MATCHING
        if weather["wave_height_m"] > 0 and self.task.sim.dof == 3:
            self._set_free()
        self.task.sim.adjust_weather(**weather)
        self.options |= self._weather_now()

    def _weather_now(self) -> dict[str, Any]:
        return {key: float(values[0]) for key, values in self.task.sim.conditions().items()}

    def _set_free(self) -> None:
        """Waves need all six degrees of freedom."""
        self.options["dof"] = 6
        held, free = self.task.sim, make_batch(self.task_name, 1, self.options).task.sim
        free.copy_from(held)
        self.task.sim = free
