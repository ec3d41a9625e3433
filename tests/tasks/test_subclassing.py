import gymnasium
import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.envs.batch import Batch
from harbor_gym.errors import InputError
from harbor_gym.tasks.docking import Docking
from harbor_gym.tasks.sailing import Sailing
from tests.commands import run
from tests.tasks.test_docking import CALM, idle, put, started


def drive(task, steps=70, **options):
    """Observations, outcomes and weighted terms by name, under the shipped agent."""
    plain, batch, policy = started(8, **options), started(8, task, **options), hg.load_policy("docking-v0")
    log = []
    for _ in range(steps):
        actions = policy(plain.observe())
        plain.step(actions)
        outcomes, weighted = batch.step(actions)
        seen = dict(zip(batch.task.observation_names, batch.observe().T, strict=True))
        log.append(seen | dict(zip(batch.term_names, weighted, strict=False)) | {"outcome": outcomes})
    return {name: np.array([row[name] for row in log]) for name in log[0]}


@pytest.fixture(scope="module")
def usual():
    return drive(Docking)


def assert_same(found, usual, but=()):
    for name in usual.keys() - but:
        np.testing.assert_allclose(found[name], usual[name], atol=1e-12, err_msg=name)


def test_overriding_everything_only_to_call_super_changes_nothing(usual):
    methods = ("start", "controls", "observe", "outcomes", "reward_terms", "metrics")
    passing = {name: lambda self, *given, name=name: getattr(Docking, name)(self, *given) for name in methods}
    assert usual["success"].any()
    assert_same(drive(type("Passing", (Docking,), passing)), usual)


def test_terms_are_added_dropped_and_reordered_by_name(usual):
    class Changed(Docking):
        reward_weights = {"speed": -2.0} | {k: w for k, w in reversed(Docking.reward_weights.items()) if k != "time"}

        def reward_terms(self, outcomes):
            return super().reward_terms(outcomes) | {"speed": self.sim.velocity[:, 0]}

    class Timeless(Docking):
        reward_weights = {name: weight for name, weight in Docking.reward_weights.items() if name != "time"}

    changed = drive(Changed)
    assert "time" not in changed
    assert changed["speed"] == pytest.approx(-2 * usual["surge"], abs=1e-5)
    assert_same(changed, usual, but={"time"})
    assert_same(drive(Timeless), usual, but={"time"})


@pytest.mark.parametrize("by_name", [False, True])
def test_observations_are_added_and_dropped_by_name(usual, by_name):
    class Changed(Docking):
        def __init__(self, num_boats, **options):
            super().__init__(num_boats, **options)
            self.kept = [name for name in self.observation_names if not name.startswith("current")]
            self.observation_names = ("clock", *self.kept) if by_name else (*self.kept, "clock")

        def observe(self):
            if by_name:
                return dict(zip(self.kept, super().observe().T, strict=True)) | {"clock": self.sim.time_s / 100}
            return np.column_stack([super().observe(), self.sim.time_s / 100])

    changed, task = drive(Changed), started(1, Changed).task
    assert changed["clock"][9] == pytest.approx(0.05)
    assert_same(changed, usual, but={"current_ahead", "current_starboard"})
    units = dict(zip(task.observation_names, task.observation_units, strict=True))
    assert (units["touching"], units["surge"], units["clock"]) == ("1", "m/s", "not stated")


def test_attributes_of_the_class_stand():
    class Brief(Docking):
        observation_names, control_step_s, time_limit_s = ("range_3", "surge"), 0.25, 2.0

    batch, plain = started(1, Brief), started()
    columns = [plain.task.observation_names.index(name) for name in Brief.observation_names]
    np.testing.assert_array_equal(batch.observe(), plain.observe()[:, columns])
    assert [idle(batch)[0] for _ in range(8)] == [0] * 7 + [hg.Outcome.TIMEOUT]


def test_the_other_tasks_drop_observations_by_name_too():
    few = type("Few", (Sailing,), {"observation_names": ("roll", "surge")})
    plain = started(2, Sailing)
    columns = [plain.task.observation_names.index(name) for name in few.observation_names]
    np.testing.assert_array_equal(started(2, few).observe(), plain.observe()[:, columns])


def test_a_new_ending_ends_the_episode_and_is_paid_as_one():
    class Limit(Docking):
        def outcomes(self):
            return np.where(self.sim.velocity[:, 0] > 1.5, hg.Outcome.CRASH, super().outcomes())

    found = drive(Limit, 20)
    fast = found["surge"] > 1.5
    assert 0 < fast.mean() < 1
    np.testing.assert_array_equal(found["outcome"] == hg.Outcome.CRASH, fast)
    np.testing.assert_array_equal(found["crash"], -3.0 * fast)


@pytest.mark.parametrize("calls_super", [True, False])
def test_a_start_of_ones_own_gets_its_berth_and_earns_no_false_progress(calls_super):
    goal = started(berth="north-9").task.goal[0]

    class Berthed(Docking):
        def start(self, mask):
            if calls_super:
                super().start(mask)
            self.goal[mask] = goal
            self.sim.set_state([goal[0], goal[1], 0, 0, 0, goal[2]], np.zeros(6), mask)

    batch = started(16, Berthed, **CALM)
    assert {batch.task.berth_of(index).name for index in range(16)} == {"north-9"}
    assert batch.step(np.zeros((16, 2)))[1][0] == pytest.approx(0, abs=1e-9)
    assert [idle(batch) for _ in range(6)][-1].tolist() == [hg.Outcome.SUCCESS] * 16


@pytest.mark.parametrize(
    ("rule", "placing", "outcome"),
    [
        ({"berthed_lengths": 0.2}, {"out": 0.15}, "SUCCESS"),
        ({"berthed_heading_deg": 14}, {"turned_deg": 12}, "SUCCESS"),
        ({"berthed_speed_m_s": 0.3}, {"u": -0.2}, "SUCCESS"),
        ({"berthed_turn_deg_s": 6}, {"turn_deg_s": 5}, "SUCCESS"),
        ({"hold_s": 9}, {}, "RUNNING"),
    ],
)
def test_each_threshold_of_berthing_is_an_option(rule, placing, outcome):
    endings = []
    for options in (rule, {}):
        task = started(**options).task
        put(task, **placing)
        endings.append(hg.Outcome([task.assess()[0][0] for _ in range(10)][-1]).name)
        assert task.changed_rules() == options
    assert endings[0] == outcome != endings[1]


def test_so_is_each_threshold_of_failing():
    batch = started(2, crash_speed_m_s=0.2, **CALM)
    put(batch.task, ahead=0.09, u=np.array([0.18, 0.22]))
    assert idle(batch).tolist() == [hg.Outcome.RUNNING, hg.Outcome.CRASH]
    batch = started(2, harbor="town_quay", neighbour_speed_m_s=0.1, **CALM)
    put(batch.task, ahead=(7.5 - 0.01) / batch.task.sim.boat.length_m - 0.5, u=np.array([0.08, 0.12]))
    assert idle(batch).tolist() == [hg.Outcome.RUNNING, hg.Outcome.CRASH]
    assert batch.task.sim.contact()["touched_boat"].all()
    assert idle(started(time_limit_s=0.5))[0] == hg.Outcome.TIMEOUT
    assert idle(started(capsize_deg=0.1, dof=6))[0] == hg.Outcome.CAPSIZED


def test_a_score_under_other_rules_says_so(tmp_path):
    words = ("evaluate", "docking-v0", "--episodes", 4)
    assert "changed_rules" not in run(*words, "--json").json
    assert run(*words, "--set", "hold_s=1", "--json").json["changed_rules"] == {"hold_s": 1}
    assert "Not the published rules: hold_s = 1" in run(*words, "--set", "hold_s=1", "--csv", tmp_path / "a.csv").out
    assert "changed_rule_hold_s" in (tmp_path / "a.csv").read_text()
    words = ("envelope", "docking-v0", "--levels", 2, "--directions", 1, "--episodes", 2, "--set", "hold_s=1")
    assert "Not the published rules" in run(*words).out


@pytest.mark.parametrize(
    ("method", "result", "cause"),
    [
        ("controls", np.zeros((2, 4)), r"shape \(4, 2\)"),
        ("controls", np.zeros((4, 1)), r"shape \(4, 2\)"),
        ("controls", np.full((4, 2), np.nan), "finite"),
        ("controls", np.zeros((4, 2), complex), "complex"),
        ("controls", None, "shape"),
        ("observe", np.full((4, 43), np.nan, np.float32), "'goal_ahead' gave a value that is not a finite"),
        ("observe", np.full((4, 43), np.inf), "not a finite"),
        ("observe", np.full((4, 43), "1"), "real numbers"),
        ("observe", {"surge": 0}, "gave no 'goal_ahead'"),
        ("outcomes", np.full(4, 0.5), "codes of Outcome"),
        ("outcomes", None, "not None"),
        ("reward_terms", np.zeros((6, 4)), "dict"),
        ("reward_terms", dict.fromkeys([*Docking.reward_weights, "more"], 0), "differ in .'more'"),
        ("reward_terms", dict.fromkeys(Docking.reward_weights, np.zeros(3)), "one number per boat"),
        ("metrics", {"gap_m": np.zeros((4, 1))}, "one number per boat"),
        ("metrics", {"gap_m": np.nan}, "not a finite"),
    ],
)
def test_whatever_a_task_gives_is_checked_and_its_method_named(method, result, cause):
    faulty = type("Faulty", (Docking,), {method: lambda *_: result})
    envs = gymnasium.make_vec("HarborDocking-v0", 4, task=faulty, time_limit_s=0.5)
    with pytest.raises(InputError, match=f"Faulty.{method}.*{cause}"):
        envs.reset(), envs.step(np.zeros((4, 2)))


@pytest.mark.parametrize("value", [float("nan"), -1, 0, "0.5"])
@pytest.mark.parametrize("name", ["control_step_s", "time_limit_s", "observation_limit"])
def test_an_impossible_attribute_is_named(name, value):
    with pytest.raises(InputError, match=f"Faulty.{name}"):
        Batch(type("Faulty", (Sailing if name == "observation_limit" else hg.Task,), {name: value}), 1)


def test_a_goal_must_fit_and_controls_stop_at_their_limits():
    with pytest.raises(InputError, match=r"Docking\.goal.*shape"):
        Docking(2).goal = np.zeros(3)
    with pytest.raises(InputError, match=r"Lost\.start"):
        started(1, type("Lost", (Docking,), {"start": lambda self, mask: self.goal.fill(np.nan)}))
    batch = started(1, type("Eager", (Docking,), {"controls": lambda self, actions: 10 * actions}))
    for _ in range(6):
        batch.step([[0, 0.5]])
    assert batch.task.sim.actuators[0, 1] == 1
