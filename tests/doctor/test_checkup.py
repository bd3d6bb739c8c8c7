"""`memflush doctor`: each test breaks one thing, and reads what the command says."""

import json
import os
import shutil
import time

import pytest
from click.testing import CliRunner

from memflush.doctor import plugin
from memflush.frontends.cli import main
from memflush.models.encoders.catalog import ENGLISH, MODEL_SETS, folder_of
from memflush.models.encoders.local import LocalEmbedder
from memflush.search.index.indexer import MAX_NOTE_BYTES
from memflush.setup.openclaw.site import Site
from tests.builders import Transcript
from tests.desk import outage
from tests.models.tiny_bert import save_tiny_bert
from tests.models.vendors import Anthropic, OpenAI, error

ENTRY = "plugins.entries.memflush"
FLUSH = "compaction.memoryFlush"


def talk():
    return Transcript().turn("We decided to back up nightly with restic.")


def uninstall(clinic):
    shutil.rmtree(clinic.adapter)
    clinic.configure("python", None)


def test_a_sound_set_up_has_no_fault_and_no_file_of_the_users_changes(clinic, desk):
    desk.watch(talk().compaction())
    desk.store.index.refresh()
    host_store = desk.host.path

    def files():
        paths = [desk.config, host_store, *desk.workspace.rglob("*"), *clinic.adapter.rglob("*")]
        return {path: path.is_file() and path.read_bytes() for path in paths}

    before = files()
    checks = clinic.checks()

    assert [check["name"] for check in checks if check["level"] != "ok"] == ["embedder"]
    assert "host last answered at 2026-03-01 09:00" in clinic.says("ok", "model")
    assert files() == before


def test_a_person_sees_each_fault_with_its_fix_and_the_checks_go_on(clinic):
    clinic.set(f"{ENTRY}.hooks", None)
    clinic.gateway.release()
    result = clinic.run("doctor")

    assert result.exit_code == 1
    assert "FAULT   access" in result.stdout
    assert "FAULT   gateway" in result.stdout
    assert "Fix: Run `openclaw gateway restart`" in result.stdout
    assert "ok      index" in result.stdout


def test_a_config_that_is_not_json(clinic, desk):
    desk.config.write_text("{\n  agents: [,\n")
    assert "line 2: not valid JSON5" in clinic.says("fault", "settings")


def test_a_bad_setting_does_not_stop_the_checks_of_the_plugin(clinic):
    clinic.set(f"{ENTRY}.config.{FLUSH}.idleMinutes", "soon")
    clinic.set(f"{ENTRY}.enabled", False)

    assert clinic.faults() == ["settings", "enabled"]
    assert "idleMinutes" in clinic.says("fault", "settings")


@pytest.mark.parametrize(
    ("setting", "value", "level", "name", "message"),
    [
        ("agents.defaults.userTimezone", "Mars", "advice", "settings", "not a zone"),
        ("agents.defaults.compaction.reserveTokensFloor", 9, "fault", "settings", "refuses to start with"),
        ("plugins.enabled", False, "fault", "enabled", "no plugin loads"),
        ("plugins.deny", ["memflush"], "fault", "enabled", "plugins.deny names memflush"),
        ("plugins.allow", ["telegram"], "fault", "enabled", "plugins.allow leaves memflush out"),
        (f"{ENTRY}.enabled", False, "fault", "enabled", "memflush.enabled is false"),
        (f"{ENTRY}.hooks", None, "fault", "access", "allowConversationAccess is not true"),
        (f"{ENTRY}.llm", None, "fault", "access", "llm.allowAgentIdOverride"),
        ("tools.profile", "minimal", "advice", "tools", "hides memflush's tools"),
        ("tools.deny", ["memflush_search"], "advice", "tools", "tools.deny hides memflush_search"),
        (f"agents.defaults.{FLUSH}", None, "fault", "host flush", "own flush is on too"),
        ("hooks.internal.entries.session-memory", {}, "advice", "host flush", "second summary"),
        (f"{ENTRY}.config.{FLUSH}.model", "local", "advice", "model", "picks sentences by rule"),
        (f"{ENTRY}.config.{FLUSH}.model", "anthropic/any", "fault", "model", "needs ANTHROPIC_API_KEY"),
        (f"{ENTRY}.config.{FLUSH}.model", "openai/any", "fault", "model", "its server is up"),
        (f"{ENTRY}.config.{FLUSH}.enabled", False, "advice", "threshold", "only on request"),
        (f"{ENTRY}.config.{FLUSH}.softThresholdTokens", 170_000, "advice", "threshold", "50,000 is used"),
        (f"{ENTRY}.config.recall.enabled", False, "advice", "recall", "recall.enabled"),
    ],
)
def test_one_wrong_setting(clinic, setting, value, level, name, message):
    clinic.set(setting, value)

    assert message in clinic.says(level, name)
    assert clinic.faults() == ([name] if level == "fault" else [])


def test_the_plugins_files_are_of_another_version_or_gone(clinic):
    (clinic.adapter / "package.json").write_text('{"version": "0.0.1"}')
    assert "is not that of this memflush" in clinic.says("fault", "plugin")

    shutil.rmtree(clinic.adapter)
    assert f"{clinic.adapter} is missing" in clinic.says("fault", "plugin")


@pytest.mark.parametrize(
    ("script", "message"),
    [(None, "cannot run"), ("exit 1", "cannot import memflush"), ("echo 0.0.1", "has memflush 0.0.1")],
)
def test_the_gateways_interpreter(clinic, tmp_path, script, message):
    python = tmp_path / "python"
    if script:
        python.write_text(f"#!/bin/sh\n{script}\n")
        python.chmod(0o755)
    clinic.configure("python", str(python))

    assert message in clinic.says("fault", "python")


def test_never_installed_is_a_fault_unless_the_user_works_on_the_folder(clinic, desk):
    uninstall(clinic)
    clinic.gateway.release()

    assert "Run `memflush install --config" in clinic.says("fault", "plugin")
    assert clinic.faults("--workspace", desk.workspace) == []


def test_somebody_who_uses_watch_is_asked_for_no_plugin(clinic, desk):
    uninstall(clinic)
    clinic.set(ENTRY + ".hooks", None)
    clinic.set(f"agents.defaults.{FLUSH}", None)
    desk.watch(talk())

    assert clinic.faults() == []
    assert "own flush is on too" in clinic.says("advice", "host flush")
    clinic.gateway.release()
    assert "`memflush watch` has stopped" in clinic.says("fault", "gateway")


def test_a_workspace_alone_needs_no_openclaw(tmp_path):
    workspace = tmp_path / "notes"
    result = CliRunner().invoke(main, ["doctor", "--workspace", str(workspace)], catch_exceptions=False)

    assert result.exit_code == 0
    assert "Not needed: no agent" in result.stdout
    assert f"{workspace} does not exist" in result.stdout
    assert not workspace.exists()


def test_a_file_stands_where_the_notes_go(clinic, desk):
    (desk.workspace / "memory").touch()
    assert "memory is not a folder" in clinic.says("fault", "workspace")


def test_a_workspace_that_is_not_writable(clinic, desk, monkeypatch):
    # Permissions do not bind root, as which CI runs.
    monkeypatch.setattr(os, "access", lambda path, mode, **_: (path, mode) != (desk.workspace, os.W_OK))
    assert f"{desk.workspace} is not writable" in clinic.says("fault", "workspace")


def test_a_journal_from_a_newer_memflush(clinic, desk):
    desk.store.journal.db.execute("PRAGMA user_version = 999")
    assert "written by a newer memflush" in clinic.says("fault", "journal")


def test_a_damaged_journal(clinic, desk):
    desk.close()
    (desk.store.folder / "journal.sqlite").write_text("not a database " * 100)
    assert "damaged journal was set aside" in clinic.says("advice", "journal")


def test_a_check_that_cannot_be_made_does_not_stop_the_next(clinic, desk):
    desk.store.journal.db.execute("DROP TABLE flushes")

    assert "It cannot be checked: no such table" in clinic.says("fault", "model")
    assert "A flush is due at" in clinic.says("ok", "threshold")


def test_the_hosts_store_has_another_schema_or_is_damaged(clinic, desk):
    host = desk.host
    host.execute("DROP TABLE transcript_events")
    assert "Upgrade memflush" in clinic.says("fault", "transcripts")

    host.path.write_text("not a database " * 100)
    assert "Cannot read OpenClaw's transcripts" in clinic.says("fault", "transcripts")


def test_what_waits_while_the_gateway_is_down(clinic, desk):
    desk.watch(talk())
    desk.host.save(Transcript("s2", "agent:main:other").turn("Hello."))
    clinic.gateway.release()

    assert "2 messages pending, and nothing is running" in clinic.says("advice", "work")
    assert "behind on 1 session" in clinic.says("advice", "transcripts")


@pytest.mark.parametrize("vendor", [OpenAI, Anthropic])
def test_a_model_of_its_own_gets_one_tiny_request(clinic, desk, server, vendor):
    desk.watch(talk())
    clinic.configure(f"{FLUSH}.model", f"{vendor.name}/small")
    server.always(vendor.says('{"items": []}'))

    assert f"{vendor.name}/small answers" in clinic.says("ok", "model")
    (request,) = server.requests
    assert len(json.dumps(request.body["messages"])) < 200

    server.always(error(401, "Wrong key."))
    assert "HTTP 401: Wrong key. Check" in clinic.says("fault", "model")
    server.always(vendor.says("", vendor.refused))
    assert "It is reached" in clinic.says("advice", "model")


def test_the_hosts_model_is_judged_by_its_last_call(clinic, desk):
    desk.model.script = outage
    desk.watch(talk().compaction())

    assert "out of order" in clinic.says("fault", "model")
    assert "2 messages pending, and the flush fails" in clinic.says("fault", "work")
    clinic.run("flush", "--model", "local")
    assert clinic.faults() == []


def test_a_message_on_which_the_model_keeps_failing(clinic, desk):
    desk.watch(talk())
    desk.store.ledger.mark_stubborn([m for m in desk.store.reports.all_messages() if m.role == "user"])
    assert "The model fails on 1 message" in clinic.says("fault", "work")


def test_the_threshold_is_judged_by_the_window_that_the_gateway_reported(clinic, desk):
    clinic.configure(f"{FLUSH}.softThresholdTokens", 32_000)
    desk.watch(talk())
    assert "148,000 of 200,000" in clinic.says("ok", "threshold")

    desk.store.schedule.set_window("s1", 32_768)
    assert "window of 32,768" in clinic.says("advice", "threshold")


def test_the_daily_cap_is_near_and_then_holds_a_flush(clinic, desk):
    desk.clock.now = time.time()
    transcript = talk().compaction()
    desk.watch(transcript)
    clinic.configure(f"{FLUSH}.dailyInputTokens", desk.store.ledger.metered_input_since(0) + 1)
    assert "may soon wait" in clinic.says("advice", "daily cap")

    desk.watch(transcript.turn("We decided to sell the kayak.").compaction())
    assert "Raise compaction.memoryFlush.dailyInputTokens" in clinic.says("fault", "daily cap")
    assert clinic.faults() == ["daily cap"]


def test_the_budget_is_near_and_then_pauses_the_model(clinic, desk):
    desk.clock.now = time.time()
    transcript = talk().compaction()
    desk.watch(transcript)
    clinic.configure(f"{FLUSH}.monthlyTokens", desk.store.meter.tokens_this_month() + 1)
    assert "may soon pause" in clinic.says("advice", "budget")

    for thing in ("kayak", "canoe"):
        desk.watch(transcript.turn(f"We decided to sell the {thing}.").compaction())
    assert "raise compaction.memoryFlush.monthlyTokens" in clinic.says("fault", "budget")
    assert clinic.faults() == ["budget"]


def test_items_that_are_held(clinic, desk):
    clinic.configure("review.hold", True)
    desk.watch(talk().compaction())
    assert "1 item held" in clinic.says("advice", "review")


def test_an_index_that_is_behind(clinic, desk):
    desk.watch(talk())
    assert "2 messages behind" in clinic.says("advice", "index")

    clinic.run("index")
    assert "Fresh" in clinic.says("ok", "index")


def test_a_note_that_is_too_large(clinic, desk):
    (desk.workspace / "MEMORY.md").write_text("x" * (MAX_NOTE_BYTES + 1))
    assert "MEMORY.md is not searchable: it is larger than 4 MB" in clinic.says("fault", "index")


@pytest.mark.parametrize(
    ("note", "models"), [("The kayak is red.", "english"), ("Каяк красный.", "multilingual")]
)
def test_with_no_embedder_it_names_the_models_for_the_notes(clinic, desk, note, models):
    (desk.workspace / "MEMORY.md").write_text(note, encoding="utf-8")
    assert f"`memflush fetch {models} " in clinic.says("advice", "embedder")

    clinic.configure("memorySearch.provider", "none")
    assert "turned off" in clinic.says("ok", "embedder")


def test_an_embedder_with_passages_to_read(clinic, desk, tmp_path):
    (desk.workspace / "MEMORY.md").write_text("The kayak is red.")
    clinic.configure("memorySearch.local.modelPath", str(save_tiny_bert(tmp_path / "bert")))
    assert "1 passage still to read" in clinic.says("advice", "embedder")

    clinic.run("index")
    assert "is ready" in clinic.says("ok", "embedder")


def test_english_models_for_russian_notes(clinic, desk, tmp_path):
    tiny = LocalEmbedder(save_tiny_bert(tmp_path / "bert"))
    tiny.load()
    for model in MODEL_SETS[ENGLISH].missing():
        shutil.copytree(folder_of(tiny.name), model.folder)
    (desk.workspace / "MEMORY.md").write_text("Каяк красный.", encoding="utf-8")

    assert "reads only English" in clinic.says("advice", "embedder")


def test_models_that_do_not_work(clinic, server, tmp_path):
    server.always(error(401, "Wrong key."))
    remote = {"provider": "openai", "remote": {"baseUrl": server.url}}
    local = {"local": {"rerankerPath": str(save_tiny_bert(tmp_path / "bert", with_head=False))}}
    clinic.configure("memorySearch", remote | local)

    assert "HTTP 401" in clinic.says("fault", "embedder")
    assert "is not a cross-encoder" in clinic.says("fault", "recall")


@pytest.mark.parametrize(
    ("setting", "value", "check", "message"),
    [
        (f"{FLUSH}.dailyInputTokens", 0, "daily cap", "There is none."),
        ("review.hold", True, "review", "No item waits for approval."),
        ("memorySearch.local.models", "none", "embedder", "It is turned off"),
    ],
)
def test_a_deliberate_setting_is_no_fault(clinic, setting, value, check, message):
    clinic.configure(setting, value)
    assert message in clinic.says("ok", check)


def test_a_note_that_cannot_be_read(clinic, desk, monkeypatch):
    note = desk.workspace / "MEMORY.md"
    note.write_text("The kayak is red.")
    access = os.access  # root reads a file of any mode
    monkeypatch.setattr(os, "access", lambda path, mode, **rest: path != note and access(path, mode, **rest))

    assert "MEMORY.md is not searchable: it cannot be read" in clinic.says("fault", "index")


def test_an_interpreter_that_hangs(clinic, tmp_path, monkeypatch):
    python = tmp_path / "python"
    python.write_text("#!/bin/sh\nexec sleep 30\n")
    python.chmod(0o755)
    clinic.configure("python", str(python))
    monkeypatch.setattr(plugin, "_START_SECONDS", 0.1)

    assert "no answer in 0.1 seconds" in clinic.says("fault", "python")


@pytest.mark.parametrize("is_state_named", [True, False])
def test_it_looks_for_the_adapter_where_install_puts_it(tmp_path, monkeypatch, is_state_named):
    config = tmp_path / "elsewhere" / "openclaw.json"
    config.parent.mkdir()
    config.write_text("{}")
    monkeypatch.setenv("OPENCLAW_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(tmp_path / "state") if is_state_named else "")
    monkeypatch.setattr(shutil, "which", lambda name: name)

    folder = tmp_path / ("state" if is_state_named else "elsewhere") / "extensions" / "memflush"
    assert plugin.Installation.at(config).adapter == Site.find(config).installed_adapter == folder
