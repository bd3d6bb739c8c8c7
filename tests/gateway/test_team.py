"""Two real gateways on one real PostgreSQL. Each shares what was decided in its Telegram group."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from memflush.config.settings import RecallSettings
from tests.backends import cluster
from tests.gateway.gateway import Gateway
from tests.gateway.loopback import eventually
from tests.gateway.telegram import GROUP, GUEST, OWNER, Telegram

GROUP_NOTES = f"chat-notes/telegram.group.{GROUP}"


@dataclass
class Member:
    name: str
    gateway: Gateway
    telegram: Telegram

    def decide(self, text, chat, folder):
        self.telegram.say(OWNER, text, chat)
        self.telegram.say(OWNER, "/flush", chat)
        self.gateway.wait_for_note(text, folder)


def with_search(deadline_ms, **options):
    ours = {"memorySearch": options, "recall": {"deadlineMs": deadline_ms}}
    return {"plugins": {"entries": {"memflush": {"config": ours}}}}


def joining(url):
    """With a deadline that two gateways and a database on one machine cannot miss."""
    return with_search(10_000, backend="postgres", postgres={"url": url, "share": [GROUP_NOTES]})


def reconfigure(gateway, change):
    old = gateway.children()
    gateway.reload(change)
    eventually(lambda: (new := gateway.children()) and new != old, "a new child", seconds=90)


@pytest.fixture
def server():
    if not cluster.programs():
        pytest.skip(cluster.INSTALL)
    with cluster.Cluster() as running:
        yield running


@pytest.fixture
def database(server):
    database = server.new_database()
    database.administration.set_up()
    return database


@pytest.fixture
def members(database, gateway, telegram, openclaw, model, tmp_path):
    with Telegram() as its_telegram, Gateway(openclaw, tmp_path, model, its_telegram.config()) as second:
        try:
            with ThreadPoolExecutor() as pool:
                reloaded = pool.submit(
                    reconfigure, gateway, joining(database.administration.add("ana", "acme"))
                )
                second.install()
                second.configure(joining(database.administration.add("bo", "acme")))
                second.start()
                reloaded.result()
            yield Member("ana", gateway, telegram), Member("bo", second, its_telegram)
        finally:
            second.kill()
            reconfigure(gateway, with_search(RecallSettings.deadline_ms, backend="builtin"))


def test_each_recalls_the_others_shared_decision_through_a_restart(members, server, database, model, session):
    ana, bo = members

    def brief(member, question):
        member.gateway.say(session, question)
        return model.seen("chat", question)[-1].brief

    def published(word):
        return [text for text in database.texts() if word in text]

    ana.decide("We decided that the catamaran launch is in Thermidor.", GROUP, GROUP_NOTES)
    ana.decide("We decided that the catamaran launch bonus is 900 doubloons.", OWNER, "memory")
    eventually(lambda: published("Thermidor"), "the first decision to be published")
    assert "Thermidor. (" in brief(bo, "When is the catamaran launch?")

    server.stop()
    bo.decide("We decided that the gondola glaze is verdigris.", GROUP, GROUP_NOTES)
    bo.decide("We decided that the gondola glaze budget is 55 doubloons.", OWNER, "memory")
    assert "verdigris" in bo.gateway.say(f"{session}-outage", "Look up: gondola glaze")
    server.start()
    eventually(lambda: published("verdigris"), "publishing to catch up", seconds=120)

    for asker, author, question, answer in [
        (ana, bo, "What is the gondola glaze, and its budget?", "verdigris"),
        (bo, ana, "When is the catamaran launch, and what is its bonus?", "Thermidor"),
    ]:
        recalled = brief(asker, question)
        assert answer in recalled
        assert f"teammate {author.name}" in recalled
        assert "doubloons" not in recalled
        assert len(published(answer)) == 1
        assert not asker.gateway.stores(answer)
    assert published("55 doubloons") == published("900 doubloons") == []

    for chat in (GUEST, GROUP):
        ana.telegram.say(GUEST, "What is the gondola glaze?", chat)
        assert "verdigris" not in str(model.seen("chat", "What is the gondola glaze?")[-1].body)
