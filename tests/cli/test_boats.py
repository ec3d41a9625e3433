import pytest

from tests.commands import refusal, run


def test_new_writes_a_boat_that_show_explains_and_draws(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run("boat", "new", 'Gull "$2$"').status == 0
    assert "already exists" in refusal("boat", "new", 'Gull "$2$".toml')
    values = run("boat", "show", 'Gull "$2$".toml', "--json").json
    assert values["name"]["value"] == 'Gull "$2$"'
    assert values["hull.mass_kg"] == {"value": 6000, "source": "given"}
    assert values["propeller[0].diameter_m"]["source"] == "estimated"
    assert "estimated" in run("boat", "show", 'Gull "$2$".toml').out
    assert (tmp_path / 'Gull "$2$".png').stat().st_size > 10_000


@pytest.mark.parametrize("name", ["otter", "longship"])
def test_show_draws_unusual_boats(tmp_path, name):
    assert run("boat", "show", name, "--plot", tmp_path / "boat.svg").status == 0
    assert "<svg" in (tmp_path / "boat.svg").read_text()
