import io
import os
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from harbor_gym.errors import InputError
from harbor_gym.outputs import Kind, Outputs, replacing
from harbor_gym.rendering.video import write_video
from tests.commands import files_limited_to

MINE = b"Berthing fees paid, by year\n2023,1200\n"
FRAMES = np.random.default_rng(0).integers(0, 255, (3, 64, 64, 3), np.uint8)


def draw(path):
    if path.suffix in (".gif", ".mp4"):
        write_video(path, FRAMES)
    else:
        Figure(figsize=(1, 1)).savefig(path)


def write(path, kind, **options):
    with Outputs({kind: path}, **options).writing(kind) as partial:
        draw(partial)


@pytest.mark.parametrize("suffix", [".png", ".PNG", ".svg", ".pdf", ".eps", ".jpg", ".tif", ".webp", ".gif", ".mp4"])
def test_a_picture_replaces_only_an_earlier_one_of_its_kind(tmp_path, suffix):
    path, kind = tmp_path / f"picture{suffix}", Kind.VIDEO if suffix in (".gif", ".mp4") else Kind.TRIAL_CHART
    draw(path)  # the user's own, from the same library
    theirs = path.read_bytes()
    with pytest.raises(InputError, match="--overwrite"):
        Outputs({kind: path})
    assert path.read_bytes() == theirs
    write(path, kind, overwrite=True)
    write(path, kind)
    if suffix == ".svg":
        assert ElementTree.parse(path).getroot().tag.endswith("svg")
    elif suffix not in (".pdf", ".eps", ".mp4"):
        assert np.array_equal(Image.open(path), Image.open(io.BytesIO(theirs)))
    if kind is not Kind.VIDEO:
        with pytest.raises(InputError, match="not an earlier chart of a boat"):
            Outputs({Kind.BOAT_CHART: path})
    path.write_bytes(path.read_bytes().replace(b"\0", b"\0\0", 1) + b"\n")
    with pytest.raises(InputError, match="--overwrite"):
        Outputs({kind: path})
    assert list(tmp_path.iterdir()) == [path]


def test_an_input_is_never_replaced_under_any_name(tmp_path):
    (run := tmp_path / "run").mkdir()
    (read := run / "fees.csv").write_bytes(MINE)
    (tmp_path / "soft.csv").symlink_to(read)
    (tmp_path / "hard.csv").hardlink_to(read)
    for name, inputs in [("soft.csv", [read]), ("hard.csv", [3, None, ["", str(read)]]), ("run/fees.csv", [run])]:
        with pytest.raises(InputError, match="this command reads"):
            Outputs({Kind.EPISODES: tmp_path / name}, inputs, overwrite=True)


def test_an_earlier_table_is_replaced_through_its_link_and_keeps_its_mode(tmp_path):
    (table := tmp_path / "table.csv").write_text("policy,seed,outcome,return,duration_s\n")
    table.chmod(0o600)
    (link := tmp_path / "link.csv").symlink_to(table)
    with pytest.raises(InputError, match="not an earlier table of trajectories"):
        Outputs({Kind.TRAJECTORIES: link})
    with Outputs({Kind.EPISODES: link}, [tmp_path]).writing(Kind.EPISODES) as path:
        path.write_text("new")
    assert (link.is_symlink(), table.read_text(), table.stat().st_mode & 0o777) == (True, "new", 0o600)


def test_a_file_that_comes_during_the_work_is_kept(tmp_path):
    outputs = Outputs({Kind.EPISODES: (path := tmp_path / "fees.csv")})
    path.write_bytes(MINE)
    with pytest.raises(InputError, match="--overwrite"), outputs.writing(Kind.EPISODES) as partial:
        partial.write_text("new")
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (MINE, [path])


def test_a_failed_write_names_the_file_and_leaves_the_old_one(tmp_path):
    (path := tmp_path / "fees.csv").write_bytes(MINE)
    with pytest.raises(OSError, match=f"No space left: '{path}'"), replacing(path) as partial:  # noqa: PT012
        partial.write_text("half")
        raise OSError(28, "No space left", str(partial))
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (MINE, [path])


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on the size of files")
def test_a_video_that_does_not_fit_gives_one_error_and_leaves_nothing(tmp_path):
    program = """
import pathlib, resource, sys, numpy
from harbor_gym.rendering.video import write_video
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
noise = numpy.random.default_rng(0).integers(0, 255, (400, 100, 100, 3), "uint8")
for name, count in ("a.mp4", 3), ("b.mp4", 400), ("c.gif", 3):
    try:
        write_video(pathlib.Path(sys.argv[1], name), noise[:count])
    except OSError as error:
        print(error)
"""
    done = subprocess.run([sys.executable, "-c", program, tmp_path], capture_output=True, text=True, check=True)
    assert (done.stdout, done.stderr) == ("ffmpeg could not write the video: File too large\n" * 3, "")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf", ".eps", ".jpg", ".tif", ".webp"])
def test_a_picture_that_does_not_fit_names_itself_and_leaves_the_old_one(tmp_path, suffix):
    write(path := tmp_path / f"picture{suffix}", Kind.TRIAL_CHART)
    before, figure = path.read_bytes(), Figure()
    figure.add_subplot().plot(FRAMES.ravel())
    outputs = Outputs({Kind.TRIAL_CHART: path})
    with pytest.raises(OSError, match=f"File too large: '{path}'"):  # noqa: SIM117
        with files_limited_to(200), outputs.writing(Kind.TRIAL_CHART) as partial:
            figure.savefig(partial)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])
