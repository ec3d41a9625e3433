"""The `[sail]` and `[oars]` tables of a boat file."""

from harbor_gym.specs.files import Spec
from harbor_gym.specs.quantities import Area


class Sail(Spec):
    area_m2: Area


class Oars(Spec):
    count: int
