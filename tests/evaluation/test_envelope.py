import numpy as np
import pytest

from harbor_gym.evaluation.envelope import ELEMENTS, measure_envelope
from harbor_gym.evaluation.plots import plot_envelope
from harbor_gym.evaluation.settings import settle
from tests.commands import SPRINT, as_flags, refusal, run

ADRIFT = ("envelope", *SPRINT, "--policy", "tests.sprint:idle", "--directions", 4, "--episodes", 10)


def test_an_idle_boat_gets_north_only_before_a_strong_wind(tmp_path):
    result = run(*ADRIFT, "--levels", "0,20", "--set", "head_start_m=1.5", "--csv", tmp_path / "cells.csv", "--json")
    cells = {(cell["start"], cell["wind_speed_m_s"], cell["relative_from_deg"]): cell for cell in result.json["cells"]}
    assert cells["all", 20, 180]["success_rate"] > 0.3
    assert cells["all", 20, 0]["success_rate"] == cells["all", 0, 180]["success_rate"] == 0
    assert sum(cells["all", 20, degrees]["episodes"] for degrees in (0, 90, 180, 270)) == 40
    assert cells["into_wind", 20, 180]["episodes"] == cells["before_wind", 20, 0]["episodes"] == 0
    assert cells["before_wind", 20, 180]["episodes"] == cells["all", 20, 180]["episodes"]
    assert len((tmp_path / "cells.csv").read_text().splitlines()) == 1 + 3 * 2 * 4


def test_a_crash_is_told_from_a_timeout(tmp_path):
    words = ("envelope", "crosswind", "--levels", "2,12", "--directions", 1, "--episodes", 40, "--set", "threads=1")
    calm, gale = (cell for cell in run(*words, "--json").json["cells"] if cell["start"] == "all")
    options = as_flags({"wind_speed_m_s": 12, "wind_from_deg": [0, 360]})
    score = run("evaluate", "crosswind", "--episodes", 40, "--json", *options).json
    assert calm["crash_rate"] < 0.1 < gale["crash_rate"] == score["outcomes"]["crash"] / 40
    assert [gale["crash_ci95_low"], gale["crash_ci95_high"]] == pytest.approx(score["crash_ci95"], abs=1e-4)
    *_, last_row, options_line = run(*words, "--csv", tmp_path / "cells.csv").out.splitlines()
    assert f"{100 * gale['crash_rate']:.1f} % ({100 * score['crash_ci95'][0]:.1f} to" in last_row
    assert options_line == "Options: threads=1"
    assert "crash_rate,crash_ci95_low,crash_ci95_high,options" in (tmp_path / "cells.csv").read_text()


def test_seakeeping_is_measured_over_waves():
    words = ("envelope", "seakeeping-v0", "--policy", "pilot", "--levels", 1, "--directions", 2, "--episodes", 1)
    assert "with the waves from" in (table := run(*words).out)
    assert table.splitlines()[-1].split()[:2] == ["1", "m"]


def test_the_plot_shows_the_rates_and_takes_any_title(tmp_path):
    from matplotlib.image import imread

    brightness = []
    for policy in ("pilot", "tests.sprint:idle"):
        rows = measure_envelope(*settle("sprint", [policy], {}), ELEMENTS["wind"], [1], 2, 4, 0)
        plot_envelope(rows, ELEMENTS["wind"], r"$\nonsense{$", tmp_path / "envelope.png")
        brightness.append(np.mean(imread(tmp_path / "envelope.png")))
    assert brightness[0] > brightness[1] + 0.01


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--set", "wind_speed_m_s=3"], "varies wind_speed_m_s itself"),
        (["--levels", "calm"], "takes numbers"),
        (["--levels", "1,1000"], "wind_speed_m_s"),
        (["--over", "wave"], "did you mean 'waves'"),
        (["--directions", 0], "directions"),
        (["--episodes", 10**9], "1,000,000"),
        (["--plot", "envelope.txt"], ".png"),
    ],
)
def test_a_mistake_is_refused(words, message):
    assert message in refusal(*ADRIFT, *words)
