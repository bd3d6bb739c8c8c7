"""The server answers its own page and nobody else, and names what is wrong with a call."""

import json
from contextlib import closing
from http.client import HTTPConnection
from threading import Thread

import pytest

from memflush.errors import InputError
from memflush.frontends.pasting import Invocation
from memflush.frontends.review.guard import Knock, refusal
from memflush.frontends.review.server import ReviewServer
from tests.builders import Transcript

HOST = "127.0.0.1:4000"
ORIGIN = f"http://{HOST}"


@pytest.fixture
def server(desk):
    desk.replay(Transcript().turn("We decided on oak."))
    with ReviewServer(desk.memory, Invocation()) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def ask(server, path, body=None, **headers):
    address, port = server.server_address
    with closing(HTTPConnection(address, port)) as connection:
        headers = {"Origin": f"http://{address}:{port}"} | headers
        connection.request("GET" if body is None else "POST", path.format(token=server.token), body, headers)
        response = connection.getresponse()
        return response, response.read().decode()


@pytest.mark.parametrize(
    "knock",
    [
        Knock("GET", "/secret/", HOST, None),
        Knock("GET", "/secret/main.js?x", HOST, ORIGIN),
        Knock("POST", "/secret/api/judge", "localhost:9", "http://localhost:9"),
    ],
)
def test_the_page_is_let_in(knock):
    assert refusal(knock, "secret") is None


@pytest.mark.parametrize(
    ("knock", "why"),
    [
        (Knock("GET", "/", HOST, None), "whole address"),
        (Knock("GET", "/secre/", HOST, None), "whole address"),
        (Knock("GET", "/sécret/", HOST, None), "whole address"),
        (Knock("GET", "/x/secret/", HOST, None), "whole address"),
        (Knock("GET", "/secret/", None, None), "only at"),
        (Knock("GET", "/secret/", "localhost.example:4000", None), "only at"),
        (Knock("POST", "/secret/api/judge", "other.example", "http://other.example"), "only at"),
        (Knock("GET", "/secret/", HOST, "http://other.example"), "did not come from"),
        (Knock("POST", "/secret/api/judge", HOST, "http://127.0.0.1:4001"), "did not come from"),
        (Knock("POST", "/secret/api/judge", HOST, "null"), "did not come from"),
        (Knock("POST", "/secret/api/judge", HOST, None), "did not come from"),
    ],
)
def test_others_are_told_why_not(knock, why):
    assert why in refusal(knock, "secret")


def test_a_refused_verdict_changes_nothing(server, desk):
    (item,) = desk.memory.items()
    drop = json.dumps({"id": item.id, "version": item.version, "action": "drop"})
    assert server.server_address[0] == "127.0.0.1"
    assert ask(server, "/wrong/api/judge", drop)[0].status == 403
    assert ask(server, "/{token}/api/judge", drop, Origin="http://other.example")[0].status == 403
    assert ask(server, "/{token}/api/judge", drop, Host="other.example")[0].status == 403
    assert ask(server, "/{token}/api/judge")[0].status == 404
    assert "oak" in desk.notes()
    assert ask(server, "/{token}/api/judge", drop)[0].status == 200
    assert "oak" not in desk.notes()
    stale, refusal = ask(server, "/{token}/api/judge", drop)
    assert (stale.status, json.loads(refusal)["now"]["status"]) == (409, "dropped")


def test_only_the_static_files_are_served(server):
    page, _ = ask(server, "/{token}/")
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert ask(server, "/{token}")[0].headers["Location"] == f"/{server.token}/"
    assert ask(server, "/{token}/../server.py")[0].status == 404


@pytest.mark.parametrize(
    ("name", "body", "complaint"),
    [
        ("judge", "{", "not JSON"),
        ("judge", "[]", "JSON object"),
        ("judge", '{"id": 7}', "`id`"),
        ("judge", '{"id": "x", "action": "burn"}', "`action`"),
        ("judge", '{"id": "\\ud83d", "action": "keep"}', "`version`"),
        ("add", '{"text": " ", "kind": "fact"}', "characters"),
        ("history", '{"id": "\\ud83d"}', "no item"),
        ("undo", "{}", "`id`"),
        ("overview", '{"until": "soon"}', "`until`"),
        ("overview", '{"until": "9999-12-31"}', "`until`"),
        ("range", '{"flush": 99999999999999999999}', "`flush`"),
        ("range", '{"flush": 99}', "no flush"),
        ("chart", '{"session": "nobody"}', "no session"),
    ],
)
def test_a_bad_call_is_named(server, name, body, complaint):
    response, text = ask(server, f"/{{token}}/api/{name}", body)
    assert response.status == 400 and complaint in text


def test_a_port_in_use_is_bad_input(server, desk):
    with pytest.raises(InputError, match="--port"):
        ReviewServer(desk.memory, Invocation(), server.server_address[1])
