import errno
import os

import pytest

from harbor_gym.storage import write_atomically, write_csv


def test_a_failed_write_leaves_the_old_file_and_no_litter(tmp_path, monkeypatch):
    def full(_descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "kept"
    write_atomically(path, "old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space.*kept'"):
        write_atomically(path, "new")
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {"kept": "old"}


def test_text_in_a_csv_is_no_formula(tmp_path):
    write_csv(tmp_path / "rows.csv", ["name", "value"], [{"name": "=1+1", "value": -2.5}, {"name": "Åland, the"}])
    assert (tmp_path / "rows.csv").read_text("utf-8") == 'name,value\n\'=1+1,-2.5\n"Åland, the",\n'
