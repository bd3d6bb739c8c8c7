"""The commands for flushing, through the real entry point."""

import json
import os
import subprocess
import sys
from datetime import timedelta
from pathlib import Path

import pytest
from click.testing import CliRunner

from memflush.frontends.cli import main
from tests.builders import START, Transcript

FIXTURES = Path(__file__).parents[2] / "fixtures" / "transcripts"
LAUNCH = FIXTURES / "launch.jsonl"


@pytest.fixture
def workspace(tmp_path):
    return tmp_path / "my wörkspace"


@pytest.fixture
def run(workspace):
    def run(*arguments, input=None):
        arguments = [*map(str, arguments), "--workspace", str(workspace)]
        return CliRunner().invoke(main, arguments, input=input, catch_exceptions=False)

    return run


def test_replay_needs_no_key_and_shows_a_timeline(run, workspace):
    result = run("replay", LAUNCH)

    assert result.exit_code == 0
    assert "/ 176,000 tokens  threshold" in result.stdout
    assert "+ decision: We're going with Postgres" in result.stdout
    assert "picked by the local extractor" in (workspace / "memory" / "2026-03-02.md").read_text("utf-8")
    assert json.loads(run("replay", LAUNCH, "--json").stdout)["flushes"] == []


@pytest.mark.parametrize("language", ["zh", "ru", "vi"])
def test_what_is_replayed_is_found(run, language):
    report = json.loads(run("replay", FIXTURES / f"{language}.jsonl", "--json").stdout)
    text = report["flushes"][0]["items"][0]["text"]
    hit = json.loads(run("search", text, "--json", "--limit", 1).stdout)[0]

    assert (report["pending_messages"], report["flushes"][0]["status"]) == (0, "written")
    assert hit["text"] == text
    assert hit.keys() >= {"path", "line", "date", "score"}


def test_recall_shows_the_brief_or_why_there_is_none(run):
    run("replay", LAUNCH)

    assert (
        "60 euros"
        in json.loads(run("recall", "What is the hosting budget in euros?", "--json").stdout)["brief"]
    )
    assert "given" in run("recall", "What is the hosting budget in euros?", "--explain").stdout
    assert "stayed shut" in run("recall", "thanks!", "--explain").stdout


def test_context_gives_each_line_its_reason_and_tokens(run):
    run("replay", LAUNCH)
    given = json.loads(run("context", "Order the snacks", "--json").stdout)
    line = next(line for line in given["lines"] if "60 euros" in line["text"])

    assert (line["part"], given["brief"], given["unfitted"]) == ("standing", "", [])
    assert line["text"] in given["standing"]
    shown = f"{line['tokens']}  {line['text'][2:]}  [{line['reason']}]"
    assert shown in run("context", "Order the snacks").stdout


def test_a_smaller_window_flushes_sooner(run):
    report = json.loads(run("replay", LAUNCH, "--context-window", 64_000, "--json").stdout)

    assert (report["flushes"][0]["reason"], report["flushes"][0]["threshold"]) == ("threshold", 44_000)


def test_a_dry_run_shows_the_prompts_and_writes_nothing(run, workspace):
    result = run("replay", LAUNCH, "--dry-run", "--model", "openai/gpt")

    assert "You keep the long-term memory" in result.stdout
    assert "going with Postgres" in result.stdout
    assert not workspace.exists()
    assert not list(Path(os.environ["OPENCLAW_STATE_DIR"]).iterdir())


def test_a_model_that_cannot_work_is_exit_1_and_never_falls_back(run, workspace):
    result = run("replay", LAUNCH, "--model", "anthropic/claude", "--json")

    assert result.exit_code == 1
    assert "ANTHROPIC_API_KEY" in result.stderr
    assert json.loads(result.stdout)["pending_messages"] > 0
    assert not list(workspace.rglob("*.md"))


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["replay", "missing.jsonl"], "missing.jsonl"),
        (["replay", __file__], "is not a transcript"),
        (["replay", LAUNCH, "--model", "gpt"], "openai/<model>"),
        (["replay", LAUNCH, "--model", "host"], "inside the gateway"),
        (["status", "--config", "missing.json"], "missing.json"),
        (["search"], "QUERY"),
        (["search", "port", "--limit", 0], "--limit"),
        (["status", "--verbose"], "--verbose"),
        (["serach", "port"], "serach"),
        (["--verbose", "status"], "--verbose"),
    ],
)
def test_bad_input_is_exit_2_and_names_its_cause(run, arguments, named):
    result = run(*arguments, "--json")

    assert result.exit_code == 2
    assert named in result.stderr
    assert named in json.loads(result.stdout)["error"]


@pytest.mark.parametrize("arguments", [["search"], ["status", "--", "--json"]])
def test_without_the_json_option_a_wrong_command_line_prints_only_usage(run, arguments):
    result = run(*arguments)

    assert (result.exit_code, result.stdout) == (2, "")
    assert "Usage:" in result.stderr


def test_flush_since_shows_an_estimate_and_asks(run, desk, workspace):
    desk.host.save(
        Transcript(at=START - timedelta(days=1)).turn("We decided to use Postgres for the orders.")
    )
    arguments = ["flush", "--since", "2026-02-01", "--model", "local"]

    declined = run(*arguments, input="n\n")
    assert "2 messages" in declined.stderr
    assert "input tokens" in declined.stderr
    assert not list(workspace.rglob("*.md"))
    assert "Postgres" in run(*arguments, "--yes").stdout


def test_flush_with_the_hosts_model_and_no_gateway_stays_pending(run, desk):
    desk.host.save(Transcript().turn("We decided to use Postgres for the orders."))
    result = run("flush", "--since", "2026-01-01", "--yes")

    assert result.exit_code == 1
    assert "gateway" in result.stderr
    assert json.loads(run("status", "--json").stdout)["pending_messages"] == 2


def test_the_journal_is_private_and_outside_the_workspace(run, workspace):
    run("index", LAUNCH)
    journal = Path(json.loads(run("status", "--json").stdout)["journal"])

    assert journal.stat().st_mode & 0o777 == 0o700
    assert not journal.is_relative_to(workspace)
    assert "0 pending" in run("status").stdout


def test_terminal_escapes_do_not_reach_the_terminal(run, tmp_path):
    path = (
        Transcript()
        .turn("We decided to use \x1b]0;owned\x07\x1b[2J\x9bPostgres for orders.")
        .write(tmp_path / "t")
    )
    output = run("replay", path).stdout + run("search", "Postgres").stdout

    assert output.count("Postgres") >= 2
    assert not set(output) & set("\x1b\x07\x9b")


def test_help_imports_no_sdk():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "memflush", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}

    assert "replay" in result.stdout
    assert "click" in imported
    assert not imported & {"openai", "anthropic", "tiktoken", "numpy", "jsonschema"}


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe as another error")
def test_a_reader_that_stops_early_gets_no_complaint(workspace):
    workspace.mkdir()
    read_end, write_end = os.pipe()
    os.close(read_end)
    with os.fdopen(write_end, "wb") as closed:
        command = [sys.executable, "-m", "memflush", "audit", "--json", "--workspace", workspace]
        assert subprocess.run(command, stdout=closed, stderr=subprocess.PIPE).stderr == b""
