"""Docking as a seaman must do it: by a real lever and noisy instruments, with a delay, and with good manners."""

from harbor_gym.harbors.fairways import plan_fairways
from harbor_gym.tasks.berthing.parts import Parts, SeamanOptions, real_lever
from harbor_gym.tasks.berthing.presets import BREEZE, BREEZE_WEIGHTS, LIGHT_AIR, REAL_BOAT, REAL_DELAY, SEAMAN_WEIGHTS
from harbor_gym.tasks.berthing.rules import CrosswindRules, SeamanRules
from harbor_gym.tasks.berthing.task import HarborTask


class DockingV1(HarborTask):
    """Dock as a careful skipper would, from a real boat's instruments and levers."""

    class Options(SeamanOptions, SeamanRules):
        pass

    parts = Parts(instruments=True, lever=real_lever, route=plan_fairways, rules=SeamanRules)
    defaults = LIGHT_AIR | REAL_BOAT
    env_defaults = REAL_DELAY
    reward_weights = SEAMAN_WEIGHTS
    pilot = "harbor_gym.policies.docking_pilot:LeverPilot"


class CrosswindV1(HarborTask):
    """The same in a gusty breeze across the berth."""

    class Options(SeamanOptions, CrosswindRules):
        pass

    parts = DockingV1.parts._replace(rules=CrosswindRules, crosswind=True)
    defaults = BREEZE | REAL_BOAT
    env_defaults = REAL_DELAY
    # This wind takes more use of the gears and the helm. At the usual prices a beginner would rather crash.
    reward_weights = (
        SEAMAN_WEIGHTS | BREEZE_WEIGHTS | {"gear_reversal": -0.06, "gear_engagement": -0.012, "helm": -0.02}
    )
    pilot = DockingV1.pilot
