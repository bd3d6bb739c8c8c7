"""Profiles and older folders, by the host's rules."""

import pytest

from memflush.config import locations
from memflush.config.load import load_settings
from memflush.doctor import storage
from memflush.errors import InputError


@pytest.mark.parametrize(
    ("variables", "state_dir", "workspace"),
    [
        ({"OPENCLAW_PROFILE": "Work"}, ".openclaw", ".openclaw-Work/workspace"),
        ({"OPENCLAW_PROFILE": "DEFAULT"}, ".openclaw", ".openclaw/workspace"),
        ({"OPENCLAW_PROFILE": "work", "OPENCLAW_STATE_DIR": "~/s"}, "s", "s/workspace"),
        ({"OPENCLAW_HOME": "undefined"}, ".openclaw", ".openclaw/workspace"),
        ({"OPENCLAW_WORKSPACE_DIR": "~/w"}, ".openclaw", "cwd/~/w"),
    ],
)
def test_variables_move_what_they_move_for_the_host(variables, state_dir, workspace, tmp_path, monkeypatch):
    (tmp_path / "cwd").mkdir()
    monkeypatch.chdir(tmp_path / "cwd")
    found = locations.state_dir(variables)

    assert found == tmp_path / state_dir
    assert locations.default_workspace(found, variables) == tmp_path / workspace


def test_the_older_folder_gives_its_config_but_not_the_workspace(state, tmp_path):
    config = tmp_path / ".clawdbot/clawdbot.json"
    config.parent.mkdir()
    config.write_text("{}")
    assert locations.config_path({}) == config

    state.rmdir()
    assert (load_settings().state_dir, load_settings().workspace) == (config.parent, state / "workspace")


def test_the_user_of_a_profile_is_pointed_to_its_folder(state, write, tmp_path, monkeypatch):
    def advised():
        return any("OPENCLAW_STATE_DIR" in str(check) for check in storage.workspace(load_settings()))

    profile = write({}, "../.openclaw-work/openclaw.json").parent.resolve()
    state.rmdir()
    with pytest.raises(InputError, match=f"OPENCLAW_STATE_DIR to {profile}"):
        load_settings()
    state.mkdir()
    assert advised()
    write({})
    assert not advised()
    monkeypatch.setenv("OPENCLAW_PROFILE", "work")
    assert advised()
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(profile))
    assert not advised()
