"""The child answers the adapter of release 0a722a5: each method, tool and command, in one conversation."""

import json
import time
from datetime import UTC, datetime

from tests.builders import HostStore, Transcript
from tests.released.programs import gateway, sandbox

OWNER = {"agent": "main", "sessionKey": "agent:main:main", "sessionId": "s1", "isOwner": True}
PORT = "We decided to run the staging server on port 8265."
PARCELS = "We decided to ship the parcels with DHL."


def extracted(sentence):
    items = [{"kind": "decision", "text": sentence, "quote": sentence}]
    return {"text": json.dumps({"items": items}), "usage": {"inputTokens": 900, "outputTokens": 40}}


def test_the_child_serves_a_conversation(tmp_path):
    host = HostStore(tmp_path / "state")
    with sandbox(tmp_path), gateway(tmp_path / "workspace") as child:

        def ask(method, name, args):
            reply = child.call(method, name=name, args=args, caller=OWNER)
            assert not reply.get("failed"), f"{name} {args}: {reply['text']}"
            return reply["text"]

        def eventually(words, *request):
            deadline = time.monotonic() + 60
            while words not in (text := ask(*request)):
                assert time.monotonic() < deadline, text
                time.sleep(0.05)

        assert child.greeting["recallMs"] > 0
        transcript = Transcript(at=datetime.now(UTC))
        assert child.call("turn", caller=OWNER, run="1") is None
        host.save(transcript.turn(PORT))
        child.answer = extracted(PORT)
        child.call("event", hook="before_compaction", agent="main", sessionId="s1", sessionKey=transcript.key)
        eventually("8265", "command", "memflush", "last")
        completion = child.requests[0]
        assert completion["method"] == "complete"
        assert completion["params"]["timeoutMs"] > 0
        assert {"systemPrompt", "messages", "maxTokens", "agentId"} <= completion["params"]["params"].keys()

        other = OWNER | {"sessionKey": "agent:main:other", "sessionId": "s2"}
        added = child.call("prompt", caller=other, text="Which port did we decide to run staging on?")
        assert {"standing", "brief"} <= added.keys()
        assert "<memflush-memory>" in added["standing"] + added["brief"]

        assert "8265" in ask("tool", "memflush_search", {"query": "staging port", "limit": 3})
        ask("tool", "memflush_remember", {"text": "Never deploy on Fridays.", "kind": "constraint"})
        note = next(path for path in tmp_path.glob("workspace/memory/*.md") if "Fridays" in path.read_text())
        lines = note.read_text().splitlines()
        line = next(number for number, text in enumerate(lines, 1) if "Fridays" in text)
        assert "Fridays" in ask("tool", "memflush_expand", {"reference": f"memory/{note.name}:{line}"})

        host.save(transcript.turn(PARCELS))
        child.answer = extracted(PARCELS)
        eventually("DHL", "tool", "memflush_preview", {})
        child.call("turn", caller=OWNER, run="2")
        ask("tool", "memflush_save", {"numbers": [1]})
        assert any("DHL" in path.read_text() for path in note.parent.glob("*.md"))

        assert ask("command", "flush", "")
        for words in ("", "status", "why", "questions", "preview", "off", "on"):
            assert ask("command", "memflush", words)
        usage = child.call("command", name="memflush", args="no such words", caller=OWNER)
        assert usage["failed"] is True
        for words in ("drop abcdefgh", "undo", "save 1"):  # understood, though there is nothing to act on
            assert child.call("command", name="memflush", args=words, caller=OWNER) != usage
