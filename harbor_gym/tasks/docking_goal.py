"""Docking as a goal-conditioned task."""

from harbor_gym.harbors.approaches import plan_start_areas
from harbor_gym.tasks.berthing.goals import GoalRules, GoalTask
from harbor_gym.tasks.berthing.parts import BerthOptions, Parts, plain_lever
from harbor_gym.tasks.berthing.presets import LIGHT_AIR


class DockingGoal(GoalTask):
    """Docking with achieved and desired goals, for hindsight experience replay."""

    class Options(BerthOptions, GoalRules):
        pass

    parts = Parts(instruments=False, lever=plain_lever, route=plan_start_areas, rules=GoalRules)
    defaults = LIGHT_AIR
    # No step earns more than 0, so an episode that ends at its goal is worth as much as one that stays there.
    # With a discount up to 0.98, a crash is dearer than any wait: when it was cheaper, agents learnt to crash early.
    reward_weights = {"distance": -0.1, "success": 0.0, "failure": -5.0}  # noqa: RUF012
