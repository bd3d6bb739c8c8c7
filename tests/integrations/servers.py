"""Stand-ins on loopback: a model and embedder for the real peers, and the peers that cannot run in a test."""

import hashlib
import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, unquote, urlsplit

DIMENSIONS = 32
KEY = "key-of-the-test"


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: dict


class Server:
    """`answer(request)` gives a status and a value. `faults` overrides it, by the request's number."""

    def __init__(self):
        self.requests = []
        self.faults = {}

    def __enter__(self):
        server = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                body = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
                request = Request(self.command, url.path, dict(parse_qsl(url.query)), self.headers, body)
                server.requests.append(request)
                status, value = server.faults.get(len(server.requests)) or server.answer(request)
                data = value if isinstance(value, bytes) else json.dumps(value).encode()
                self.send_response(status)
                self.send_header("content-type", "application/json")
                self.send_header("content-length", str(len(data)))
                self.send_header("retry-after", "0")
                self.end_headers()
                self.wfile.write(data)

            do_POST = do_DELETE = do_GET

            def log_message(self, *_):
                pass

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()


class Models(Server):
    """OpenAI's embeddings and chat. Every chat gets `reply`."""

    def __init__(self, reply=None):
        super().__init__()
        self.reply = reply

    def answer(self, request):
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        common = {"id": "1", "created": 0, "model": request.body.get("model"), "usage": usage}
        if request.path.endswith("/embeddings"):
            texts = request.body["input"]
            data = [{"object": "embedding", "index": n, "embedding": _vector(t)} for n, t in enumerate(texts)]
            return 200, common | {"object": "list", "data": data}
        message = {"role": "assistant", "content": json.dumps(self.reply)}
        choice = {"index": 0, "finish_reason": "stop", "message": message}
        return 200, common | {"object": "chat.completion", "choices": [choice]}

    def chats(self):
        return [request.body for request in self.requests if request.path.endswith("/chat/completions")]


def _vector(text):
    return [byte / 255 - 0.5 for byte in hashlib.sha256(str(text).encode()).digest()[:DIMENSIONS]]


class Mem9(Server):
    """Written after mem9's API: newest first, at most 200 a page, and only a pinned memory stored at once."""

    PATH = "/v1alpha2/mem9s/memories"

    def __init__(self):
        super().__init__()
        self.memories = []
        self.is_chain = False
        self._ids = count(1)

    def store(self, content, **fields):
        stamps = dict.fromkeys(["created_at", "updated_at"], "2026-02-10T08:15:00.123456789Z")
        usual = {"id": f"id/{next(self._ids)}", "memory_type": "insight", "state": "active", **stamps}
        self.memories.insert(0, usual | {"content": content} | fields)
        return self.memories[0]

    def texts(self):
        return sorted(memory["content"] for memory in self.memories)

    def answer(self, request):
        if request.headers["X-API-Key"] != KEY:
            return 401, {"error": "invalid API key"}
        if (request.method, request.path) == ("GET", self.PATH):
            limit, offset = int(request.query["limit"]), int(request.query["offset"])
            limit = limit if 0 < limit <= 200 else 10
            # A Space Chain asks its space for `offset + limit` rows, under the cap, and counts what it gets.
            reach = offset + limit if offset + limit <= 200 else 50
            listed = self.memories[:reach] if self.is_chain else self.memories
            page = listed[offset : offset + limit]
            return 200, {"memories": page, "total": len(listed), "limit": limit, "offset": offset}
        if (request.method, request.path) == ("POST", self.PATH):
            if request.body.get("memory_type") != "pinned":
                return 202, {"status": "accepted"}
            return 201, self.store(**request.body)
        folder, _, name = request.path.rpartition("/")
        if (request.method, folder) == ("DELETE", self.PATH):
            self.memories = [memory for memory in self.memories if memory["id"] != unquote(name)]
            return 204, b""
        return 404, {"error": "not found"}


class Mem0Platform(Server):
    """The calls that Mem0's own client makes, answered as its docstrings say."""

    def __init__(self):
        super().__init__()
        self.memories = []

    def store(self, text, **fields):
        usual = {"id": f"m{len(self.memories)}", "memory": text, "created_at": "2026-02-10T23:30:00-08:00"}
        self.memories.append(usual | fields)

    def answer(self, request):
        body = request.body
        if request.headers["Authorization"] != f"Token {KEY}":
            return 401, {"detail": "Invalid API key"}
        if request.path == "/v1/ping/":
            return 200, {"org_id": "org", "project_id": "project", "user_email": "mai@example.com"}
        if request.path == "/v3/memories/add/" and body["infer"] is False:
            self.store(body["messages"][0]["content"], user_id=body["user_id"], metadata=body["metadata"])
            return 200, {"results": self.memories[-1:]}
        if request.path == "/v3/memories/":
            theirs = [memory for memory in self.memories if memory["user_id"] == body["filters"]["user_id"]]
            size = int(request.query["page_size"])
            end = int(request.query["page"]) * size
            following = "more" if end < len(theirs) else None
            return 200, {"count": len(theirs), "next": following, "results": theirs[end - size : end]}
        return 404, {"detail": "Not found"}
