import re

from examples import own_boat


def test_a_brochure_boat_planes_and_docks(capsys):
    own_boat.main()
    speed_m_s, docked, episodes = map(float, re.findall(r"\d+\.?\d*", capsys.readouterr().out))
    assert 13 < speed_m_s < 20
    assert docked > episodes / 2
