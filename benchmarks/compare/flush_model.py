# mypy: allow-untyped-calls
"""A scripted model that is perfect in both kinds of flush: it saves every decision that it is shown."""

import json
import re
import time
from dataclasses import dataclass
from typing import Any

from benchmarks.compare.corpus import CHARACTERS_A_TOKEN
from tests.gateway import model as script
from tests.gateway.loopback import as_json

DECISION = re.compile(r"We decided that crate \d+ goes to the \w+\.")

_HOST_FLUSH = "Pre-compaction memory flush"
_NOTE = re.compile(r"memory/\d{4}-\d\d-\d\d\.md")


@dataclass(frozen=True)
class Exchange:
    kind: str
    input_tokens: int
    decisions: frozenset[str]
    status: int


class FlushModel(script.ScriptedModel):
    def __init__(self) -> None:
        super().__init__()
        self.last_asked = time.monotonic()
        self.begin_scenario()

    def begin_scenario(self) -> None:
        self.exchanges: list[Exchange] = []
        self.reads_the_note = False
        self.is_down_for_flushes = False
        self.real_window = script.WINDOW

    def respond(self, path: str, body: dict[str, Any]) -> Any:
        self.last_asked = time.monotonic()
        request = script.Request(body)
        turn = script.current_turn(body["messages"])
        is_host_flush = request.kind == "chat" and _HOST_FLUSH in script.text_of(turn)
        kind = "flush" if is_host_flush else request.kind
        sent = json.dumps([body["messages"], body.get("tools"), body.get("response_format")])
        tokens = len(sent) // CHARACTERS_A_TOKEN
        status = 400 if tokens > self.real_window else 200
        status = 500 if kind == "flush" and self.is_down_for_flushes else status
        self.exchanges.append(Exchange(kind, tokens, frozenset(DECISION.findall(sent)), status))
        if status == 400:
            message = f"This model's maximum context length is {self.real_window} tokens."
            return as_json({"error": {"code": "context_length_exceeded", "message": message}}, status)
        if status == 500:
            return as_json({"error": {"message": "Internal server error"}}, status)
        if not is_host_flush:
            return super().respond(path, body)
        return 200, "text/event-stream", script.streamed(self._host_flush(sent, turn), body)

    def _host_flush(self, sent: str, turn: list[dict[str, Any]]) -> Any:
        note = _NOTE.findall(script.text_of(turn))[0]
        called = [call["function"]["name"] for message in turn for call in message.get("tool_calls", [])]
        if self.reads_the_note and not called:
            return script.call("read", path=note)
        noted = script.text_of(message for message in turn if message["role"] == "tool")
        new = [decision for decision in dict.fromkeys(DECISION.findall(sent)) if decision not in noted]
        if "write" in called or not new:
            return {"content": "NO_REPLY"}
        return script.call("write", path=note, content="".join(f"- {decision}\n" for decision in new))
