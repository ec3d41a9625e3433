"""What a training run is told: the files in configs/train, and what the command line lays over them."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, model_validator

from harbor_gym.envs.batch import task_class
from harbor_gym.errors import InputError, note, refuse_unknown_options, suggest
from harbor_gym.evaluation.settings import option_names, without_idle
from harbor_gym.harbors.generated.seeds import TRAINING_SEEDS
from harbor_gym.naval.loading import TRAINING_BOATS, is_generated
from harbor_gym.policies.header import file_named
from harbor_gym.policies.loading import load_network
from harbor_gym.policies.network import Network
from harbor_gym.registry import NEWEST, find_task, newest_among
from harbor_gym.specs.files import Spec, bundled, bundled_names, find_file, read_toml, validate
from harbor_gym.specs.harbor import GENERATED
from harbor_gym.storage import check_format, task_of_format_1

FORMAT = 2

MAX_STEPS = 10**10
MAX_TRAINING_ENVS = 2**16
MAX_STORED_TRANSITIONS = 10**7
MAX_SEED = 2**32 - 1
_OPTIONS = ("env", "train_env")  # the tables that are the environment's
_GOING_ON = {"policy": "skipper", "value_net_arch": None, "log_std_init": -1.2, "warm_up_rollouts": 0}

Share = Annotated[float, Field(ge=0, le=1)]
Widths = Annotated[tuple[Annotated[int, Field(ge=1, le=2048)], ...], Field(min_length=1, max_length=8)]


class Learner(Spec):
    """What both algorithms have. The first four are named as in Stable-Baselines3."""

    learning_rate: float = Field(1.5e-3, gt=0, le=1)
    gamma: Share = 0.99
    batch_size: int = Field(2048, ge=2, le=2**20)
    net_arch: Widths = (64, 64)
    activation: Literal["tanh", "relu"] = "tanh"
    warm_up_rollouts: int = Field(0, ge=0, le=10_000)
    falling_share: float = Field(1.0, gt=0, le=1)
    """Of the run: over its last so much the learning rate falls, to `final_learning_rate_share`."""
    final_learning_rate_share: Share = 0.0
    normalize_reward: bool = True


class Ppo(Learner):
    policy: Literal["skipper", "mlp"] = "mlp"
    n_steps: int = Field(32, ge=2)
    n_epochs: int = Field(4, ge=1, le=100)
    gae_lambda: Share = 0.9
    clip_range: float = Field(0.2, gt=0)
    ent_coef: float = 0.0
    vf_coef: float = Field(0.5, ge=0)
    max_grad_norm: float = Field(0.5, gt=0)
    target_kl: float | None = Field(None, gt=0)
    log_std_init: float = Field(-0.5, ge=-10, le=2)
    value_net_arch: Widths | None = None
    weight_decay: Share = 0.0
    half_precision: bool = False
    """Whether the skipper's trunk works in bfloat16, on a processor that has it."""
    mirror: bool = True
    """Whether it sees every episode from one side, in a task that says how."""
    retry_share: float = Field(0.0, ge=0, le=0.9)
    """Of the training episodes: so many begin as an earlier one did that failed."""
    new_critic: bool = True
    """Whether a run that starts from a policy fits a critic of its own, and not the one that the policy brings."""

    @model_validator(mode="after")
    def _refuse_a_second_network(self) -> "Ppo":
        if self.policy == "skipper" and self.value_net_arch:
            raise ValueError(
                "value_net_arch would have no effect, as actor and critic share a network; set policy = 'mlp'"
            )
        if (
            self.policy != "skipper"
            and "policy" in self.model_fields_set
            and (self.weight_decay or self.half_precision)
        ):
            raise ValueError("weight_decay and half_precision would have no effect without policy = 'skipper'")
        return self


class Sac(Learner):
    buffer_size: int = Field(300_000, ge=1, le=MAX_STORED_TRANSITIONS)
    learning_starts: int = Field(10_000, ge=0)
    n_steps: int = Field(1, ge=1, le=100)
    tau: Share = 0.01
    train_freq: int = Field(1, ge=1, le=10_000)
    gradient_steps: int = Field(1, ge=1, le=10_000)
    ent_coef: Annotated[float, Field(ge=0)] | Annotated[str, Field(pattern=r"^auto(_\d*\.?0*[1-9]\d*)?$")] = "auto"


LEARNERS: dict[str, type[Learner]] = {"ppo": Ppo, "sac": Sac}


class TrainConfig(Spec):
    format: int = FORMAT
    task: str
    algo: Literal["ppo", "sac"] = "ppo"
    device: Literal["cpu", "cuda", "cpu-tensors"] = "cpu"
    start_from: str | None = None
    """A shipped agent, a run folder or a policy file."""
    steps: int = Field(3_000_000, ge=1, le=MAX_STEPS)
    seed: int = Field(0, ge=0, le=MAX_SEED)
    num_envs: int = Field(512, ge=1, le=MAX_TRAINING_ENVS)
    validate_every_steps: int = Field(250_000, ge=1)
    validation_episodes: int = Field(256, ge=1, le=100_000)
    score_episodes: int = Field(1000, ge=1, le=100_000)
    env: dict[str, Any] = Field(default_factory=dict)
    train_env: dict[str, Any] = Field(default_factory=dict)
    """Laid over `env` while collecting experience, and never when scoring. Validation takes only its layouts."""
    late_reward_weights: dict[str, Annotated[float, Field(ge=-1e9, le=1e9)]] | None = None
    """Over the first half of the run, training's weights move evenly to these."""
    ppo: Ppo = Ppo()
    sac: Sac = Sac()

    @model_validator(mode="after")
    def _refuse_what_cannot_be_trained(self) -> "TrainConfig":
        if self.algo == "ppo" and self.num_envs * self.ppo.n_steps > MAX_STORED_TRANSITIONS:
            raise ValueError(f"num_envs times n_steps is over the limit of {MAX_STORED_TRANSITIONS:,}")
        if self.start_from and (self.algo != "ppo" or self.ppo.policy != "skipper"):
            raise ValueError("only PPO with policy = 'skipper' can start from a trained policy")
        if self.device != "cpu" and (self.algo != "ppo" or self.ppo.target_kl is not None):
            lacking = "target_kl" if self.algo == "ppo" else f"algo {self.algo!r}"
            raise ValueError(f"device {self.device!r} trains with rsl-rl-lib's PPO, which takes no {lacking}")
        if self.device != "cpu" and self.ppo.retry_share:
            raise ValueError(f"device {self.device!r} takes no retry_share")
        return self

    @property
    def learner(self) -> Ppo | Sac:
        return self.ppo if self.algo == "ppo" else self.sac

    def as_table(self) -> dict[str, Any]:
        unused = set(LEARNERS) - {self.algo} | ({"device"} if self.device == "cpu" else set())
        return self.model_dump(mode="json", exclude=unused, exclude_none=True)


def read_config(path: Path) -> TrainConfig:
    return _found_from(path.parent, validate(TrainConfig, _read_table(path) | {"format": FORMAT}, path))


def resolve_config(task: str, settings: Mapping[str, Any], file: str | Path | None = None) -> TrainConfig:
    """The bundled config that fits best, with `file` laid over it and `settings` (as from --set) over that."""
    for key in settings.keys() & {"task", "format"}:
        raise InputError(f"{key} is not a setting; the task is the command's first argument")
    path = None if file is None else find_file(newest_among(str(file), bundled_names("train")), "train")
    own = {} if path is None else _read_table(path)
    if "start_from" not in {*settings, *own} and settings.get("algo", own.get("algo", "ppo")) == "ppo":
        recipe = _going_on_recipe(find_task(task).name)
        own |= {"start_from": recipe["start_from"]} if "task" in recipe else {}
    source = load_network(origin) if (origin := settings.get("start_from", own.get("start_from"))) else None
    name = find_task(task, own.get("task") or (source.header.task if source else None)).name
    if path is not None:
        alone = _found_from(path.parent, validate(TrainConfig, {"task": name, **own}, path))
        if alone.task not in (name, find_task(name).id):
            raise InputError(f"{path} is for the task {alone.task!r}, not {name!r}")
        own |= {table: getattr(alone, table) for table in own.keys() & _OPTIONS}
    algo = settings.get("algo", own.get("algo", "ppo"))
    if not isinstance(algo, str) or algo not in LEARNERS:
        raise InputError(f"unknown algo {algo!r}; {suggest(str(algo), LEARNERS)}")
    is_old = own.pop("format", FORMAT) == 1  # such a file may hold what does nothing
    if not is_old and (unused := own.keys() & LEARNERS.keys() - {algo}):
        raise InputError(f"{path}: [{unused.pop()}] would have no effect, as the algorithm is {algo}; write [{algo}]")
    wanted = _lay_over({"algo": algo, **own}, settings)
    known, kind = option_names(find_task(name)), task_class(find_task(name).task)
    boat = wanted["env"].get("boat", kind.defaults.get("boat"))
    is_skipper = bool(source and source.header.limits and "any_boat" in known)
    is_on_cpu = wanted.get("device", "cpu") == "cpu"
    if is_skipper and algo == "ppo":
        table = _going_on_recipe(name) | {"env": {"any_boat": True}}
        table["train_env"] = {key: value for key, value in table["train_env"].items() if key in known}
        leaving = kind.Options.model_fields.get("departure_share")
        if (leaving and leaving.default) or "leg" in wanted["env"]:
            del table["train_env"]["departure_share"]
        if not is_on_cpu:  # a device takes no function
            del table["train_env"]["reward_fn"]
    else:
        table = _best_bundled(name, algo, wanted.get("device"), wanted["env"])
    usual_boats = table.get("train_env", {}).pop("boat_seeds", None)
    if source and algo == "ppo":
        table["ppo"] = _going_on(table["ppo"], source, wanted["ppo"])
        table["ppo"]["new_critic"] = not (is_skipper and source.critic and is_on_cpu)
    elif "value_net_arch" in wanted["ppo"] or (is_old and "net_arch" in own.get("ppo", ())):
        table["ppo"] = table.get("ppo", {}) | {"policy": "mlp", "warm_up_rollouts": 0, "falling_share": 1.0}
    usual_seeds = table.get("train_env", {}).pop("harbor_seeds", None)
    if "train_env" in own or any("reward_weights" in wanted[key] for key in _OPTIONS):
        table.pop("late_reward_weights", None)  # or the recipe's would overrule the user's
    for key in own.get("env", ()):
        table.get("train_env", {}).pop(key, None)
    table |= own | {key: {**table.get(key, {}), **own.get(key, {})} for key in ("env", *LEARNERS)}
    harbor = wanted["env"].get("harbor", kind.defaults.get("harbor"))
    if is_generated(boat) and is_generated(wanted["train_env"].get("boat", boat)):  # nor the boats of the score
        table["train_env"] = {"boat_seeds": usual_boats or list(TRAINING_BOATS), **table.get("train_env", {})}
    if harbor == wanted["train_env"].get("harbor", harbor) == GENERATED:  # never the layouts of the score
        table["train_env"] = {"harbor_seeds": usual_seeds or list(TRAINING_SEEDS), **table.get("train_env", {})}
    config = with_settings(table | {"algo": algo}, name, settings)
    for key in (Ppo.model_fields.keys() ^ Sac.model_fields.keys()) & (config.env.keys() - known):
        raise InputError(f"{key} would have no effect, as the algorithm is {algo}")
    refuse_unknown_options(config.env, {*known, *TrainConfig.model_fields, *LEARNERS[algo].model_fields})
    stored = {*own.get("env", ()), *own.get("train_env", ())} - {*settings} if is_old else ()
    return without_idle_options(config, stored)


def _going_on_recipe(task: str) -> dict[str, Any]:
    """For going on from an agent for any boat. A task that has one of its own always begins so."""
    recipes = [table for table in _bundled_tables() if "start_from" in table and table.get("task", task) == task]
    return max(recipes, key=lambda table: "task" in table)


def _bundled_tables() -> list[dict[str, Any]]:
    return [_read_table(bundled("configs", "train", f"{name}.toml")) for name in bundled_names("train")]


def _going_on(recipe: Mapping[str, Any], source: Network, given: Mapping[str, Any]) -> dict[str, Any]:
    """The source's own network, and less exploration than a beginner's."""
    shape = {"net_arch": [len(bias) for _, bias in source.layers[:-1]], "activation": source.header.activation}
    for key in (key for key in shape if key in given and list(given[key]) != list(shape[key])):
        raise InputError(f"{key} would have no effect, as the policy to start from has {shape[key]}")
    return {**recipe, **shape, **_GOING_ON, "mirror": bool(source.mirror)}


def with_settings(table: Mapping[str, Any], task: str, settings: Mapping[str, Any]) -> TrainConfig:
    return _found_from(Path(), validate(TrainConfig, _lay_over(table, settings) | {"task": task}, "training settings"))


def without_idle_options(config: TrainConfig, stored: Collection[str]) -> TrainConfig:
    """Less those `stored` options that do nothing. One of `env` that acts only in training moves to `train_env`."""
    env = without_idle(config.task, config.env, stored)
    acting = without_idle(config.task, config.env | config.train_env, stored)
    train_env = {key: value for key, value in acting.items() if key in config.train_env or key not in env}
    if dropped := sorted({*config.env, *config.train_env} - {*env, *train_env}):
        note(f"these options are left out, as they have no effect: {', '.join(dropped)}")
    return config.model_copy(update={"env": env, "train_env": train_env})


def _lay_over(table: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """Put each setting where it belongs: the run's own keys, the algorithm's, or else the environment's."""
    algo = table["algo"]
    result = {**table, **{key: dict(table.get(key, {})) for key in (*_OPTIONS, *LEARNERS)}}
    for key, value in settings.items():
        if key in (*_OPTIONS, *LEARNERS):
            if not isinstance(value, Mapping):
                raise InputError(f"{key} is a table: write {key}.KEY=VALUE")
            if key in LEARNERS and key != algo:
                raise InputError(f"{key} settings would do nothing, as the algorithm is {algo}")
            result[key] |= value
        elif key in TrainConfig.model_fields:
            result[key] = value
        elif key in LEARNERS[algo].model_fields:
            result[algo][key] = value
        else:
            earlier = result["env"].get(key)
            result["env"][key] = earlier | value if isinstance(earlier, dict) and isinstance(value, dict) else value
            if key not in settings.get("train_env", {}):
                result["train_env"].pop(key, None)  # or the setting would not reach training at all
    return result


def files_of(config: TrainConfig) -> dict[str, Path]:
    """The user's own boat and harbour files, whether or not they exist, by a key such as "env.boat"."""
    options = {f"{table}.{key}": (key, value) for table in _OPTIONS for key, value in getattr(config, table).items()}
    return {key: path for key, option in options.items() if (path := file_named(*option))}


def with_files(config: TrainConfig, files: Mapping[str, object]) -> TrainConfig:
    tables = {table: dict(getattr(config, table)) for table in _OPTIONS}
    for key, path in files.items():
        table, option = key.split(".")
        tables[table][option] = str(path)
    return config.model_copy(update=tables)


def differing_keys(first: TrainConfig, second: TrainConfig) -> set[str]:
    one, other = flatten(first.as_table()), flatten(second.as_table())
    return {key for key in {*one, *other} if one.get(key) != other.get(key)}


def flatten(table: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in table.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, Mapping) else {prefix + key: value}
    return flat


def _read_table(path: Path) -> dict[str, Any]:
    """A config file with the version in its task's name, and in format 1 without `flat_info`."""
    table = check_format(read_toml(path), path, FORMAT)
    if table["format"] == 1:
        for options in map(table.get, _OPTIONS):
            if isinstance(options, dict):
                options.pop("flat_info", None)
    if isinstance(task := table.get("task"), str):
        table["task"] = task_of_format_1(task) if table["format"] == 1 else NEWEST.get(task, task)
    return table


def _best_bundled(task: str, algo: str, device: str | None, env: Mapping[str, Any]) -> dict[str, Any]:
    """Of the configs that fit the device and [env], the task's own before the default, then the most specific."""
    fitting = [
        table
        for table in _bundled_tables()
        if table.get("task", task) == task
        and "start_from" not in table
        and table.get("algo", "ppo") == algo
        and table.get("device", device) == device
        and all(env.get(key) == value for key, value in table.get("env", {}).items())
    ]
    return max(fitting, key=lambda table: ("task" in table, len(table.get("env", {})), "device" in table))


def _found_from(folder: Path, config: TrainConfig) -> TrainConfig:
    """With those boat and harbour files that are found from `folder` named in full."""
    files = {key: folder / path for key, path in files_of(config).items()}
    return with_files(config, {key: file.resolve() for key, file in files.items() if file.is_file()})
