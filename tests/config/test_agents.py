"""Which agent is meant, where it works, and whose sessions belong to a workspace."""

import pytest

from memflush.config.load import agents_of, load_settings
from memflush.errors import InputError


@pytest.fixture
def team(write):
    entries = {"ops": {}, "Boss": {"default": True}, "twin": {"workspace": "~/work"}}
    return write({"agents": {"defaults": {"workspace": "~/work"}, "entries": entries}})


def test_agents_are_listed_from_either_form_of_roster():
    assert agents_of({}) == ["main"]
    assert agents_of({"agents": {"entries": {"A": {}, "b": {}}}}) == ["a", "b"]
    assert agents_of({"agents": {"list": [{"id": "My Bot!"}]}}) == ["my-bot"]


def test_the_default_agent_gets_the_default_workspace(team, tmp_path):
    settings = load_settings()
    assert (settings.agent, settings.workspace) == ("boss", tmp_path / "work")
    assert settings.host_agents == ("boss", "twin")
    assert load_settings(agent="ops").workspace == tmp_path / "work/ops"


def test_with_explicit_ownership_no_agent_inherits_the_workspace(write, state):
    write({"agents": {"ownership": "explicit", "entries": {"ops": {}, "main": {}}}})
    assert (load_settings().agent, load_settings().workspace) == ("main", state / "workspace-main")


def test_a_workspace_selects_its_agent_even_through_a_link(team, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "work/ops")
    settings = load_settings(tmp_path / "link")
    assert (settings.agent, settings.host_agents) == ("ops", ("ops",))


def test_a_scratch_workspace_gets_no_sessions_unless_an_agent_is_named(team, tmp_path):
    assert load_settings(tmp_path / "scratch").host_agents == ()
    assert load_settings(tmp_path / "scratch", agent="ops").host_agents == ("ops",)


def test_an_unknown_agent_needs_a_workspace(team, tmp_path):
    with pytest.raises(InputError, match="Its agents: ops, boss, twin"):
        load_settings(agent="nobody")
    assert load_settings(tmp_path, agent="nobody").agent == "nobody"


def test_without_a_config_sessions_go_to_the_default_workspace_or_a_named_pair(state, tmp_path, monkeypatch):
    (state / "agents/main").mkdir(parents=True)
    assert load_settings(state / "workspace").host_agents == ("main",)
    assert load_settings(tmp_path / "scratch").host_agents == ()
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(state))
    assert load_settings(tmp_path / "scratch").host_agents == ("main",)


def test_with_no_openclaw_at_all_a_workspace_is_asked_for(state):
    state.rmdir()
    with pytest.raises(InputError, match="--workspace"):
        load_settings()
