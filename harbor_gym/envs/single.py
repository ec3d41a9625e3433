"""One boat as a `gymnasium.Env`."""

from typing import Any

import gymnasium
from numpy.typing import ArrayLike

from harbor_gym.envs.batch import Batch, refuse_unknown_keywords
from harbor_gym.envs.forms.choice import row_of
from harbor_gym.envs.resets import episode_options, seed_from_np_random
from harbor_gym.envs.step import RUNNING, TIMEOUT
from harbor_gym.envs.view import RENDER_MODES, BatchView


class BoatEnv(BatchView, gymnasium.Env):
    """What `gymnasium.make` returns for every task: a batch of one."""

    metadata = {"render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(self, task: type | str, **options: Any) -> None:
        refuse_unknown_keywords("BoatEnv", task, options)
        self.batch = Batch(task, 1, **options)
        self.observation_space = self.batch.observation_space
        self.action_space = self.batch.action_space
        self.render_mode = self.batch.options.render_mode
        self.metadata = self._render_metadata()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        options = episode_options(options)
        super().reset(seed=seed)
        self.batch.reset(seed_from_np_random(self, self.batch.started[0]) if seed is None else seed, options=options)
        if self.render_mode == "human":
            self.render()
        step = self.batch.look()
        return row_of(step.observations, 0), self.batch.info.of_one_boat(step)

    def step(self, action: ArrayLike) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        step = self.batch.advance(action, batched=False)
        if self.render_mode == "human":
            self.render()
        outcome, reward, info = step.outcomes.item(), step.weighted.item(-1), self.batch.info.of_one_boat(step)
        return row_of(step.observations, 0), reward, outcome not in (RUNNING, TIMEOUT), outcome == TIMEOUT, info

    def render(self) -> Any:
        return self.batch.render(0) if self.render_mode else None

    def close(self) -> None:
        self.batch.close()
