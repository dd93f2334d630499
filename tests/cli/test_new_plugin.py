"""tests/plugins/test_tutorial.py installs what the command writes, and trains with it."""

import tomllib

import pytest

import vsa
from manual import reader
from vsa.cli import main
from vsa.testing import check_scorer


@pytest.mark.parametrize(
    "name", ["my-idea", "My_Idea", "vsa-my-idea", "vsa_my_idea", "dé ux/my-idea"]
)
def test_spellings_of_a_name_give_one_plugin(tmp_path, name):
    (tmp_path / "dé ux").mkdir()
    with reader(tmp_path) as user:
        assert main(["new-plugin", name]) == 0
        project = tomllib.loads((tmp_path / name / "pyproject.toml").read_text())["project"]
        assert project["entry-points"] == {"vsa": {"vsa_my_idea": "vsa_my_idea"}}
        user.patch.syspath_prepend(tmp_path / name / "src")
        check_scorer("my_idea", vsa.get_cfg(None, ["PLUGINS", "vsa_my_idea", "MY_IDEA.SCALE", 3]))


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("2fast", "cannot name a plugin"),
        ("my idea", "cannot name a plugin"),
        ("idée", "cannot name a plugin"),
        ("..", "cannot name a plugin"),
        ("", "cannot name a plugin"),
        ("clevr", "package vsa_clevr already exists"),
        ("model", "config node MODEL already exists"),
        ("taken", "taken exists"),
        ("absent/idea", "Cannot write absent/idea"),
    ],
)
def test_a_bad_name_is_refused_and_nothing_is_written(tmp_path, monkeypatch, capsys, name, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "taken").mkdir()
    assert main(["new-plugin", name]) == 2
    assert cause in capsys.readouterr().err
    assert [path.name for path in tmp_path.rglob("*")] == ["taken"]
