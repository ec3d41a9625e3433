"""A sitting of Stable-Baselines3's PPO or SAC, which call back between their updates."""

from dataclasses import replace
from inspect import signature
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.callbacks import BaseCallback

from harbor_gym.envs.sb3 import BoatVecEnv
from harbor_gym.outcome import Outcome
from harbor_gym.policies.network import Critic, Network
from harbor_gym.training.config import Ppo, TrainConfig
from harbor_gym.training.retrying import Retrying
from harbor_gym.training.sitting import Sitting, as_network, falling_rate, mirror_of
from harbor_gym.training.skipper import SkipperPolicy
from harbor_gym.training.wrappers import Mirrored, QuickNormalize

_EVER = 1e15  # so many samples that no more can move a mean


class _TanhBySigmoid(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Any) -> Any:
        result = (values + values).sigmoid_().mul_(2.0).sub_(1.0)
        context.save_for_backward(result)
        return result

    @staticmethod
    def backward(context: Any, gradient: Any) -> Any:
        return torch.ops.aten.tanh_backward(gradient, *context.saved_tensors)


class QuickTanh(torch.nn.Tanh):
    """tanh(x) as 2 sigmoid(2 x) - 1. On a CPU, torch's own tanh is slower, and took two fifths of PPO's time."""

    def forward(self, values: Any) -> Any:
        return _TanhBySigmoid.apply(values)


def _has_bfloat16() -> bool:
    """Without the instructions for it, it is many times slower than single precision."""
    return torch.cpu._is_avx512_bf16_supported()


def make_learner(config: TrainConfig, boats: BoatVecEnv) -> Any:
    torch.distributions.Distribution.set_default_validate_args(False)
    settings = config.learner
    mirror, batch = mirror_of(config, boats.batch), boats.batch
    env: Any = Retrying(boats, share, config.seed) if (share := getattr(settings, "retry_share", 0.0)) else boats
    env = Mirrored(env, mirror) if mirror else env
    env = QuickNormalize(env, gamma=settings.gamma, norm_reward=settings.normalize_reward)
    if isinstance(settings, Ppo) and not settings.new_critic:
        env.clip_reward = np.inf  # the old critic's scale is kept, and on it a dearer crash would be cut off
    keywords = signature(PPO if isinstance(settings, Ppo) else SAC).parameters
    arguments = settings.model_dump(include={*keywords} - {"policy"})
    arguments |= {"learning_rate": falling_rate(config), "seed": config.seed, "device": "cpu"}
    policy: dict[str, Any] = {
        "activation_fn": QuickTanh if settings.activation == "tanh" else torch.nn.ReLU,
        "net_arch": list(settings.net_arch),
    }
    if not isinstance(settings, Ppo):
        return SAC("MlpPolicy", env, policy_kwargs=policy | {"optimizer_kwargs": {"fused": True}}, **arguments)
    policy["log_std_init"] = settings.log_std_init
    arguments["batch_size"] = min(settings.batch_size, settings.n_steps * env.num_envs)
    if settings.policy == "skipper":
        policy["share_features_extractor"] = not (config.start_from and settings.new_critic)
        policy["weight_decay"] = settings.weight_decay
        policy["half_precision"] = settings.half_precision and _has_bfloat16()
        if {*(marks := [f"has_{name}" for name in batch.task.action_names])} <= {*batch.observation_names}:
            policy["presence"] = [batch.observation_names.index(mark) for mark in marks]
        return PPO(SkipperPolicy, env, policy_kwargs=policy, **arguments)
    policy["net_arch"] = {"pi": list(settings.net_arch), "vf": list(settings.value_net_arch or settings.net_arch)}
    policy["optimizer_kwargs"] = {"fused": True, "eps": 1e-5}  # PPO's own eps, which passing any option would drop
    return PPO("MlpPolicy", env, policy_kwargs=policy, **arguments)


class Session(Sitting, BaseCallback):
    @property
    def steps(self) -> int:
        return self.model.num_timesteps

    def _make_learner(self) -> None:
        BaseCallback.__init__(self)
        self.model: Any = make_learner(self._config, BoatVecEnv(self._batch, describe_every_step=False))
        self._env = self.model.get_vec_normalize_env()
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

    @property
    def _optimiser(self) -> Any:
        return self.model.policy.optimizer

    def _actor_and_critic(self) -> tuple[list[Any], list[Any]]:
        policy = self.model.policy
        if isinstance(self.model, SAC):
            return [*policy.actor.latent_pi, policy.actor.mu], []
        if isinstance(policy, SkipperPolicy):
            return [*policy.pi_features_extractor.layers, policy.action_net], [*policy.vf_features_extractor.layers]
        return [*policy.mlp_extractor.policy_net, policy.action_net], [*policy.mlp_extractor.value_net]

    def _hold_normaliser(self, mean: Any, std: Any) -> None:
        figures = self._env.obs_rms
        figures.mean, figures.var, figures.count = np.float64(mean), np.float64(std) ** 2 - self._env.epsilon, _EVER

    @torch.no_grad()
    def _take_over(self, network: Network) -> None:
        super()._take_over(network)
        if network.critic and not self._config.ppo.new_critic:
            policy, (weight, bias, variance, log_std) = self.model.policy, network.critic
            for parameter, values in zip(
                (*policy.value_net.parameters(), policy.log_std), (weight, bias, log_std), strict=True
            ):
                parameter.copy_(torch.tensor(values))
            self._env.ret_rms.var, self._env.ret_rms.count = np.float64(variance), _EVER

    def _bare_network(self) -> Network:
        modules, env = self._actor_and_critic()[0], self._env
        mean, std = env.obs_rms.mean, np.sqrt(env.obs_rms.var + env.epsilon)
        network = as_network(self._config, self._validation_batch, self.steps, modules, mean, std, env.clip_obs)
        policy = self.model.policy
        if not (network.mirror and isinstance(policy, SkipperPolicy) and policy.share_features_extractor):
            return network
        weight, bias, log_std = (
            each.numpy(force=True).copy() for each in (*policy.value_net.parameters(), policy.log_std)
        )
        return replace(network, critic=Critic(weight, bias, np.array(env.ret_rms.var), log_std))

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
