"""What keeps the package one design."""

import ast
from graphlib import TopologicalSorter
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.envs.batch import Batch, task_class
from harbor_gym.registry import TASKS
from harbor_gym.tasks.berthing.task import HarborTask

PACKAGE = Path(hg.__file__).parent
IDS = [task_class(task.task) for task in TASKS.values() if str(task.task).startswith("harbor_gym.")]


def imported_by(path):
    """Within functions too."""
    froms = [node for node in ast.walk(ast.parse(path.read_text())) if isinstance(node, ast.ImportFrom)]
    return {name for node in froms for name in (node.module, *(f"{node.module}.{each.name}" for each in node.names))}


def test_no_files_import_each_other():
    paths = {".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}
    graph = {name: imported_by(path) & paths.keys() for name, path in paths.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(paths)


def test_no_id_inherits_from_another_and_the_harbour_ids_hold_only_data():
    assert not any(issubclass(*pair) for pair in permutations(IDS, 2))
    harbour_ids = [kind for kind in IDS if issubclass(kind, HarborTask)]
    assert len(harbour_ids) >= 6
    for kind in harbour_ids:
        assert {name for name in vars(kind) if not name.startswith("__")} <= {
            *("Options", "parts", "defaults", "env_defaults", "reward_weights", "pilot")
        }


def test_a_slot_finds_its_boat_levers_and_plan_by_an_index():
    """Two one-boat batches are laid end to end, and each slot must do what it does in the batch of its own boat."""
    options = [{"throttle_limit": 0.2, "berth": "north-12"}, {"boat": "jet_tender", "berth": "north-12:stern_in"}]
    both, *alone = (Batch(TASKS["docking-v0"].task, 16, **each) for each in (options[0], *options))
    for batch in alone[1:]:
        batch.task.sim.scene = both.task.sim.scene
    tasks = [batch.task for batch in alone]

    def joined(part):
        return np.concatenate([part(task) for task in tasks], dtype=part(tasks[0]).dtype)

    task = both.task
    task.sim.model, task.sim._resting = joined(lambda one: one.sim.model), joined(lambda one: one.sim._resting)
    task.course, task.levers = joined(lambda one: one.course), joined(lambda one: one.levers)
    task.draws.plan = task._plan._replace(approaches=joined(lambda one: one._plan.approaches))
    task.course["first_approach"][1] = len(tasks[0].draws.plan.approaches)
    steps = []
    for batch in (both, *alone):
        batch.reset(0)
        steps.append([batch.advance(np.full((16, 2), 0.6)) for _ in range(6)][-1].observations)
    model = task.sim.states["model"]
    assert 3 < model.sum() < 13
    assert np.abs(steps[1] - steps[2]).max(1).min() > 0.1
    assert steps[0] == pytest.approx(np.where(model[:, None], steps[2], steps[1]), abs=1e-6)
