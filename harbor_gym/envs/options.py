"""The options that every environment has, whatever its task."""

from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, field_validator

from harbor_gym.specs.files import Spec, check_range

MAX_ENVS = 2**20
MAX_ACTION_DELAY_S = 5.0


def _split_into_names(names: Any) -> Any:
    if isinstance(names, str):
        return [name.strip() for name in names.split(",") if name.strip()]
    return () if names is None else names


Names = Annotated[tuple[str, ...], BeforeValidator(_split_into_names)]
Spread = Annotated[float, Field(ge=0, le=100)]
Delay = Annotated[float, Field(ge=0, le=MAX_ACTION_DELAY_S)]


class EnvOptions(Spec):
    render_mode: Literal["human", "rgb_array"] | None = None
    camera: Literal["overview", "chase", "helm"] = "overview"
    reward_weights: dict[str, Annotated[float, Field(ge=-1e9, le=1e9)]] | None = None
    reward_fn: str | Callable[..., Any] | None = None
    sensor_noise: Spread | dict[str, Spread] = 0.0
    sensor_bias: Spread | dict[str, Spread] = 0.0
    action_delay_s: Annotated[tuple[Delay, Delay], AfterValidator(check_range)] = (0.0, 0.0)
    hide: Names = ()
    observation: Literal["vector", "image", "image_and_vector"] = "vector"

    @field_validator("action_delay_s", mode="before")
    @classmethod
    def _widen_to_a_range(cls, delay: Any) -> Any:
        return delay if isinstance(delay, list | tuple) else (delay, delay)
