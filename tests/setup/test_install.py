import json
import sys
from pathlib import Path

import pytest

from memflush.config.load import load_settings
from memflush.config.tree import key, lookup
from memflush.database import Database
from memflush.errors import MemflushError
from memflush.frontends.cli import setup
from memflush.setup.openclaw.apply import apply
from memflush.setup.openclaw.plan import plan_install
from memflush.setup.openclaw.site import Site
from memflush.version import __version__
from tests.builders import HostStore, Transcript

GUIDE = (Path(__file__).parents[2] / "fixtures/configs/published-guide.json").read_text(encoding="utf-8")
LOCAL = {"model": "local"}
HOOK_ON = {"hooks": {"internal": {"entries": {"session-memory": {"enabled": True}}}}}
HOOK = key("hooks.internal.entries.session-memory.enabled")
TOOLS = [f"memflush_{name}" for name in ("search", "expand", "remember", "preview", "save", "list", "change")]


def test_install_registers_the_adapter_and_turns_the_hosts_flush_off(host):
    output = host.install().output
    assert host.read()["agents"]["defaults"]["compaction"]["memoryFlush"] == {"enabled": False}
    assert host.read()["plugins"] == {
        "entries": {
            "memflush": {
                "enabled": True,
                "hooks": {"allowConversationAccess": True},
                "llm": {"allowAgentIdOverride": True, "allowModelOverride": True},
                "config": {"python": sys.executable},
            }
        }
    }
    manifest = host.read("extensions/memflush/openclaw.plugin.json")
    assert manifest["version"] == host.read("extensions/memflush/package.json")["version"] == __version__
    assert "memoryFlush" in manifest["configSchema"]["properties"]["compaction"]["properties"]
    assert "host/<provider>/<model>" in output


def test_retired_settings_move_and_mean_the_same(host):
    host.write(GUIDE.replace('backend: "qmd",', 'backend: "qmd", provider: "none",'))
    before = load_settings()
    host.install()
    assert load_settings() == before
    assert set(host.read()["agents"]["defaults"]) == {"userTimezone", "compaction"}
    assert host.read()["memory"]["search"]["provider"] == "none"
    assert "/* What I want kept. */" in host.path.read_text(encoding="utf-8")


def test_settings_that_the_doctor_deleted_come_back_once(host):
    host.write(GUIDE, "openclaw.json.bak.1")
    host.write({}, "openclaw.json.bak")
    assert "from openclaw.json.bak.1" in host.install().output
    assert load_settings().flush.reserve_tokens_floor == 24000
    config = host.read()
    del config["plugins"]["entries"]["memflush"]["config"]["compaction"]
    host.write(config)
    host.install()
    assert load_settings().flush.reserve_tokens_floor == 0


def test_a_second_run_changes_nothing_but_a_stale_adapter(host):
    host.write(GUIDE)
    host.install()
    config, script = host.path.read_bytes(), (host.adapter / "index.js").read_bytes()
    assert json.loads(host.install("--json").stdout)["changes"] == []
    (host.adapter / "index.js").write_text("// an older version")
    host.install()
    assert (host.path.read_bytes(), (host.adapter / "index.js").read_bytes()) == (config, script)


def test_the_backup_is_the_config_as_it_was(host):
    host.write(GUIDE)
    backup = Path(json.loads(host.install("--json").stdout)["backup"])
    assert (backup / "openclaw.json").read_text(encoding="utf-8") == GUIDE
    assert backup.stat().st_mode & 0o077 == 0


def test_a_dry_run_shows_the_change_and_writes_nothing(host):
    assert "+ agents.defaults.compaction.memoryFlush.enabled: false" in host.install("--dry-run").stdout
    assert list(host.state.iterdir()) == [host.path]
    assert host.read() == {}


def test_without_a_terminal_it_needs_yes(host):
    assert "--yes" in host.run("install", "--no-fetch", exit_code=2).stderr
    assert host.read() == {}


@pytest.mark.parametrize(
    ("answers", "hook", "installed"),
    [("y\ny\n", False, True), ("n\ny\n", True, True), ("y\nn\n", True, False)],
)
def test_on_a_terminal_it_asks_about_the_hook_and_the_change(host, monkeypatch, answers, hook, installed):
    monkeypatch.setattr(setup, "_can_ask", lambda: True)
    host.write(HOOK_ON)
    host.run("install", "--no-fetch", answers=answers)
    assert (lookup(host.read(), HOOK), host.adapter.exists()) == (hook, installed)


def test_hooks_that_are_all_on_stay_on(host):
    host.write({"hooks": {"internal": {"enabled": True}}})
    assert "session-memory" in host.install().stderr
    assert host.read()["hooks"] == {"internal": {"enabled": True}}


def test_secrets_are_neither_shown_nor_filled_in(host, monkeypatch):
    monkeypatch.setenv("MF_TOKEN", "from-the-environment")
    search = {"remote": {"apiKey": "in-the-file", "headers": {"x": "${MF_TOKEN}"}}}
    host.write(json.dumps({"gateway": {"auth": {"token": "next-door"}}, "memorySearch": search}))
    output = host.install().output
    assert not any(secret in output for secret in ("from-the-environment", "in-the-file", "next-door"))
    assert host.read()["memory"]["search"] == search


def test_each_edit_goes_into_the_included_file_that_owns_the_key(host):
    main = '{ plugins: { $include: "plugins.json5" }, agents: { $include: ["a.json5", "b.json5"] } }'
    host.write(main)
    host.write("{ allow: ['telegram'] }", "plugins.json5")
    for name, floor in (("a.json5", 1), ("b.json5", 2)):
        host.write({"defaults": {"compaction": {"reserveTokensFloor": floor}}}, name)
    host.install()
    assert host.path.read_text() == main
    assert host.read("plugins.json5")["allow"] == ["telegram", "memflush"]
    assert host.read("a.json5") == {"defaults": {"compaction": {}}}
    assert load_settings().flush.reserve_tokens_floor == 2


def test_the_file_keeps_its_link_mode_and_line_ends(host, tmp_path):
    real = tmp_path / "dotfiles.json"
    real.write_bytes(GUIDE.replace("\n", "\r\n").encode("utf-8-sig"))
    real.chmod(0o640)
    host.path.unlink()
    host.path.symlink_to(real)
    host.install()
    data = real.read_bytes()
    assert host.path.is_symlink()
    assert real.stat().st_mode & 0o777 == 0o640
    assert data.startswith(b"\xef\xbb\xbf//") and b"memflush" in data
    assert data.count(b"\n") == data.count(b"\r\n")


def test_comments_come_back_after_a_running_gateway_saves_the_config(host, monkeypatch):
    monkeypatch.setenv("STAND_IN_GATEWAY", "1")
    host.write("{\n  // mine\n}")
    host.install()
    assert "// mine" in host.path.read_text()
    assert host.read()["meta"] == {"touched": "plugins install"}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"allow": ["read"]}, {"allow": ["read", *TOOLS]}),
        ({"profile": "minimal"}, {"profile": "minimal", "alsoAllow": TOOLS}),
        ({"profile": "coding"}, None),
        ({"allow": []}, None),
        ({"allow": ["group:plugins"]}, None),
        ({"allow": ["mem*"]}, None),
        ({"allow": ["read"], "deny": ["memflush_*"]}, None),
    ],
)
def test_tool_lists_grow_only_if_they_would_hide_us(host, before, after):
    host.write({"tools": before})
    host.install()
    assert host.read()["tools"] == (after or before)


def test_an_agent_that_is_kept_from_memory_stays_so(host):
    entries = {"mail": {"tools": {"allow": ["read"]}}, "aide": {"tools": {"allow": ["memory_search"]}}}
    host.write({"agents": {"entries": entries}})
    assert "agents.entries.mail.tools hides" in host.install().stderr
    allowed = {name: entry["tools"]["allow"] for name, entry in host.read()["agents"]["entries"].items()}
    assert allowed == {"mail": ["read"], "aide": ["memory_search", *TOOLS]}


@pytest.mark.parametrize(
    ("variable", "value", "exit_code", "message"),
    [
        ("STAND_IN_FAILS", "plugins install", 1, "blocked by the install policy"),
        ("STAND_IN_FAILS", "config validate", 2, "openclaw doctor --fix"),
        ("STAND_IN_VERSION", "2026.4.29", 2, "needs 2026.9 or later"),
        ("PATH", "", 2, "no `openclaw` on PATH"),
    ],
)
def test_a_failure_leaves_everything_as_it_was(host, monkeypatch, variable, value, exit_code, message):
    host.write(GUIDE)
    monkeypatch.setenv(variable, value)
    assert message in host.install(exit_code=exit_code).stderr
    assert host.path.read_text(encoding="utf-8") == GUIDE
    assert not host.adapter.exists()
    assert not list(host.state.glob(".*"))


@pytest.mark.parametrize(
    "config",
    [{"plugins": {"enabled": False}}, {"plugins": {"deny": ["memflush"]}}, {"memorySearch": {"backend": 1}}],
)
def test_a_config_in_which_memflush_would_not_run_is_refused(host, config):
    host.write(config)
    host.install(exit_code=2)
    assert host.read() == config


def test_an_edit_made_while_we_asked_is_not_overwritten(host):
    plan = plan_install(Site.find())
    host.write({"new": True})
    with pytest.raises(MemflushError, match="has just changed"):
        apply(plan)
    assert host.read() == {"new": True}


@pytest.mark.parametrize(("answer", "is_flushed"), [("y", True), ("", False)])
def test_the_past_sessions_are_offered_at_their_cost(host, monkeypatch, answer, is_flushed):
    monkeypatch.setattr(setup, "_can_ask", lambda: True)
    host.write({"plugins": {"entries": {"memflush": {"config": {"compaction": {"memoryFlush": LOCAL}}}}}})
    (host.state / "workspace").mkdir()
    HostStore(host.state).save(Transcript().turn("We decided to back up nightly with restic."))
    output = host.run("install", "--no-fetch", answers=f"y\n{answer}\n").output

    assert "1 past session with 2 messages" in output and "1 model call" in output
    assert ("restic" in output, (host.state / "workspace/memory").exists()) == (is_flushed, is_flushed)


def test_an_old_sqlite_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 36, 0))
    with pytest.raises(MemflushError, match=r"needs 3\.37"):
        Database(tmp_path / "any.sqlite", [])


def test_a_failed_download_is_only_a_warning(host, monkeypatch):
    def fail(*_):
        raise MemflushError("No network.")

    monkeypatch.setattr("memflush.tokens.fetch_vocabulary", fail)
    monkeypatch.setattr("memflush.models.encoders.download.fetch_model", fail)
    result = json.loads(host.run("install", "--yes", "--json").stdout)
    assert result["applied"]
    assert result["warnings"][0].startswith("No network.")
    assert result["warnings"][1].endswith("`memflush fetch english`.")
