"""The JSON-RPC peer, with the test as the other side."""

import errno
import json
import os
import queue
from concurrent.futures import ThreadPoolExecutor

import pytest

from memflush.errors import InputError
from memflush.frontends.gateway.rpc import Method, Peer, RemoteError


def refuse(params):
    raise InputError("not today")


def crash(params):
    raise KeyError("private words")


class Link:
    def __init__(self, threads, output, sent):
        self.peer, self.threads = Peer(output), threads
        self._sent, self._input = sent, queue.Queue()
        handlers = {"echo": dict, "refuse": refuse, "crash": crash}
        methods = {name: Method(handle, threads) for name, handle in handlers.items()}
        self._serving = threads.submit(self.peer.serve, iter(self._input.get, None), methods)

    def write(self, message):
        self._input.put(message if isinstance(message, bytes) else json.dumps(message).encode())

    def read(self):
        return json.loads(self._sent.readline())

    def close(self):
        self._input.put(None)
        self._serving.result(10)


@pytest.fixture
def link():
    read_end, write_end = os.pipe()
    with (
        os.fdopen(read_end, "rb") as sent,
        os.fdopen(write_end, "wb") as output,
        ThreadPoolExecutor(4) as pool,
    ):
        link = Link(pool, output, sent)
        yield link
        link.close()


def test_half_an_emoji_is_mended_and_a_whole_one_is_kept(link):
    link.write(rb'{"id": 1, "method": "echo", "params": {"text": "\ud83d and \ud83d\ude00"}}')

    assert link.read()["result"] == {"text": "\ufffd and 😀"}


@pytest.mark.parametrize(
    "line", [b"", b"{", b"[1]", b"{}", b"\xff\xfe\x00", b'{"method": []}', b"[" * 100_000]
)
def test_a_line_that_is_no_message_is_logged_and_passed_over(link, caplog, line):
    link.write(line)
    link.write({"id": 1, "method": "echo"})

    assert link.read() == {"jsonrpc": "2.0", "id": 1, "result": {}}
    assert "no JSON-RPC message" in caplog.text


@pytest.mark.parametrize(
    ("method", "message"),
    [
        ("refuse", "not today"),
        ("crash", "an unexpected KeyError; see the gateway's log"),
        ("dance", "there is no method dance"),
    ],
)
def test_a_failed_request_gets_an_error(link, method, message):
    link.write({"id": 7, "method": method})

    assert link.read()["error"]["message"] == message


def test_answers_find_their_calls_in_any_order(link):
    first = link.threads.submit(link.peer.call, "complete", {}, 10)
    first_id = link.read()["id"]
    second = link.threads.submit(link.peer.call, "complete", {}, 10)
    link.write({"id": link.read()["id"], "error": {"message": "no key", "data": {"code": "AUTH"}}})
    link.write({"id": first_id, "result": "done"})

    assert first.result() == "done"
    assert (str(second.exception()), second.exception().code) == ("no key", "AUTH")


def test_an_answer_after_the_timeout_is_dropped(link):
    with pytest.raises(TimeoutError):
        link.peer.call("complete", {}, 0.01)
    link.write({"id": link.read()["id"], "result": "late"})
    link.write({"id": 1, "method": "echo"})

    assert link.read()["result"] == {}


def test_the_end_of_the_input_fails_waiting_and_later_calls(link):
    waiting = link.threads.submit(link.peer.call, "complete", {}, 60)
    link.read()
    link.close()

    assert isinstance(waiting.exception(10), RemoteError)
    with pytest.raises(RemoteError, match="has stopped"):
        link.peer.call("complete", {}, 60)


def test_a_pipe_that_windows_has_closed_leaves_the_reader_running():
    class Closed:
        def write(self, data):
            raise OSError(errno.EINVAL, "Invalid argument")

    Peer(Closed()).serve([b'{"id": 1, "method": "unknown"}'], {})
