"""A search with nothing relevant says so. The models are the published ones."""

import asyncio

import pytest
from click.testing import CliRunner

from memflush.audience import PRIVATE
from memflush.frontends import display
from memflush.frontends.cli import main
from memflush.frontends.gateway import tools
from memflush.service import Service
from memflush.service.conversation import Conversation
from tests.builders import START
from tests.recall.test_cases import models  # noqa: F401
from tests.search.shelf import write

DENTIST, CAR = "My dentist appointment is on 4 May.", "Our car is a blue Skoda."
NOTHING = "Nothing in memory matches."
with_each_set = pytest.mark.parametrize("models", ["english", "multilingual"], indirect=True)


@pytest.fixture(autouse=True)
def notes(desk, models):  # noqa: F811
    write(desk, "MEMORY.md", f"- {DENTIST}\n- Back up nightly with restic.\n- Rent is 1200 a month.\n")
    write(desk, "memory/2026-02-10.md", f"- {CAR}\n")
    desk.memory.index()


@pytest.mark.parametrize("models", ["none", "english", "multilingual"], indirect=True)
def test_each_front_end_says_that_nothing_was_found(desk):
    def run(*more):
        return (
            CliRunner().invoke(main, ["search", "zebra quantum", "--config", str(desk.config), *more]).stdout
        )

    assert desk.memory.search("zebra quantum") == []
    assert (run().strip(), run("--json").strip()) == ("Nothing matches.", "[]")
    assert desk.memory.curator.trial("zebra quantum").brief == ""  # the review page's search box
    owner = Conversation("main", "agent:main:main", None, PRIVATE, is_stored=True)
    assert NOTHING in tools.search(Service(desk.store, START), owner, {"query": "zebra quantum"})
    server = pytest.importorskip("memflush.frontends.mcp").server_for(desk.memory)
    assert NOTHING in str(asyncio.run(server.call_tool("search", {"query": "zebra quantum"})))


@with_each_set
def test_other_words_and_a_date_still_find(desk):
    assert desk.memory.search("teeth checkup")[0].text == DENTIST
    assert desk.memory.search("anything odd on 10 February 2026")[0].text == CAR


def test_with_no_model_a_weak_match_comes_with_a_warning(desk):
    (weak,), (sure,) = map(desk.memory.search, ["why does glacier ice look blue", "blue Skoda"])
    assert (weak.text, sure.text, sure.is_doubtful) == (CAR, CAR, False)
    assert "may be unrelated" in display.hits([weak])
