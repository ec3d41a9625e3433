"""The -v0 of Docking and Crosswind: from the fairway to rest in a berth, knowing the true state."""

from harbor_gym.harbors.approaches import plan_start_areas
from harbor_gym.tasks.berthing.parts import BerthOptions, Parts, plain_lever
from harbor_gym.tasks.berthing.presets import BREEZE, BREEZE_WEIGHTS, LIGHT_AIR, WEIGHTS
from harbor_gym.tasks.berthing.rules import Rules
from harbor_gym.tasks.berthing.task import HarborTask


class Docking(HarborTask):
    """Bring a boat to rest in its berth, in a light wind."""

    class Options(BerthOptions, Rules):
        pass

    parts = Parts(instruments=False, lever=plain_lever, route=plan_start_areas, rules=Rules)
    defaults = LIGHT_AIR
    reward_weights = WEIGHTS
    pilot = "harbor_gym.policies.docking_pilot:DockingPilot"


class Crosswind(HarborTask):
    """Docking in a gusty breeze across the berth."""

    class Options(BerthOptions, Rules):
        pass

    parts = Docking.parts._replace(crosswind=True)
    defaults = BREEZE
    reward_weights = BREEZE_WEIGHTS
    pilot = Docking.pilot
