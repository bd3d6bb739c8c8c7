"""A loopback server for the real SDKs to talk to, and each vendor's way of wording an answer."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from memflush.models.chat import Request
from memflush.resources import schema

REQUEST = Request("Keep what matters.", "[user] We chose Postgres.", "flush", schema("flush"), 8_192, 30)


@dataclass(frozen=True)
class Answer:
    body: object
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)

    def __call__(self, handler):
        data = (self.body if isinstance(self.body, str) else json.dumps(self.body)).encode()
        handler.send_response(self.status)
        usual = {"content-type": "application/json", "content-length": str(len(data))}
        for name, value in (usual | self.headers).items():
            handler.send_header(name, value)
        handler.end_headers()
        handler.wfile.write(data)


class Server(ThreadingHTTPServer):
    """`respond` maps a request's body to an `Answer`, or to any function of the connection's handler."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []
        self.closing = threading.Event()

    def always(self, answer):
        self.respond = lambda body: answer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.requests.append(self)
        with suppress(ConnectionError):
            self.server.respond(self.body)(self)

    def log_message(self, *_):
        pass


class OpenAI:
    name = "openai"
    schema_option = "response_format"
    cut_off = "length"
    refused = "content_filter"

    @staticmethod
    def says(text, stop="stop", sent=12, **message):
        choice = {"finish_reason": stop, "message": {"role": "assistant", "content": text, **message}}
        return Answer({"choices": [choice], "usage": {"prompt_tokens": sent, "completion_tokens": 5}})


class Anthropic:
    name = "anthropic"
    schema_option = "output_config"
    cut_off = "max_tokens"
    refused = "refusal"

    @staticmethod
    def says(text, stop="end_turn"):
        content = [{"type": "thinking", "thinking": "Let me see."}, {"type": "text", "text": text}]
        usage = {"input_tokens": 2, "cache_read_input_tokens": 10, "output_tokens": 5}
        return Answer({"type": "message", "content": content, "stop_reason": stop, "usage": usage})


def error(status, message, **headers):
    return Answer({"error": {"message": message}}, status, headers)
