"""Which layouts `harbor="generated"` and `harbor_seeds` stand for."""

import warnings
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from harbor_gym.errors import idle_option
from harbor_gym.specs.files import Spec, check_range, validate
from harbor_gym.specs.harbor import GENERATED
from harbor_gym.specs.simulation import MAX_HARBORS

MAX_SEED = 2**63 - 1
EVALUATION_SEEDS = (0, 63)
TRAINING_SEEDS = (1_000_000, 1_000_191)


_Seed = Annotated[int, Field(ge=0, le=MAX_SEED)]
SeedRange = Annotated[tuple[_Seed, _Seed], AfterValidator(check_range)]


class _Choice(Spec):
    harbor_seeds: SeedRange = EVALUATION_SEEDS


def layout_seeds(harbor: Any, seeds: Any) -> tuple[int, ...]:
    """From low to high, both included. There are none unless the harbour is generated."""
    if not (isinstance(harbor, str) and harbor == GENERATED):
        if seeds is not None:
            raise idle_option("harbor_seeds", f"it needs harbor={GENERATED!r}")
        return ()
    low, high = validate(_Choice, {} if seeds is None else {"harbor_seeds": seeds}, "options").harbor_seeds
    if high - low < MAX_HARBORS:
        return tuple(range(low, high + 1))
    warnings.warn(f"harbor_seeds: a batch holds {MAX_HARBORS} layouts, which are taken evenly spaced", stacklevel=2)
    return tuple(low + (high - low) * step // (MAX_HARBORS - 1) for step in range(MAX_HARBORS))
