"""A scripted model behind an OpenAI-compatible API. It keeps every request.

- In a flush it proposes each sentence that starts with "We decided" or "We must", and what follows
  "Remember this:". One that starts with "I will" is a task.
- In a chat, an errand such as "Look up: X" makes it find a tool by `tool_search`, call it, and repeat
  the result. "Delegate: X" hands "Make up: X" to a subagent, and that gets "We decided to X."
  "that's done" makes it close the first task on the agenda. Anything else gets "Understood."
- Its summaries keep nothing, so what the agent knows after a compaction came from memflush.
"""

import json
import re
import threading
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from memflush.flush import prompt
from tests.gateway.loopback import LoopbackServer, as_json

PRICES = {"input": 3, "output": 15, "cacheRead": 0, "cacheWrite": 0}
"""Of the first model, in dollars for a million tokens. The second has none."""
WINDOW = 64_000
ACKNOWLEDGEMENT = "Understood."

INSTRUCTIONS = Path(prompt.__file__).with_suffix(".md").read_text(encoding="utf-8").splitlines()[0]
WORTH_KEEPING = re.compile(r"(?:We decided|We must|I will) [^.\n]+\.|(?<=Remember this: )[^.\n]+\.")
ERRANDS = {
    "Look up": ("search earlier decisions in memory", "memflush_search", "query"),
    "Note down": ("save a note to memory", "memflush_remember", "text"),
    "Expand": ("show the original messages around a memory", "memflush_expand", "reference"),
    "Preview": ("list what is worth saving from this conversation", "memflush_preview", None),
}
MEMORY = re.compile(r"<memflush-memory>.*?</memflush-memory>", re.S)
HOST_CONTEXT = re.compile(
    r"<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>.*?<<<END_OPENCLAW_INTERNAL_CONTEXT>>>", re.S
)
SUMMARY_HEADINGS = ["Decisions", "Open TODOs", "Constraints/Rules", "Pending user asks", "Exact identifiers"]
ALL_THINKING = {"reasoning_content": "Let me weigh every word of this. " * 50}


@dataclass
class Refusal:
    status: int
    message: str
    code: str | None = None


@dataclass
class Request:
    body: dict
    status: int | None = None
    """None until it is answered."""
    reply: str = ""

    @property
    def schema_name(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("name")

    @property
    def kind(self):
        if self.schema_name == "flush" or INSTRUCTIONS in text_of(self.body.get("messages", [])[:1]):
            return "flush"
        if self.schema_name == "reconcile" or '{"replacements"' in text_of(self.body["messages"][:1]):
            return "reconcile"
        return "chat" if self.body.get("tools") else "summary"

    @property
    def text(self):
        """Without what came from memory."""
        return MEMORY.sub("", text_of(self.body["messages"]))

    @property
    def standing(self):
        """What memory has put into the system prompt."""
        return "".join(MEMORY.findall(text_of(self.body["messages"][:1])))

    @property
    def brief(self):
        """What memory has put before the message in hand."""
        return "".join(MEMORY.findall(HOST_CONTEXT.sub("", asked_in(current_turn(self.body["messages"])))))

    @property
    def tool_results(self):
        return text_of(message for message in self.body["messages"] if message["role"] == "tool")


class ScriptedModel(LoopbackServer):
    def __init__(self):
        self.requests = []
        self._quirk = None
        self._may_flush = threading.Event()
        self._may_flush.set()

    def seen(self, kind, containing=""):
        return [request for request in self.requests if request.kind == kind and containing in request.text]

    def said(self, text):
        """How often it was the reply in a chat."""
        return sum(request.reply == text for request in self.seen("chat"))

    @contextmanager
    def holding_flushes(self):
        self._may_flush.clear()
        try:
            yield
        finally:
            self._may_flush.set()

    @contextmanager
    def flushing_with(self, quirk):
        """`quirk` gives a flush request a `Refusal`, `ALL_THINKING`, or None for the usual reply."""
        self._quirk = quirk
        try:
            yield
        finally:
            self._quirk = None

    def failing_flushes(self, status=500):
        return self.flushing_with(lambda request: Refusal(status, "The scripted model is out of order."))

    def provider(self):
        """Its entry in `models.providers`."""
        traits = {"contextWindow": WINDOW, "maxTokens": 4096, "compat": {"supportsUsageInStreaming": True}}
        traits["compat"] |= {"supportsReasoningEffort": True}
        models = [
            {"id": name, "name": name, "reasoning": name == "second", **traits}
            for name in ("first", "second")
        ]
        models[0]["cost"] = PRICES
        return {
            "api": "openai-completions",
            "baseUrl": f"{self.url}/v1",
            "apiKey": "unused",
            "models": models,
        }

    def respond(self, path, body):
        if not path.endswith("/chat/completions"):
            return as_json({}, 404)
        request = Request(body)
        self.requests.append(request)
        if request.kind == "flush":
            self._may_flush.wait()
        odd = quirk(request) if request.kind == "flush" and (quirk := self._quirk) else None
        if isinstance(odd, Refusal):
            request.status = odd.status
            return as_json({"error": {"message": odd.message, "code": odd.code}}, odd.status)
        request.status = 200
        delta = odd or {"flush": flush, "reconcile": reconcile, "chat": chat, "summary": summary}[
            request.kind
        ](request)
        request.reply = delta.get("content", "")
        return 200, "text/event-stream", streamed(delta, body)


def flush(request):
    sentences = dict.fromkeys(WORTH_KEEPING.findall(text_of(request.body["messages"][1:])))
    kinds = {"We mus": "constraint", "I will": "task"}
    items = [{"kind": kinds.get(text[:6], "decision"), "text": text, "quote": text} for text in sentences]
    return {"content": json.dumps({"items": items})}


def reconcile(request):
    """It knows of one change of mind."""
    listed = re.findall(r"^(\w+) \w+: (.+)$", text_of(request.body["messages"][1:]), re.M)
    old, new = ([id for id, text in listed if word in text] for word in ("Celery", "Dramatiq"))
    return {"content": json.dumps({"replacements": [{"old": a, "new": b} for a in old for b in new]})}


def summary(request):
    # The host rejects a summary that has nothing of the user's last message.
    topic = re.findall(r"Topic \w+", request.text)[-1:] or ["None."]
    return {"content": "\n".join(f"## {heading}\n{topic[0]}" for heading in SUMMARY_HEADINGS)}


def chat(request):
    turn = current_turn(request.body["messages"])
    asked = MEMORY.sub("", asked_in(turn))
    invention = re.search(r"Make up: ([\w ]+)", asked)
    # The host adds earlier messages of the chat there, and their errands are done.
    asked = HOST_CONTEXT.sub("", asked)
    results = [text_of([message]) for message in turn if message["role"] == "tool"]
    if (task := re.search(r"Delegate: ([\w ]+)", asked)) and not results:
        return call("tool_call", id="sessions_spawn", args={"task": f"Make up: {task[1]}"})
    if invention:
        return {"content": f"We decided to {invention[1]}."}
    errands = re.findall(rf"({'|'.join(ERRANDS)}): ([^\n\"\\]+)", asked)
    if "that's done" in asked:
        return closing(results)
    if not errands:
        return {"content": ACKNOWLEDGEMENT}
    errand, argument = errands[-1]
    need, tool, parameter = ERRANDS[errand]
    match results:
        case []:
            return call("tool_search", query=need)
        case [found] if tool in found:
            return call("tool_call", id=tool, args={parameter: argument} if parameter else {})
        case _:
            return {"content": f"The tool said: {unwrapped(results[-1])}"}


def closing(results):
    """The host keeps no earlier turn's brief, so the id must come from the agenda."""
    if not results:
        return call("tool_call", id="memflush_list", args={"view": "agenda"})
    if len(results) == 1 and (task := re.search(r"(\w+) I will", unwrapped(results[0]))):
        return call("tool_call", id="memflush_change", args={"id": task[1], "action": "resolve"})
    return {"content": f"The tool said: {unwrapped(results[-1])}"}


def current_turn(messages):
    replies = [i for i, m in enumerate(messages) if m["role"] == "assistant" and not m.get("tool_calls")]
    return messages[replies[-1] + 1 :] if replies else messages


def asked_in(turn):
    return text_of(message for message in turn if message["role"] == "user")


def call(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"tool_calls": [{"index": 0, "id": uuid.uuid4().hex, "type": "function", "function": function}]}


def unwrapped(result):
    """The tool's own text, without the envelope of `tool_call`."""
    inner = re.search(r'"text": ?("(?:[^"\\]|\\.)*")', result)
    return json.loads(inner[1]) if inner else result


def text_of(messages):
    contents = (message.get("content") or "" for message in messages)
    return "\n".join(c if isinstance(c, str) else "\n".join(p.get("text", "") for p in c) for c in contents)


def streamed(delta, body):
    read, written = len(json.dumps(body)) // 4, len(json.dumps(delta)) // 4
    finish = "tool_calls" if "tool_calls" in delta else "length" if delta is ALL_THINKING else "stop"
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    chunks = [
        {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}, "finish_reason": finish}]},
        {"choices": [], "usage": usage},
    ]
    head = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "model": body["model"]}
    return "".join(f"data: {data}\n\n" for data in [*(json.dumps(head | c) for c in chunks), "[DONE]"])
