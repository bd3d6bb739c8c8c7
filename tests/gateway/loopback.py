"""What the stand-in servers and the tests that wait for them have in common."""

import json
import socket
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def eventually(observe, what, seconds=45):
    """The first true value of `observe()`."""
    deadline = time.monotonic() + seconds
    while not (value := observe()):
        assert time.monotonic() < deadline, f"waited {seconds} s for {what}"
        time.sleep(0.1)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class LoopbackServer:
    """Serves `self.respond(path, body)`, which returns a status, a content type and a text."""

    def __enter__(self):
        respond = self.respond

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                raw = self.rfile.read(int(self.headers.get("content-length", 0)))
                status, content_type, text = respond(self.path, json.loads(raw or "{}"))
                with suppress(ConnectionError):  # tests kill the gateway in mid-request
                    self.send_response(status)
                    self.send_header("content-type", content_type)
                    self.send_header("content-length", str(len(text.encode())))
                    self.end_headers()
                    self.wfile.write(text.encode())

            do_GET = do_POST

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


def as_json(value, status=200):
    return status, "application/json", json.dumps(value)
