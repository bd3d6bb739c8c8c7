"""Which value wins, and what is said of a bad one."""

import subprocess
import sys
from pathlib import Path

import pytest

from memflush.config.check import config_schema, setting_keys
from memflush.config.load import load_settings, settings_from_host
from memflush.config.options import OPTIONS
from memflush.config.settings import FlushSettings, SearchSettings
from memflush.config.tree import dotted, lookup
from memflush.errors import InputError

ROOT = Path(__file__).parents[2]


def ours(**config):
    return {"plugins": {"entries": {"memflush": {"config": config}}}}


def hosts(**defaults):
    return {"agents": {"defaults": defaults}}


def flush(**settings):
    return {"compaction": {"memoryFlush": settings}}


@pytest.fixture
def resolved(state):
    return lambda config, agent="main": settings_from_host(config, state_dir=state, agent=agent)


def test_the_example_is_read():
    settings = load_settings(config=ROOT / "openclaw.example.json")
    assert settings.flush.enabled
    assert (settings.flush.soft_threshold_tokens, settings.flush.reserve_tokens_floor) == (32000, 24000)
    assert settings.search.paths == ("memory/", "MEMORY.md", "AGENTS.md")
    assert settings.zone.key == "Europe/Berlin"


def test_the_layout_of_published_guides_is_read():
    settings = load_settings(config=ROOT / "fixtures/configs/published-guide.json")
    assert settings.flush.prompt.endswith("tiếng Việt.")
    assert settings.flush.reserve_tokens_floor == 24000
    assert (settings.search.backend, settings.search.max_results) == ("qmd", 8)


def test_an_empty_config_gives_the_defaults(resolved):
    assert (resolved({}).flush, resolved({}).search) == (FlushSettings(), SearchSettings())


def test_settings_fall_back_key_by_key(resolved):
    config = hosts(**flush(softThresholdTokens=1, prompt="host's", systemPrompt="host's")) | ours(
        **flush(softThresholdTokens=2, prompt="shared"), agents={"Main": flush(softThresholdTokens=3)}
    )
    found = resolved(config).flush
    assert (found.soft_threshold_tokens, found.prompt, found.system_prompt) == (3, "shared", "host's")
    assert resolved(config, "other").flush.soft_threshold_tokens == 2


@pytest.mark.parametrize(
    "config",
    [
        {"memorySearch": {"maxResults": 9, "provider": "not ours"}},
        {"memory": {"search": {"query": {"maxResults": 9}}}},
        hosts(memorySearch={"maxResults": 9}) | {"memorySearch": {"maxResults": 1}},
        {"agents": {"entries": {"main": {"memory": {"search": {"query": {"maxResults": 9}}}}}}},
    ],
)
def test_search_settings_are_found_in_the_hosts_places(resolved, config):
    assert resolved(config).search.max_results == 9


def test_the_hosts_switch_is_ours_only_until_our_entry_exists(resolved):
    off = hosts(**flush(enabled=False))
    assert not resolved(off).flush.enabled
    assert resolved(off | {"plugins": {"entries": {"memflush": {}}}}).flush.enabled
    assert not resolved(ours(**flush(enabled=False))).flush.enabled


def test_an_inherited_model_is_called_through_the_host(resolved):
    assert resolved(hosts(**flush(model="openai/small"))).flush.model == "host/openai/small"
    assert resolved(ours(**flush(model="openai/small"))).flush.model == "openai/small"


@pytest.mark.parametrize(
    ("size", "expected"),
    [("2mb", 2**21), (" 2M ", 2**21), ("1.0005kb", 1025), ("500", 500), ("7b", 7), (0, 0), (4096, 4096)],
)
def test_sizes_mean_what_they_mean_to_the_host(resolved, size, expected):
    assert resolved(ours(**flush(forceFlushTranscriptBytes=size))).flush.force_flush_bytes == expected


@pytest.mark.parametrize("size", ["2mib", "2 mb", "2bananas", "", "-1", "２mb", -1, 1.5, True])
def test_sizes_that_the_host_refuses_are_refused(resolved, size):
    with pytest.raises(InputError, match=r'forceFlushTranscriptBytes is .* such as "512kb"'):
        resolved(ours(**flush(forceFlushTranscriptBytes=size)))


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (ours(memorySearch={"backend": "redis"}), 'backend is "redis", but must be one of "builtin", "qmd"'),
        (ours(**flush(model="gpt")), "plugins.entries.memflush.config.compaction.memoryFlush.model is"),
        (ours(**flush(timeoutSeconds=0)), "must be a number (more than 0)"),
        (ours(**flush(idleMinutes=float("nan"))), "must be a number (0 or more)"),
        (ours(**flush(softTresholdTokens=1)), "Did you mean softThresholdTokens?"),
        (ours(model="local"), "Did you mean compaction.memoryFlush.model?"),
        (ours(agents={"other": {"excludeChats": [1]}}), "config.agents.other.excludeChats.0 is 1"),
        (hosts(**flush(softThresholdTokens="4k")), "agents.defaults.compaction.memoryFlush.softThreshold"),
    ],
)
def test_a_bad_value_is_named_with_its_file_and_what_is_allowed(write, config, message):
    path = write(config)
    with pytest.raises(InputError) as raised:
        load_settings()
    assert str(raised.value).startswith(f"{path}: ")
    assert message in str(raised.value)


def test_settings_for_an_agent_that_does_not_exist_get_a_warning(resolved):
    assert "agents.mian has no effect" in resolved(ours(agents={"mian": {}})).warnings[0]


def test_the_zone_is_forgiving_as_in_the_host(resolved):
    assert resolved(hosts(userTimezone="asia/tokyo")).zone.key == "Asia/Tokyo"
    for name in ("Mars/Olympus", "../etc", "Europe"):
        settings = resolved(hosts(userTimezone=name))
        assert settings.zone == resolved({}).zone
        assert name in settings.warnings[0]


def test_facts_about_the_host_are_read(resolved):
    config = hosts(model="big", models={"lab/a/b": {"alias": "big"}}, compaction={"reserveTokens": 900}) | {
        "models": {"providers": {"lab": {"models": [{"id": "a/b", "contextWindow": 32768}]}}},
        "commands": {"ownerAllowFrom": ["telegram:7", 8]},
    }
    settings = resolved(config)
    assert (settings.flush.context_window, settings.flush.host_reserve_tokens) == (32768, 900)
    assert settings.owners == {"telegram:7", "8"}


def test_jsonschema_is_not_imported_when_there_is_nothing_to_check(write):
    write({"gateway": {"port": 1}})
    code = "import sys, memflush.config.load as c; c.load_settings(); print('jsonschema' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"


def leaf_keys():
    schema = config_schema()
    keys = list(setting_keys(schema))
    return {dotted(key) for key in keys if not any(other[:-1] == key for other in keys)}


def test_every_setting_in_the_schema_is_read():
    assert leaf_keys() - {"agents", "python"} == {option.name for option in OPTIONS}


def test_every_setting_can_be_set_for_one_agent():
    for_one = lookup(config_schema(), ("properties", "agents", "additionalProperties", "properties"))
    assert set(for_one) == {option.key[0] for option in OPTIONS}


def test_every_setting_is_in_the_manual():
    manual = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    assert {name for name in leaf_keys() if f"`{name}`" not in manual} == set()
