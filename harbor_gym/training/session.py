"""A sitting of Stable-Baselines3's PPO or SAC, which call back between their updates."""

from typing import Any

import numpy as np
import torch
from stable_baselines3 import SAC
from stable_baselines3.common.callbacks import BaseCallback

from harbor_gym.outcome import Outcome
from harbor_gym.policies.network import Network
from harbor_gym.training.learners import as_network, make_learner, make_normalised_env
from harbor_gym.training.sitting import Sitting


class Session(Sitting, BaseCallback):
    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    def _make_learner(self) -> None:
        BaseCallback.__init__(self)
        self._env: Any = make_normalised_env(self._config, self._batch)
        self.model: Any = make_learner(self._config, self._env)
        self._returns, self._tally = np.zeros(self._config.num_envs), np.zeros(4)

    def _learn(self, first_seed: int) -> None:
        self._env.seed(first_seed)
        self.model.set_logger(self._events)
        self.model.learn(self._config.steps - self.steps, self, log_interval=None, reset_num_timesteps=False)

    def _on_step(self) -> bool:
        self._returns += self._env.old_reward
        for env in np.flatnonzero(self.locals["dones"]):
            outcome = self.locals["infos"][env]["outcome"]
            self._tally += 1, outcome == Outcome.SUCCESS, outcome == Outcome.CRASH, self._returns[env]
            self._returns[env] = 0.0
        return True

    def _on_rollout_start(self) -> None:
        self._between_updates()

    def _take_tally(self) -> list[float]:
        tally, self._tally = self._tally, np.zeros(4)
        return tally.tolist()

    def network(self) -> Network:
        policy, env = self.model.policy, self._env
        if isinstance(self.model, SAC):
            modules = [*policy.actor.latent_pi, policy.actor.mu]
        else:
            modules = [*policy.mlp_extractor.policy_net, policy.action_net]
        mean, std = env.obs_rms.mean, np.sqrt(env.obs_rms.var + env.epsilon)
        return as_network(self._config, self._validation_batch, self.steps, modules, mean, std, env.clip_obs)

    def _learner_state(self) -> dict[str, Any]:
        state = {
            "parameters": self.model.get_parameters(),  # the optimisers' too
            "steps": self.steps,
            "normaliser": (self._env.obs_rms, self._env.ret_rms),
            "random": (torch.get_rng_state(), np.random.get_state()),
        }
        if isinstance(self.model, SAC):
            state |= {"replay_buffer": self.model.replay_buffer, "log_ent_coef": self.model.log_ent_coef}
        return state

    def _restore_learner(self, state: dict[str, Any]) -> None:
        self.model.set_parameters(state["parameters"])
        self.model.num_timesteps = state["steps"]
        self._env.obs_rms, self._env.ret_rms = state["normaliser"]
        torch.set_rng_state(state["random"][0])
        np.random.set_state(state["random"][1])
        if isinstance(self.model, SAC):
            self.model.replay_buffer = buffer = state["replay_buffer"]
            # Episodes start anew. Those under way are marked as cut off, or returns over several steps would join them.
            under_way = buffer.dones[buffer.pos - 1] == 0
            buffer.dones[buffer.pos - 1, under_way] = buffer.timeouts[buffer.pos - 1, under_way] = 1
            if self.model.log_ent_coef is not None:
                self.model.log_ent_coef.data.copy_(state["log_ent_coef"])
