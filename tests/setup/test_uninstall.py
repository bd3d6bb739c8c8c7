import pytest

from memflush.config.load import load_settings


def with_host_flush(enabled):
    return {"agents": {"defaults": {"compaction": {"memoryFlush": {"enabled": enabled}}}}}


@pytest.mark.parametrize(
    "config",
    [
        {},
        with_host_flush(True),
        with_host_flush(False),
        {"hooks": {"internal": {"entries": {"session-memory": {"enabled": True}}}}},
        {"tools": {"profile": "minimal"}},
        "// mine\n{\n  plugins: { allow: ['telegram'] }, // these\n  tools: { allow: ['read'] },\n}\n",
    ],
)
def test_uninstall_gives_back_the_same_file(host, config):
    host.write(config)
    before = host.path.read_text()
    host.install()
    (host.adapter / "index.js").write_text("// an older version")
    host.install()
    host.uninstall()
    assert host.path.read_text() == before
    assert not host.adapter.exists()
    assert "not installed" in host.uninstall().stdout


def test_settings_return_with_the_next_install(host):
    host.write({"plugins": {"entries": {"memflush": {"config": {"excludeChats": ["family"]}}}}})
    host.install()
    host.uninstall()
    assert "memflush" not in host.path.read_text()
    host.install()
    assert load_settings().excluded_chats == ("family",)


def test_the_hosts_flush_comes_back_even_if_the_record_is_lost(host):
    host.install()
    (host.state / "memflush/setup/record.json").unlink()
    host.uninstall()
    assert host.read()["agents"]["defaults"]["compaction"]["memoryFlush"] == {}


def test_a_list_is_not_emptied_into_allowing_everything(host):
    host.write({"tools": {"allow": ["memflush"]}})
    host.install()
    host.uninstall()
    assert host.read()["tools"]["allow"] == ["memflush"]


def test_a_failure_leaves_memflush_installed(host, monkeypatch):
    host.install()
    before = host.path.read_text()
    monkeypatch.setenv("STAND_IN_FAILS", "plugins uninstall")
    host.uninstall(exit_code=1)
    assert host.path.read_text() == before


def test_notes_stay(host):
    note = host.state / "workspace/memory/2026-03-01.md"
    note.parent.mkdir(parents=True)
    note.write_text("- Back up nightly.\n")
    host.install()
    assert host.uninstall().stderr.count("Warning") == 0
    assert note.read_text() == "- Back up nightly.\n"
