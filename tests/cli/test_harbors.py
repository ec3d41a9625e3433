import pytest
from matplotlib.image import imread
from typer.testing import CliRunner

from harbor_gym.cli.app import app
from harbor_gym.errors import InputError


def show(*arguments):
    return CliRunner().invoke(app, ["harbor", "show", *map(str, arguments)], catch_exceptions=False).output


def test_show_lists_the_berths_and_draws_without_overwriting(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "marina.png").write_text("the user's own")
    assert "north-1 to north-23: slip, 8.6 x 3.68 m" in show("marina")
    assert (tmp_path / "marina.png").read_text() == "the user's own"
    assert imread(tmp_path / "marina-2.png").std() > 0.05


def test_show_says_which_berths_a_boat_does_not_fit(tmp_path):
    assert "does not fit" in show("town_quay", "--boat", "pt_boat", "--plot", tmp_path / "quay.svg")


def test_names_stay_text(tmp_path):
    name = r"$\\oops$ [bold]"
    file = tmp_path / "odd.toml"
    berth = f'name = "{name}"\ncentre_m = [0, 0]\nheading_deg = 0\nlength_m = 9\nwidth_m = 4'
    file.write_text(f'format = 1\nname = "{name}"\n[[berth]]\n{berth}')
    assert show(file, "--plot", tmp_path / "odd.png").count("oops$ [bold]") == 2


def test_an_unknown_picture_format_is_the_users_mistake(tmp_path):
    with pytest.raises(InputError, match="not supported"):
        show("town_quay", "--plot", tmp_path / "quay.docx")
