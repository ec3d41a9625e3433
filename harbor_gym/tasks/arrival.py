"""Arrival: from a harbour's entrance, along a planned route, into any berth."""

from harbor_gym.harbors.passages import plan_passages
from harbor_gym.specs.harbor import GENERATED
from harbor_gym.tasks.berthing.parts import Parts, RouteOptions, real_lever
from harbor_gym.tasks.berthing.presets import LIGHT_AIR, REAL_BOAT, REAL_DELAY, SEAMAN_WEIGHTS
from harbor_gym.tasks.berthing.rules import SeamanRules
from harbor_gym.tasks.berthing.task import HarborTask


class Arrival(HarborTask):
    """Come in from the entrance along a planned route, and dock in any berth."""

    class Options(RouteOptions, SeamanRules):
        pass

    parts = Parts(instruments=True, lever=real_lever, route=plan_passages, rules=SeamanRules)
    defaults = LIGHT_AIR | REAL_BOAT | {"harbor": GENERATED}
    env_defaults = REAL_DELAY
    reward_weights = SEAMAN_WEIGHTS
    pilot = "harbor_gym.policies.arrival_pilot:ArrivalPilot"
