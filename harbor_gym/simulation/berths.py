"""Which berths have a neighbour in them, in each boat's own copy of its harbour."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from harbor_gym.errors import InputError
from harbor_gym.physics.contact import berth_salts
from harbor_gym.physics.obstacles import is_present, mooring_codes
from harbor_gym.simulation.arguments import Mask, as_indices
from harbor_gym.specs.harbor import Harbor


def clear_berths(harbors: Sequence[Harbor], contacts: np.ndarray, berths: ArrayLike, chosen: Mask) -> None:
    if not (most := max((len(harbor.berths) for harbor in harbors), default=0)):
        raise InputError("clear_berth needs a harbour with berths")
    if len(indices := as_indices("berths", berths, most)) not in (1, len(contacts)):
        raise InputError(f"berths must be one index, or one for each of the {len(contacts)} boats")
    indices, vacant = np.broadcast_to(indices, len(contacts)), contacts["vacant"].copy()
    for number in np.unique(contacts["harbor"][chosen]):
        salts, there = berth_salts(harbors[number]), chosen & (contacts["harbor"] == number)
        vacant[there] = salts[as_indices(f"berths of {harbors[number].name}", indices[there], len(salts))]
    contacts["vacant"] = vacant
    contacts["clearance_m"][chosen] = 0.0  # so that each looks round again


def neighbours_present(harbors: Sequence[Harbor], contact: np.void) -> Mask:
    if not harbors:
        return np.zeros(0, np.bool_)
    salts, thresholds = mooring_codes(harbors[contact["harbor"]]).T
    return np.asarray(is_present(salts, thresholds, contact["key"], contact["vacant"]))
