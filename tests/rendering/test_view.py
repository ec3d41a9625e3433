import math

import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.evaluation.episodes import make_batch
from harbor_gym.rendering import instruments, palette, sea
from harbor_gym.rendering.boat_model import model_of
from harbor_gym.rendering.camera import CAMERAS, Camera, project
from harbor_gym.rendering.canvas import Canvas
from harbor_gym.rendering.mesh import carried
from harbor_gym.rendering.moving_parts import moving_parts
from harbor_gym.rendering.raster.water import NEARNESS
from harbor_gym.rendering.scenery import harbor_model
from harbor_gym.rendering.subject import Subject
from harbor_gym.rendering.view import View

CANVAS = Canvas()


class Bare(hg.Task):
    """Has a goal and nothing else."""


def subject_with(controls=None, seconds=0.0, pose=None, goal=(40, 0, 0), **options):
    task = Bare(1, **options)
    task.sim.reset(0)
    task.goal[:] = goal
    if pose is not None:
        task.sim.set_state(pose=pose)
    task.actions[:] = [(controls or {}).get(name, 0.0) for name in task.action_names]
    task.sim.step(task.actions, seconds)
    return Subject.of(task)


def picture(subject, camera="overview", **shown):
    view = View(camera)
    vars(view).update(shown)
    view.draw(CANVAS, subject)
    return CANVAS.rgb().astype(int)


def where(frame, colour, tolerance=6):
    """Columns and rows."""
    return np.argwhere(np.abs(frame - palette.rgb(colour)).max(2) <= tolerance)[:, ::-1]


def orange(frame):
    return np.argwhere((frame[..., 0] > 150) & (frame[..., 0] > 2 * frame[..., 1]))[:, ::-1]


def drawn_water(subject, camera):
    """Where in the world the water at a spread of pixels has been drawn."""
    lens = Camera(camera).lens(subject, subject.pose[None, :2], CANVAS.size)
    sea.shape_water(CANVAS, lens, subject)
    rows, columns = np.mgrid[3:640:7, 3:960:7].reshape(2, -1)
    nearness = CANVAS.water[NEARNESS, rows, columns].astype(float)
    offsets = np.column_stack([columns + 0.5 - 480, rows + 0.5 - 320]) / lens.focal_px
    rays = lens.forward + offsets @ np.array([lens.right, lens.down])
    assert (nearness[rays[:, 2] > 0.1] > 0).all(), "there is a hole in the sea"
    places = lens.eye + rays[nearness > 0] / nearness[nearness > 0, None]
    return places[np.hypot(*(places[:, :2] - subject.pose[:2]).T) < 50]


@pytest.mark.parametrize("camera", CAMERAS)
@pytest.mark.parametrize("spectrum", ["jonswap", "regular"])
def test_the_water_drawn_is_the_surface_of_the_physics(camera, spectrum):
    weather = {"wave_height_m": 2, "wave_period_s": 6, "wave_from_deg": 40, "current_speed_m_s": 1}
    subject = subject_with(seconds=3.3, pose=(900, -400, 0, 0, 0, 1), boat="pt_boat", wave_spectrum=spectrum, **weather)
    north, east, down = drawn_water(subject, camera).T
    assert down.std() > 0.2
    assert np.abs(subject.sim.surface_of(0, north, east) + down).max() < 0.08


@pytest.mark.parametrize("camera", CAMERAS)
def test_no_waves_are_drawn_flat_however_windy(camera):
    assert np.abs(drawn_water(subject_with(seconds=1, wind_speed_m_s=15), camera)[:, 2]).max() < 0.002


def test_the_helm_goes_down_into_the_troughs_with_the_boat():
    subject = subject_with(seconds=6, wave_height_m=8, wave_period_s=12, wave_spectrum="regular")
    lens = Camera("helm").lens(subject, subject.pose[None, :2], CANVAS.size)
    assert lens.eye[2] > 1
    np.testing.assert_allclose(lens.eye, carried(model_of(subject.sim.boat).eye_m, subject.placing))
    assert len(drawn_water(subject, "helm")) > 1000


@pytest.mark.parametrize(("from_deg", "on_screen"), [(0, (0, 1)), (90, (-1, 0)), (225, (0.707, -0.707))])
def test_the_wind_arrow_points_the_way_an_idle_boat_is_blown(from_deg, on_screen):
    subject = subject_with(
        seconds=20, wind_speed_m_s=10, wind_from_deg=from_deg, pose=(0, 0, 0, 0, 0, math.radians(from_deg + 90))
    )
    north, east = subject.pose[:2] / math.hypot(*subject.pose[:2])
    assert np.dot((east, -north), on_screen) > 0.9
    dial = picture(subject)[58 - 20 : 58 + 20, 836 - 20 : 836 + 20]
    towards_head = where(dial, palette.WIND).mean(0) - 19.5
    assert towards_head @ on_screen > 0.95 * np.hypot(*towards_head) > 1


def test_the_overview_has_north_up_and_a_true_scale():
    subject = subject_with(pose=(0, 0, 0, 0, 0, math.pi / 2), goal=(12, 0, 0), dof=3)
    frame, lens = picture(subject)[:540], Camera().lens(subject, subject.pose[None, :2], CANVAS.size)
    hull, pixels_per_m = orange(frame), lens.focal_px / -lens.eye[2]
    np.testing.assert_allclose(np.ptp(hull, axis=0) / pixels_per_m, (7.16, 2.59), rtol=0.06)
    assert where(frame, palette.GOAL, 25)[:, 1].mean() == pytest.approx(hull[:, 1].mean() - 12 * pixels_per_m, abs=15)


def test_rays_and_forces_are_drawn_only_when_asked_for():
    subject = subject_with({"throttle": 0.3}, 1.0, harbor="marina", goal=(5, 0, 0))
    plain = picture(subject)
    assert len(where(plain, palette.RAY)) == 0 < len(where(picture(subject, shows_rays=True), palette.RAY, 30))
    arrow = where(picture(subject, shows_forces=True), palette.FORCES["propeller"])
    assert len(arrow) > len(where(plain, palette.FORCES["propeller"])) + 100


def test_a_contact_flashes_where_it_happened():
    batch, view = make_batch("docking-v0", 1, {}), View()
    batch.reset(0)
    while not batch.step([[1.0, 1.0]])[0][0]:
        view.follow(Subject.of(batch.task))
    subject = Subject.of(batch.task)
    view.draw(CANVAS, subject)
    contact = batch.task.sim.contacts[0]
    lens = view.camera.lens(subject, view.follow(subject).track[:, 1:3], CANVAS.size)
    flash = where(CANVAS.rgb().astype(int), palette.WARNING)
    np.testing.assert_allclose(flash.mean(0), project(lens, (contact["north_m"], contact["east_m"], 0)), atol=5)


def test_hard_landings_are_shown_against_the_allowance(monkeypatch):
    batch, written = make_batch("seakeeping-v1", 1, {"hard_landings_allowed": 99}), []
    batch.reset(0)
    for _ in range(100):
        step = batch.advance([[0.9 * name.startswith("throttle") for name in batch.task.action_names]])
    count = int(step.figures[1 + batch.task.routine_metrics.index("hard_landings"), 0])
    monkeypatch.setattr(Canvas, "text", lambda _, words, *place: written.append(words))
    picture(Subject.of(batch.task))
    assert count > 0
    assert written[written.index("HARD LANDINGS") :][1:3] == [str(count), "of 99"]


def test_a_boat_in_the_air_is_warned_of_and_one_afloat_is_not():
    flying = subject_with({"throttle": 0.2}, 0.1, (0, 0, -4, 0, 0, 0), boat="pt_boat")
    assert [words.split()[0] for words in instruments.warnings(flying)] == ["PROPELLER", "RUDDER"]
    for boat in ("runabout", "trawler", "pt_boat", "cruiser", "otter", "kvlcc2", "longship", "sloop"):
        for dof in (3, 6):
            assert not instruments.warnings(subject_with({"throttle": 0.3}, 2, boat=boat, dof=dof)), boat


def rig_of(boat, **controls):
    subject = subject_with(controls, 30, boat=boat, dof=3, wind_speed_m_s=6, wind_from_deg=200)
    return np.concatenate([carried(mesh[..., :3], place)[mesh[..., 6] < 0] for mesh, place in moving_parts(subject)])


def test_the_sail_is_drawn_as_high_and_at_the_angle_that_it_is_set():
    assert np.ptp(rig_of("longship", sail_hoist=1)[:, 2]) == pytest.approx(hg.load_boat("longship").spec.sail.height_m)
    assert np.ptp(rig_of("longship", sail_hoist=-1)[:, 2]) < 0.3
    x, y, _ = rig_of("longship", sail_hoist=1, sail_angle=0.6).T
    assert np.corrcoef(x, y)[0, 1] < -0.8  # facing to starboard, so its starboard edge is aft
    assert rig_of("sloop", sail_hoist=1, sail_angle=0.6)[:, 1].mean() > 0.5


def test_only_the_oars_that_are_rowing_move():
    def banks(seconds):
        parts = moving_parts(subject_with({"oars_port": 1}, seconds, boat="longship", dof=3))
        return parts[-4][0], parts[-2][0]

    (port, starboard), (port_later, starboard_later) = banks(5), banks(6)
    assert port[..., 1].mean() < 0 < starboard[..., 1].mean()
    assert np.abs(port - port_later).max() > 0.5
    np.testing.assert_array_equal(starboard, starboard_later)


def boat_file(tmp_path, length_m, extra):
    path, beam_m = tmp_path / "own.toml", length_m * (0.5 if "hulls" in extra else 0.25)
    mass_kg = 0.4 * 1025 * length_m * (length_m / 4) * (length_m / 20)
    hull = f"length_m = {length_m}\nbeam_m = {beam_m}\ndraft_m = {length_m / 20}\nmass_kg = {mass_kg}"
    screws = f"[[propeller]]\npower_w = {2 * mass_kg}\n" * 2
    name = "\\u0000\\n\\u8239 \\U0001F6A4 " + "long " * 15
    path.write_text(f'format = 1\nname = "{name}"\n[hull]\nkind = "displacement"\n{hull}\n{extra}\n{screws}')
    return path


@pytest.mark.parametrize(("length_m", "extra"), [(2, ""), (12, "hulls = 2"), (100, "")])
def test_a_boat_of_any_size_fills_every_view_alike(tmp_path, length_m, extra):
    subject = subject_with({"throttle": 1}, 2, boat=boat_file(tmp_path, length_m, extra), goal=(0, 0, 0))
    model = model_of(subject.sim.boat)
    assert np.isfinite(model.mesh).all()
    np.testing.assert_allclose(np.ptp(model.mesh[..., 1]), subject.sim.boat.beam_m, rtol=0.05)
    for camera in CAMERAS:
        assert 200 < len(orange(picture(subject, camera)[:540])) < 200_000, camera


def test_a_concave_quay_is_covered_exactly(tmp_path):
    corners = [[0, 0], [30, 0], [30, 8], [6, 8], [6, 20], [30, 23], [30, 30], [0, 30]]
    (tmp_path / "bay.toml").write_text(f'format = 1\nname = "bay"\n[[pier]]\ncorners_m = {corners}')
    deck = harbor_model(hg.load_harbor(tmp_path / "bay.toml"), 7.0).tops.mesh[..., :3]
    areas = np.linalg.norm(np.cross(deck[:, 1] - deck[:, 0], deck[:, 2] - deck[:, 0]), axis=1) / 2
    assert areas.sum() == pytest.approx(900 - 24 * 13.5, rel=1e-4)


def test_a_harbour_without_obstacles_is_drawn(tmp_path):
    berth = 'name = "spot"\ncentre_m = [20, 0]\nheading_deg = 0\nlength_m = 9\nwidth_m = 4'
    (tmp_path / "pond.toml").write_text(f'format = 1\nname = "pond"\n[[berth]]\n{berth}')
    assert len(orange(picture(subject_with(harbor=tmp_path / "pond.toml"), "chase"))) > 1000


@pytest.mark.parametrize("camera", CAMERAS)
def test_any_attitude_zoom_and_glance_can_be_drawn(camera):
    scatter, task = np.random.default_rng(0), Bare(1, harbor="marina", wave_height_m=2, wave_period_s=6)
    task.sim.reset(0)
    for _ in range(12):
        pose = (*scatter.uniform(-30, 30, 2), scatter.uniform(-3, 3), *scatter.uniform(-math.pi, math.pi, 3))
        task.sim.set_state(pose=pose)
        subject, view = Subject.of(task), View(camera)
        view.shows_rays = view.shows_forces = True
        view.camera.dragged[:] = scatter.uniform(-1, 1, 2)
        view.camera.zoom_by(scatter.uniform(-20, 20))
        view.draw(CANVAS, subject)
        assert np.isfinite(CANVAS.water).all()
        assert CANVAS.rgb().any(2).all()


def test_a_goal_that_is_not_a_number_is_refused():
    with pytest.raises(ValueError, match="goal must be finite"):
        subject_with(goal=(math.nan, 0, 0))
