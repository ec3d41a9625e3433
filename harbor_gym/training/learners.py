"""Stable-Baselines3's PPO and SAC: building them from a config, and keeping what any learner has learnt."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import torch
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.vec_env import VecNormalize

from harbor_gym.envs.batch import Batch
from harbor_gym.envs.sb3 import BoatVecEnv
from harbor_gym.errors import InputError
from harbor_gym.policies.header import PolicyHeader, self_contained
from harbor_gym.policies.loading import variant_of
from harbor_gym.policies.network import Network
from harbor_gym.registry import find_task
from harbor_gym.training.config import Ppo, TrainConfig

_NOT_ARGUMENTS = {"net_arch", "value_net_arch", "log_std_init", "activation", "final_learning_rate_share"}


class _TanhBySigmoid(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, values: Any) -> Any:
        result = (values + values).sigmoid_().mul_(2.0).sub_(1.0)
        context.save_for_backward(result)
        return result

    @staticmethod
    def backward(context: Any, gradient: Any) -> Any:
        return torch.ops.aten.tanh_backward(gradient, *context.saved_tensors)


class QuickTanh(torch.nn.Module):
    """tanh(x) as 2 sigmoid(2 x) - 1. On a CPU, torch's own tanh is slower, and took two fifths of PPO's time."""

    def forward(self, values: Any) -> Any:
        return _TanhBySigmoid.apply(values)


def make_normalised_env(config: TrainConfig, batch: Batch) -> VecNormalize:
    env = BoatVecEnv(batch, describe_every_step=False)
    return VecNormalize(env, gamma=config.learner.gamma, norm_reward=config.learner.normalize_reward)


def make_learner(config: TrainConfig, env: VecNormalize) -> Any:
    # Networks this small gain nothing from a second thread, and results then do not depend on the core count.
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)
    settings = config.learner
    arguments = settings.model_dump(exclude={"normalize_reward", *_NOT_ARGUMENTS})
    arguments["learning_rate"] = falling_rate(config)
    policy: dict[str, Any] = {
        "activation_fn": QuickTanh if settings.activation == "tanh" else torch.nn.ReLU,
        "net_arch": list(settings.net_arch),
        "optimizer_kwargs": {"fused": True},
    }
    if isinstance(settings, Ppo):
        policy["net_arch"] = {"pi": list(settings.net_arch), "vf": list(settings.value_net_arch or settings.net_arch)}
        policy["log_std_init"] = settings.log_std_init
        policy["optimizer_kwargs"]["eps"] = 1e-5  # PPO's own default, which passing any option would drop
        arguments["batch_size"] = min(settings.batch_size, settings.n_steps * env.num_envs)
    algorithm = PPO if isinstance(settings, Ppo) else SAC
    return algorithm("MlpPolicy", env, policy_kwargs=policy, seed=config.seed, device="cpu", **arguments)


def falling_rate(config: TrainConfig) -> Callable[[float], float]:
    """By the steps taken before an update's rollout. Counted after it, the last update would have a rate of 0."""
    settings = config.learner
    rollout = config.num_envs * (settings.n_steps if isinstance(settings, Ppo) else settings.train_freq)
    all_steps = rollout * math.ceil(config.steps / rollout)

    def rate(share_remaining: float) -> float:
        share_done = min(max(((1 - share_remaining) * config.steps - rollout) / all_steps, 0.0), 1.0)
        return settings.learning_rate * (1 - share_done * (1 - settings.final_learning_rate_share))

    return rate


def as_network(
    config: TrainConfig, batch: Batch, steps: int, modules: Iterable[Any], mean: Any, std: Any, normalised_limit: float
) -> Network:
    """From the torch modules of any learner's actor: linear layers, with the config's activation between them."""
    modules, task = list(modules), batch.task
    between = (QuickTanh, torch.nn.Tanh) if config.learner.activation == "tanh" else (torch.nn.ReLU,)
    for place, module in enumerate(modules):
        is_linear = type(module) is torch.nn.Linear and module.bias is not None
        if not (type(module) in between and place < len(modules) - 1 if place % 2 else is_linear):
            raise InputError(f"a policy file cannot keep layer {place} of this network, {module}")
    layers = [(each.weight.numpy(force=True).T.copy(), each.bias.numpy(force=True).copy()) for each in modules[::2]]
    header = PolicyHeader(
        task=find_task(config.task).id,
        options={"boat": task.sim.boat.name} | self_contained(config.env),
        variant=variant_of(task),
        observation_names=batch.observation_names,
        observation_units=batch.observation_units,
        action_names=tuple(task.action_names),
        control_step_s=task.control_step_s,
        steps=steps,
        layers=len(layers),
        activation=config.learner.activation,
        squash="clip" if config.algo == "ppo" else "tanh",
        normalised_limit=normalised_limit,
    )
    # Single precision, so that an exported copy starts from the very same numbers.
    return Network(header, mean.astype(np.float32), std.astype(np.float32), layers)
