"""Wind, gusts and the sea."""

import numpy as np
import pytest

import harbor_gym as hg
from harbor_gym.errors import InputError
from harbor_gym.physics.ride import weigh_for_sickness
from harbor_gym.physics.waves import jonswap_shape

SEA = {"wave_height_m": 2, "wave_period_s": 8}


def test_the_sea_has_the_height_and_peak_asked_for_about_a_mean_of_zero():
    sim = hg.Simulation("pt_boat", 300, seed=0, **SEA)
    north, east = np.random.default_rng(0).uniform(-2000, 2000, (2, 300, 500))
    heights = sim.surface_height(north, east)
    assert 4 * heights.std() == pytest.approx(2, rel=0.02)
    assert abs(heights.mean()) < 0.005
    assert sim.elements.seas["components"].min() >= 32
    counts, edges = np.histogram(sim.elements.seas["frequency_hz"], np.arange(0.0775, 0.2, 0.005))
    assert edges[counts.argmax()] + 0.0025 == pytest.approx(1 / 8)


def test_the_spectrum_has_the_mean_period_of_jonswap():
    frequency = np.linspace(0.2, 40, 100_000)
    density = jonswap_shape(frequency)
    assert 8 * density.sum() / (density @ frequency) == pytest.approx(6.6747, rel=1e-3)  # wavespectra 4.9.0


def test_every_boat_and_episode_has_its_own_short_crested_sea():
    sim = hg.Simulation("pt_boat", 2, seed=0, **SEA)
    along_crest = sim.surface_height(np.zeros((2, 50)), np.linspace(0, 500, 50))
    assert along_crest.std(axis=1).min() > 0.2
    assert not np.allclose(*along_crest)
    sim.reset()
    assert not np.allclose(sim.surface_height(0, 0), along_crest[:, 0])


def test_a_regular_wave_starts_with_a_crest_at_the_origin_and_runs_downwind():
    sim = hg.Simulation("runabout", wave_spectrum="regular", wave_from_deg=90, **SEA)
    east = np.linspace(-45, 45, 901)
    assert east[sim.surface_of(0, 0, east).argmax()] == 0
    sim.step([[0, 0]], 2)
    assert east[sim.surface_of(0, 0, east).argmax()] == pytest.approx(-2 * 9.81 * 8 / (2 * np.pi), abs=0.3)
    assert np.ptp(sim.surface_of(0, 0, 3 * east)) == pytest.approx(2, rel=1e-3)


@pytest.mark.parametrize(("spectrum", "limit"), [("regular", "1/7"), ("jonswap", "1/15")])
def test_a_sea_too_steep_is_refused_with_the_limit(spectrum, limit):
    with pytest.raises(InputError, match=limit):
        hg.Simulation("runabout", wave_spectrum=spectrum, wave_height_m=[0.1, 3], wave_period_s=3)


def test_gusts_have_the_intensity_asked_for_whatever_the_step():
    gusty = {"wind_speed_m_s": 10, "gust_intensity": 0.12, "seed": 0, "dof": 3}
    sim, fine = hg.Simulation("runabout", 2000, **gusty), hg.Simulation("runabout", 4, physics_step_s=0.03, **gusty)
    along = []
    for _ in range(10):
        for each in (sim, fine):
            each.step(np.zeros((each.num_boats, 2)), 3.3)
        along.append(-sim.wind_m_s[:, 0])
    assert (np.mean(along), np.std(along)) == pytest.approx((10, 1.2), rel=0.03)
    np.testing.assert_allclose(fine.wind_m_s, sim.wind_m_s[:4], atol=1e-9)


def test_a_range_of_directions_runs_clockwise():
    drawn = hg.Simulation("runabout", 500, seed=0, wind_speed_m_s=1, wind_from_deg=[350, 10]).conditions()[
        "wind_from_deg"
    ]
    assert ((drawn >= 350) | (drawn <= 10)).all()
    assert 0.4 < (drawn <= 10).mean() < 0.6


def test_matching_weather_follows_the_published_rules():
    matching = dict.fromkeys(("wave_period_s", "wind_speed_m_s", "wind_from_deg"), "matching")
    drawn = hg.Simulation("pt_boat", 100, seed=0, wave_height_m=[1, 2], wave_from_deg=[0, 360], **matching).conditions()
    assert (abs(drawn["wave_period_s"] / np.sqrt(drawn["wave_height_m"]) - 4.5) <= 0.5).all()
    np.testing.assert_allclose(0.21 * drawn["wind_speed_m_s"] ** 2 / 9.81, drawn["wave_height_m"])
    np.testing.assert_array_equal(drawn["wind_from_deg"], drawn["wave_from_deg"])


# The gain of ISO 2631-1's weighting Wf.
@pytest.mark.parametrize(("hertz", "gain"), [(0.1, 0.6951), (0.1585, 1.004), (0.3981, 0.3884)])
def test_the_motion_sickness_filter_has_the_standards_gain(hertz, gain):
    boat = hg.Simulation("pt_boat").states.view(np.recarray)[0]
    weighted = [weigh_for_sickness(boat, np.sin(2 * np.pi * hertz * t), 0.05) for t in np.arange(0, 80, 0.05)]
    assert max(weighted[-400:]) == pytest.approx(gain, rel=0.01)


def test_the_helms_acceleration_in_a_long_swell_is_the_waters():
    sim = hg.Simulation("runabout", wave_spectrum="regular", wave_height_m=2, wave_period_s=10)
    sim.step([[0, 0]], 20)
    before = sim.states["acceleration_squared_m2_s3"][0]
    sim.step([[0, 0]], 50)
    rms = np.sqrt((sim.states["acceleration_squared_m2_s3"][0] - before) / 50)
    assert rms == pytest.approx((2 * np.pi / 10) ** 2 / np.sqrt(2), rel=0.05)
