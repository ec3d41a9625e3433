from examples import own_reward


def test_the_new_term_is_charged_and_the_reweighted_one_is_not(capsys):
    own_reward.main()
    outcome, *lines = capsys.readouterr().out.splitlines()
    totals = {term: float(total) for term, total in map(str.split, lines)}
    assert outcome == "success"
    assert totals["reward_custom"] < 0 == totals["reward_time"]
