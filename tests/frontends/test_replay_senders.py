"""Who is the owner in a replayed file that has only envelopes to tell."""

import json

import pytest
from click.testing import CliRunner

from memflush.frontends.cli import main
from tests.builders import Transcript

SAID = {71: "We decided to use Postgres for the ledger.", 72: "We decided to ship the parcels with DHL."}


@pytest.mark.parametrize(
    ("senders", "owners", "private", "warns"),
    [([71, 71], [], {71}, False), ([71, 72], [], set(), True), ([71, 72], ["tg:72"], {72}, False)],
)
def test_nobody_is_guessed_among_several_senders(tmp_path, senders, owners, private, warns):
    chat = Transcript()
    for id in senders:
        chat.message("user", f"[Telegram Bo id:{id} 2026-03-01 09:00 UTC] {SAID[id]}").assistant()
    file, config, workspace = tmp_path / "chat.jsonl", tmp_path / "openclaw.json", tmp_path / "desk"
    file.write_text("".join(f"{json.dumps(record)}\n" for record in chat.records))
    config.write_text(json.dumps({"commands": {"ownerAllowFrom": owners}}))

    result = CliRunner().invoke(main, f"replay '{file}' --config '{config}' --workspace '{workspace}'")

    def noted_in(folder):
        notes = "".join(path.read_text() for path in (workspace / folder).rglob("*.md"))
        return {id for id, words in SAID.items() if words in notes}

    assert result.exit_code == 0
    assert noted_in("memory") == private
    assert noted_in("chat-notes") == set(senders) - private
    assert ("openclaw config set commands.ownerAllowFrom" in result.stderr) is warns
