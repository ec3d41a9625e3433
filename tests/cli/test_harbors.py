from itertools import combinations

import pytest
from matplotlib.figure import Figure
from matplotlib.image import imread
from typer.testing import CliRunner

from harbor_gym.cli.app import app
from harbor_gym.errors import InputError
from harbor_gym.specs.harbor import load_harbor
from tests.commands import refusal, run
from tests.maps import sketches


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
    with pytest.raises(InputError, match="end its name in"):
        show("town_quay", "--plot", tmp_path / "quay.docx")


def test_import_writes_a_harbour_with_its_origin_and_credit_and_says_what_it_assumed(tmp_path):
    sketch, out = sketches.walled(), tmp_path / "walled.toml"
    sketch.ways[max(sketch.ways)][1]["name"] = name = 'Port "x" \\ $\\oops$ \u00e9'
    report = run("harbor", "import", sketch.write(tmp_path), "--out", out, "--json").json
    harbor = load_harbor(out)
    assert (report["berths"], report["berths_by_sort"]["finger"], report["warnings"]) == (len(harbor.berths), 36, [])
    assert "fingers 0.8 m" in " ".join(report["assumptions"])
    assert (harbor.spec.origin.lat_deg, harbor.spec.origin.lon_deg) == pytest.approx((54, 10), abs=0.001)
    assert (harbor.name, {berth.occupancy for berth in harbor.berths}) == (name, {0.7})
    assert "OpenStreetMap contributors" in show(out, "--plot", tmp_path / "walled.png")


def test_import_writes_over_nothing_unless_told_to(tmp_path):
    map_file, out = sketches.walled().write(tmp_path), tmp_path / "edited.toml"
    out.write_text("corrected by hand")
    assert "--overwrite" in refusal("harbor", "import", map_file, "--out", out)
    assert "reads" in refusal("harbor", "import", map_file, "--out", map_file, "--overwrite")
    assert "no marina" in refusal("harbor", "import", map_file, "--out", out, "--overwrite", "--bbox", "-2,-2,-1,-1")
    assert out.read_text() == "corrected by hand"
    assert "Assumed" in run("harbor", "import", map_file, "--out", out, "--overwrite", "--boat", "trawler").out
    assert min(berth.width_m for berth in load_harbor(out).berths) >= 3.8 + 0.5


@pytest.fixture
def large(tmp_path):
    """Twelve rows of fifty slips, all different."""
    berth = '[[berth]]\nname = "{}-{}"\ncentre_m = [{}, {}]\nheading_deg = 0\nlength_m = {}\nwidth_m = 4\n'
    berths = [
        berth.format(row, n, 25 * i, 4 * n, 9 + n / 10) for i, row in enumerate("ABCDEFGHIJKL") for n in range(50)
    ]
    (tmp_path / "large.toml").write_text('format = 1\nname = "large"\n' + "".join(berths))
    return tmp_path / "large.toml"


@pytest.fixture
def labels(monkeypatch, tmp_path):
    """Where each berth's name lies on the chart, which is not saved."""
    boxes = {}

    def measure(figure, path, **_):
        path.touch()
        boxes.update({text.get_text().strip("←→ "): text.get_window_extent() for text in figure.axes[0].texts})

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Figure, "savefig", measure)
    return boxes


def test_a_large_harbour_is_listed_by_rows_and_its_labels_do_not_overlap(large, labels):
    listing = show(large)
    assert "L-0 to L-49: 9.0 to 13.9 x 4.0 m, 50 slips" in listing
    assert len(listing.splitlines()) < 20
    assert {"A-0", "A-49", "L-0", "L-49"} <= labels.keys()
    assert not any(one.overlaps(other) for one, other in combinations(labels.values(), 2))


def test_a_close_up_names_the_berth_and_its_neighbours(large, labels):
    assert "F-23: slip, 11.3 x 4.00 m" in show(large, "--berth", "F-23")
    assert {"F-22", "F-23", "F-24"} <= labels.keys()
    assert "A-0" not in labels
    assert "no berth or row 'Z-1'" in refusal("harbor", "show", large, "--berth", "Z-1")
