"""The chart's piles and pier corners, as `any_boat` observes them."""

import gymnasium
import numpy as np
import pytest

from harbor_gym.tasks.docking_v1 import DockingV1

LENGTH_M, HALF_BEAM_M, AMIDSHIPS_M = 7.16, 2.59 / 2, 7.16 / 2 - 2.72
SLIP = {"name": "slip", "centre_m": [40, 0], "heading_deg": 0, "length_m": 9, "width_m": 4}


def hazards_seen(velocity=(0, 0, 0), **obstacles):
    """Those that are not 0, from a runabout that lies at the origin and heads north."""

    class Placed(DockingV1):
        def start(self, mask):
            super().start(mask)
            self.sim.set_state([0] * 6, [*velocity[:2], 0, 0, 0, velocity[2]])

    start = {"centre_m": [20, 0], "heading_deg": 0, "length_m": 2, "width_m": 2}
    bounds = {"north_m": [-60, 60], "east_m": [-60, 60]}
    harbor = {"format": 1, "name": "pond", "bounds": bounds, "berth": [SLIP], "start": [start], **obstacles}
    exact = {"instrument_error": 0, "current_speed_m_s": 0}
    env = gymnasium.make("HarborDocking-v1", task=Placed, harbor=harbor, berth="slip", any_boat=True, **exact)
    seen = zip(env.unwrapped.task.observation_names, env.reset(seed=0)[0], strict=True)
    return {name.removeprefix("hazard_"): value for name, value in seen if name.startswith("hazard") and value > 1e-4}


@pytest.mark.parametrize(("side", "sign"), [("starboard", 1), ("port", -1)])
@pytest.mark.parametrize(("gap_lengths", "nearness"), [(0.07, 0.8**2), (0.175, 0.5**2)])
def test_a_pile_abeam_is_shared_between_the_two_nearest_stations(side, sign, gap_lengths, nearness):
    centre_m = [AMIDSHIPS_M - 0.05 * LENGTH_M, sign * (HALF_BEAM_M + gap_lengths * LENGTH_M + 0.2)]
    seen = hazards_seen(piling=[{"centre_m": centre_m, "radius_m": 0.2}])
    assert {*seen} == {f"{side}_{place}" for place in (2, 3, "aft", "aft_soon")}
    assert [seen[f"{side}_2"], seen[f"{side}_3"]] == pytest.approx([0.25 * nearness, 0.75 * nearness], abs=0.005)
    assert seen[f"{side}_aft"] == seen[f"{side}_aft_soon"] == pytest.approx(nearness**2, abs=0.02)


def test_a_hazard_is_nearer_soon_only_if_the_hull_moves_towards_it():
    pile = {"piling": [{"centre_m": [-2.0, HALF_BEAM_M + 1.0]}]}
    for towards in ((0, 0.15, 0), (0, 0, -0.07)):  # a turn to port swings the stern to starboard
        closing, opening = hazards_seen(towards, **pile), hazards_seen(-np.array(towards), **pile)
        assert closing["starboard_aft_soon"] > 1.5 * closing["starboard_aft"] > 2.25 * opening["starboard_aft_soon"]


def test_a_piers_corner_counts_and_a_moored_boat_does_not():
    finger = [[AMIDSHIPS_M, 2.0], [AMIDSHIPS_M, 12.0], [AMIDSHIPS_M + 0.01, 12.0], [AMIDSHIPS_M + 0.01, 2.0]]
    expected = (1 - (2.0 - HALF_BEAM_M) / (0.35 * LENGTH_M)) ** 2
    assert hazards_seen(pier=[{"corners_m": finger}])["starboard_3"] == pytest.approx(expected, abs=0.005)
    assert not hazards_seen(moored_boat=[{"centre_m": [0, 3.2], "heading_deg": 0, "length_m": 6, "beam_m": 2}])
