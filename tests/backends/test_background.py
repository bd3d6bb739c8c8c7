"""Publishing as the gateway does it, with no threads."""

import logging

import pytest

from memflush.journal.records import Reason
from tests.builders import Transcript
from tests.models.vendors import error
from tests.search.shelf import embedding_server, embeddings, using
from tests.service.conftest import Running

DECISION = "We decided to phone the doctor."


@pytest.fixture
def embedder():
    with embedding_server() as server:
        yield server


@pytest.fixture
def running(team, embedder):
    ana = team.join("ana")
    running = Running(ana)
    running.start(plugin=using(embedder, backend="postgres", postgres={"url": ana.url, "share": ["memory"]}))
    yield running
    running.stop()


def test_an_outage_is_logged_once_is_no_fault_of_saving_and_is_caught_up(running, team, cluster, caplog):
    caplog.set_level(logging.INFO, "memflush.service.jobs")
    cluster.stop()
    running.hear(Transcript().turn(DECISION), Reason.RESET)
    running.wait(300)
    assert DECISION in running.desk.notes()
    assert running.service.take_notice(running.owner) is None

    cluster.start()
    running.settle()
    assert team.database.texts() == [DECISION]
    assert team.database.rows("SELECT count(*) FROM memflush.vectors") == [(1,)]
    assert (caplog.text.count("will be tried again"), caplog.text.count("has caught up")) == (1, 1)


def test_text_does_not_wait_for_its_vector(running, team, embedder):
    embedder.always(error(401, "No."))
    running.hear(Transcript().turn(DECISION), Reason.RESET)
    assert team.database.texts() == [DECISION]
    assert team.database.rows("SELECT * FROM memflush.vectors") == []

    embedder.respond = embeddings
    running.settle()
    assert team.database.rows("SELECT count(*) FROM memflush.vectors") == [(1,)]
