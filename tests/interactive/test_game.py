import math

import numpy as np
import pygame
import pytest

from harbor_gym import Outcome
from harbor_gym.evaluation.episodes import evaluate, start_episode
from harbor_gym.interactive.attempt import Attempt
from harbor_gym.interactive.game import Game
from tests.driven import two_thrusters

CALM = {"wind_speed_m_s": 0, "current_speed_m_s": 0}
FRAME_S = 1 / 60


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")

    def start(task="docking-v0", seed=1, sandbox=False, wheel=False, **options):
        game = Game(Attempt(task, CALM | options, seed, sandbox), wheel=wheel)
        game.draw = lambda: None  # most frames need not be looked at
        return game

    yield start
    pygame.display.quit()


def post(kind, **details):
    pygame.event.post(pygame.event.Event(kind, **details))


def wait(game, seconds, frame_s=FRAME_S):
    for _ in range(max(round(seconds / frame_s), 1)):
        game.frame(frame_s)


def hold(game, key, seconds=0.0):
    post(pygame.KEYDOWN, key=key)
    wait(game, seconds)
    post(pygame.KEYUP, key=key)


def actuator(game, name):
    return game.attempt.subject().actuator(name)


def velocity(game):
    return game.attempt.task.sim.velocity[0]


def screenshot(game):
    Game.draw(game)
    return game.window.canvas.rgb()


@pytest.mark.parametrize("wheel", [False, True])
@pytest.mark.parametrize(("key", "side"), [(pygame.K_RIGHT, 1), (pygame.K_LEFT, -1)])
def test_the_helm_turns_the_boat_and_then_centres_or_stays(start, wheel, key, side):
    game = start(wheel=wheel, sandbox=True)
    hold(game, pygame.K_UP, 0.8)
    hold(game, key, 0.7)
    assert side * actuator(game, "steering") == pytest.approx(0.7, abs=0.05)
    turning = side * velocity(game)[5]
    assert turning > 0.02
    wait(game, 2)
    assert side * actuator(game, "steering") == pytest.approx(0.7 * wheel, abs=0.05)
    assert (side * velocity(game)[5] > 1.5 * turning) == wheel


def test_a_key_changes_the_kind_of_helm(start):
    game = start()
    hold(game, pygame.K_h)
    hold(game, pygame.K_RIGHT, 0.5)
    wait(game, 1)
    assert actuator(game, "steering") == pytest.approx(0.5, abs=0.05)


def test_controls_act_within_one_frame(start):
    game = start()
    hold(game, pygame.K_RIGHT, FRAME_S)
    assert game.attempt.task.sim.time_s[0] == pytest.approx(FRAME_S)
    assert actuator(game, "steering") > 0


def test_the_throttle_stays_put_and_stops_at_neutral_on_its_way_astern(start):
    game = start(sandbox=True)
    before = velocity(game)[0]
    hold(game, pygame.K_UP, 0.5)
    wait(game, 2)
    assert game.helm.actions[0] > 0.3
    assert velocity(game)[0] > before
    hold(game, pygame.K_DOWN, 2)
    assert game.helm.actions[0] == 0
    wait(game, FRAME_S)
    hold(game, pygame.K_DOWN, 2)
    assert actuator(game, "throttle") < -0.1
    hold(game, pygame.K_SPACE)
    assert game.helm.actions[0] == 0


def test_a_tap_shorter_than_a_frame_puts_the_engine_in_gear(start):
    game = start()
    post(pygame.KEYDOWN, key=pygame.K_DOWN), post(pygame.KEYUP, key=pygame.K_DOWN)
    wait(game, 1)
    assert game.attempt.task.sim.states["gear"][0, 0] == -1


@pytest.mark.parametrize(
    ("task", "boat", "keys"),
    [
        ("docking-v0", "cruiser", [pygame.K_q, pygame.K_d]),
        ("docking-v0", "otter", [pygame.K_q, pygame.K_d]),
        ("docking-v0", "trawler", [pygame.K_x]),
        ("sailing", "longship", [pygame.K_q, pygame.K_d]),
    ],
)
def test_twin_throttles_thrusters_and_oars_turn_the_bow_to_starboard(start, task, boat, keys):
    game = start(task, boat=boat)
    for key in keys:
        post(pygame.KEYDOWN, key=key)
    wait(game, 3, 0.05)
    assert velocity(game)[5] > 0.003


def test_the_sail_is_hoisted_trimmed_and_lowered(start):
    game = start("sailing", boat="sloop", wind_speed_m_s=5)
    hold(game, pygame.K_w, 2.2), hold(game, pygame.K_x, 1)
    wait(game, 12, 0.1)
    assert actuator(game, "sail_hoist") == 1
    assert actuator(game, "sail_angle") > 0.2
    hold(game, pygame.K_s, 2.2)
    wait(game, 12, 0.1)
    assert actuator(game, "sail_hoist") == -1


def test_only_keys_that_do_something_are_listed(start):
    def meanings(task, boat):
        return {meaning for _, meaning in start(task, boat=boat).helm.key_list()}

    assert "sail angle" in meanings("sailing", "sloop") - meanings("docking-v0", "sloop")
    assert "throttle" in meanings("docking-v0", "sloop") - meanings("sailing", "sloop")


def test_a_gamepad_steers_in_proportion_and_works_the_lever_and_buttons(start):
    game = start()
    post(pygame.CONTROLLERAXISMOTION, axis=pygame.CONTROLLER_AXIS_LEFTX, value=-19660)
    post(pygame.CONTROLLERAXISMOTION, axis=pygame.CONTROLLER_AXIS_RIGHTY, value=-32768)
    wait(game, 1)
    assert actuator(game, "steering") == pytest.approx(-0.5, abs=0.01)
    assert actuator(game, "throttle") > 0.05
    post(pygame.CONTROLLERAXISMOTION, axis=pygame.CONTROLLER_AXIS_LEFTX, value=3000)
    post(pygame.CONTROLLERBUTTONDOWN, button=pygame.CONTROLLER_BUTTON_Y)
    wait(game, 1)
    assert (actuator(game, "steering"), game.view.camera.name) == (0, "chase")


def test_a_gamepad_plugged_in_and_out_between_two_frames_is_passed_over(start):
    game = start()
    post(pygame.CONTROLLERDEVICEADDED, device_index=7)
    post(pygame.CONTROLLERDEVICEREMOVED, instance_id=7)
    hold(game, pygame.K_UP, 1)
    assert actuator(game, "throttle") > 0.05


def test_looking_around_changes_the_picture_and_not_the_course(start):
    still = start()
    wait(still, 3 * FRAME_S)
    game, frames = start(), set()
    for _ in range(3):
        frames.add(screenshot(game).tobytes())
        post(pygame.MOUSEMOTION, rel=(80, 20), buttons=(1, 0, 0)), post(pygame.MOUSEWHEEL, y=2)
        game.frame(0)
        frames.add(screenshot(game).tobytes())
        hold(game, pygame.K_c)
    assert (len(frames), game.view.camera.name) == (6, "overview")
    np.testing.assert_array_equal(game.attempt.task.sim.pose, still.attempt.task.sim.pose)


def test_pause_retry_and_new_start(start):
    game = start()
    sim = game.attempt.task.sim
    first = sim.pose
    hold(game, pygame.K_UP, 1), hold(game, pygame.K_p, 1)
    assert sim.time_s[0] == pytest.approx(1)
    for key, same in ((pygame.K_r, True), (pygame.K_n, False)):
        post(pygame.KEYDOWN, key=key)
        game.frame(0)
        assert (sim.time_s[0], game.helm.actions[0], np.array_equal(sim.pose, first)) == (0, 0, same)


def test_weather_changes_under_way_and_stays_for_a_retry(start):
    game = start("crosswind-v0", wind_speed_m_s=[4, 8])
    start_pose, before = game.attempt.task.sim.pose[0], game.attempt.task.sim.conditions()
    wait(game, 1)
    pose = game.attempt.task.sim.pose[0]
    for key in (pygame.K_2, pygame.K_6, pygame.K_0, pygame.K_0):
        hold(game, key)
    np.testing.assert_allclose(game.attempt.task.sim.pose[0, [0, 1, 5]], pose[[0, 1, 5]], atol=0.1)
    wait(game, 2)
    assert abs(velocity(game)[3]) > 1e-3
    post(pygame.KEYDOWN, key=pygame.K_r)
    game.frame(0)
    after = game.attempt.task.sim.conditions()
    changes = {"wind_speed_m_s": 1, "wind_from_deg": 0, "current_speed_m_s": 0.1, "wave_height_m": 0.2}
    assert {key: after[key][0] - before[key][0] for key in changes} == pytest.approx(changes, abs=1e-5)
    np.testing.assert_allclose(game.attempt.task.sim.pose[0, [0, 1, 5]], start_pose[[0, 1, 5]])


def ram(game, seconds):
    post(pygame.KEYDOWN, key=pygame.K_UP), post(pygame.KEYDOWN, key=pygame.K_RIGHT)
    wait(game, 3)
    post(pygame.KEYUP, key=pygame.K_RIGHT)
    wait(game, seconds, 0.1)


def test_a_crash_ends_the_try_with_a_debrief(start, capsys):
    game = start()
    playing = screenshot(game)
    ram(game, 20)
    result = game.attempt.result
    assert result.outcome == Outcome.CRASH
    assert result.hardest_contact_m_s == result.metrics["hardest_contact_m_s"] > 0.3
    assert game.attempt.task.sim.time_s[0] == result.time_s < 20
    assert capsys.readouterr().out.count("crash after") == 1
    assert (screenshot(game) != playing).any(2).mean() > 0.3


def test_in_the_sandbox_a_crash_only_bounces_and_time_never_runs_out(start):
    game = start(sandbox=True)
    ram(game, 125)
    assert game.attempt.result.hardest_contact_m_s > 0.3
    assert not game.attempt.result.is_over
    assert game.attempt.subject().time_limit_s == math.inf


def test_an_idle_try_runs_out_of_time(start):
    game = start()
    game.attempt.task.sim.set_state(velocity=np.zeros(6))
    wait(game, 125, 0.3)
    assert (game.attempt.result.outcome, game.attempt.result.time_s) == (Outcome.TIMEOUT, pytest.approx(120))


def test_frame_by_frame_the_boat_and_the_rules_are_those_that_agents_get():
    batch, pilot = start_episode("docking-v0", "pilot", 1, CALM)
    attempt, outcome = Attempt("docking-v0", CALM, 1), Outcome.RUNNING
    for _ in range(10):
        actions = pilot(batch.observe())
        batch.step(actions)
        for _ in range(30):
            attempt.advance(np.clip(actions[0], -1, 1), FRAME_S)
    np.testing.assert_allclose(attempt.task.sim.pose, batch.task.sim.pose, atol=0.1)
    north, east, heading = attempt.task.goal[0]
    attempt.restart(1)
    attempt.task.sim.set_state((north, east, 0, 0, 0, heading), np.zeros(6))
    while not outcome:
        attempt.advance(np.zeros(2), 0.037)
        outcome = attempt.result.outcome
    assert (outcome, attempt.result.time_s) == (Outcome.SUCCESS, pytest.approx(3.5))


def test_the_ghost_is_the_shipped_agents_evaluation_episode(start):
    game = start()
    wait(game, 8, 0.1)
    alone = screenshot(game)
    post(pygame.KEYDOWN, key=pygame.K_g)
    game.frame(0)
    assert game.rival.name == "shipped agent"
    assert game.rival.result.time_s == evaluate("docking-v0", "pretrained", [1], CALM).durations_s[0]
    assert (screenshot(game) != alone).any(2).sum() > 3000
    np.testing.assert_array_equal(game.rival.ghost_at(0).subject.pose, Attempt("docking-v0", CALM, 1).task.sim.pose[0])


def test_with_no_agent_or_pilot_there_is_no_ghost_and_play_goes_on(start):
    game = start(boat="otter")
    hold(game, pygame.K_g, 0.5)
    assert game.rival is None
    assert game.attempt.task.sim.time_s[0] == pytest.approx(0.5)


def test_keys_and_sticks_work_a_joystick(start):
    game = start(boat="pod_cruiser", joystick=True, sandbox=True)
    hold(game, pygame.K_x, 2)
    assert actuator(game, "sway") > 0.5
    wait(game, 0.2)
    assert game.attempt.task.sim.in_neutral.all()
    post(pygame.CONTROLLERAXISMOTION, axis=pygame.CONTROLLER_AXIS_RIGHTY, value=-19660)
    post(pygame.CONTROLLERAXISMOTION, axis=pygame.CONTROLLER_AXIS_LEFTX, value=-32767)
    wait(game, 1)
    assert game.attempt.task.actions[0] == pytest.approx([0.5, 0, -1], abs=0.01)


def test_the_helm_keys_turn_every_azimuth_only_hard_over(start):
    game = start(boat="ferry", sandbox=True)
    hold(game, pygame.K_RIGHT, 2)
    assert np.degrees(game.attempt.subject().drives["angle_rad"]) == pytest.approx([-35, 35])


def test_each_thruster_has_its_keys(start):
    game = start(boat=two_thrusters(), sandbox=True)
    post(pygame.KEYDOWN, key=pygame.K_z)
    hold(game, pygame.K_PERIOD, 1)
    assert actuator(game, "bow_thruster") < -0.9 < 0.9 < actuator(game, "stern_thruster")


def test_a_real_lever_clicks_into_idle_and_its_reversals_are_shown(start):
    game, shown = start("docking-v1", sandbox=True), []
    words, text = [], game.window.canvas.text
    game.window.canvas.text = lambda said, *rest, **more: (words.append(said), text(said, *rest, **more))
    for key, seconds in ((pygame.K_UP, 0), (pygame.K_DOWN, 1), (pygame.K_DOWN, 0)):
        hold(game, key, seconds)
        wait(game, 1)
        words.clear()
        screenshot(game)
        shown.append([words[words.index("LEVER") + 1], *words[words.index("GEAR") + 1 :][:2]])
    assert shown == [
        ["idle ahead", "F", "0 reversals"],
        ["neutral", "N", "0 reversals"],
        ["idle astern", "R", "1 reversal"],
    ]
