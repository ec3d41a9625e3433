import re

from examples import own_harbor


def test_the_shipped_agent_docks_in_a_harbour_it_never_saw(capsys):
    own_harbor.main()
    docked, episodes = map(int, re.search(r"(\d+) of (\d+)", capsys.readouterr().out).groups())
    assert docked > 0.6 * episodes
