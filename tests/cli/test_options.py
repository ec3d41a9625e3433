import pytest

from harbor_gym.cli.options import as_setting, parse_settings, parse_value, parse_values
from harbor_gym.errors import InputError
from tests.commands import refusal, run

VALUES = {
    "5": 5,
    "1e-3": 0.001,
    "False": False,
    "false": False,
    "[350, 10]": [350, 10],
    "stern_in": "stern_in",
    '"5"': "5",
    "C:\\boats\\Ægir=1.toml": "C:\\boats\\Ægir=1.toml",
    "__import__('os')": "__import__('os')",
    '{"time": 0}': {"time": 0},
    "{time = 0}": {"time": 0},
}


@pytest.mark.parametrize(("text", "value"), VALUES.items())
def test_a_setting_is_read_as_data(text, value):
    assert parse_settings([f"key={text}"]) == {"key": value}
    assert parse_value(as_setting(value)) == value


def test_dotted_keys_make_a_table():
    assert parse_settings(["weights.a=1", "weights.b = 2"]) == {"weights": {"a": 1, "b": 2}}


@pytest.mark.parametrize("assignments", [["wind"], ["=3"], ["wind=[1,"], ["a=1", "a.b=2"]])
def test_a_malformed_setting_is_refused(assignments):
    with pytest.raises(InputError):
        parse_settings(assignments)


def test_values_may_be_numbers_lists_or_words():
    assert parse_values("1,2.5") == [1, 2.5]
    assert parse_values("[64],[64,64]") == [[64], [64, 64]]
    assert parse_values("runabout, trawler") == ["runabout", "trawler"]


@pytest.mark.parametrize("order", ["--import {} list", "list --import {}", "list --import={}"])
def test_import_finds_a_module_in_the_working_directory(order, tmp_path, monkeypatch):
    module = f"own_{tmp_path.name}"
    (tmp_path / f"{module}.py").write_text("open('imported', 'w').close()")
    monkeypatch.chdir(tmp_path)
    assert run(*order.format(module).split()).status == 0
    assert (tmp_path / "imported").exists()


def test_import_names_what_is_wrong():
    assert "cannot import 'absent'" in refusal("list", "--import", "absent")
    assert "not a module name" in refusal("list", "--import", "examples/own_task.py")
