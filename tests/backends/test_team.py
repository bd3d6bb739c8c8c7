"""What leaves a gateway, who sees it, and what happens when the database is away."""

import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from memflush.audience import viewer_in
from memflush.errors import InputError, MemflushError
from memflush.integrations.postgres import publishing, searching
from memflush.memory import Memory
from memflush.search.backend import Published
from memflush.search.workers import Deadline
from tests.backends.cluster import Cluster
from tests.builders import Transcript, sender
from tests.gateway.loopback import eventually
from tests.search.shelf import embedding_server, embeddings, note, using, write

GROUP = "telegram.group.7"
SHARED = "We decided to ship the lantern on Monday."
FROM_GUS = f"{SHARED} From: Gus."
PRIVATE = "We decided to leave the lantern company."


def talk(seat):
    group = Transcript("s2", "agent:main:telegram:group:7").turn(
        f"Hello all. {SHARED}", by=sender("5", "Gus")
    )
    seat.watch(Transcript().turn(PRIVATE).compaction(), group.compaction())
    assert sorted(seat.texts()) == [PRIVATE, FROM_GUS]


def test_nothing_is_published_until_it_is_chosen(team):
    ana = team.join("ana")
    talk(ana)
    write(ana, "memory/team/plan.md", "- Hire a tester.\n")
    write(ana, "memory/team-gossip.md", "- Gus snores.\n")

    def published(**options):
        ana.use("postgres", url=ana.url, **options).publish()
        return team.database.texts()

    assert published() == []
    assert published(share=[f"chat-notes/{GROUP}/"]) == [FROM_GUS]
    assert published(share=["memory/team"]) == ["Hire a tester."]
    assert published(shareTranscripts=[GROUP]) == [f"Hello all. {SHARED}", "Noted."]
    assert published() == []


def test_a_group_sees_the_teams_memory_only_if_it_is_a_reader(team):
    ana, bo = team.join("ana", share=["memory"]), team.join("bo", readers=[GROUP, "unknown"])
    note(ana, "aaaa", SHARED)
    ana.publish()
    assert bo.finds("lantern", viewer_in(GROUP, "main")) == [SHARED]
    for chat in ("telegram.group.8", "unknown"):
        assert bo.finds("lantern", viewer_in(chat, "main")) == []


def test_a_teammates_text_is_attributed_and_never_becomes_ours(team):
    ana, bo = team.join("ana", share=["chat-notes"]), team.join("bo", share=["."])
    talk(ana)
    ana.publish()
    question = "When do we ship the lantern?"
    brief = bo.memory.recall(question)
    (hit,) = brief.hits
    assert (hit.speaker, hit.item, hit.message) == ("Gus via teammate ana", None, None)
    assert f"Gus via teammate ana, team:ana/chat-notes/{GROUP}/2026-03-01.md:" in brief.text

    bo.replay(Transcript().turn(f"{brief.text}\n{question}"))
    assert not bo.holds("on Monday")
    assert bo.publish() == Published(0)


def test_our_own_passage_is_found_once_and_the_better_side_comes_first(team):
    ana, bo = team.join("ana", share=["memory"]), team.join("bo", share=["memory"])
    note(ana, "aaaa", SHARED)
    note(bo, "bbbb", "The lantern needs oil.")
    ana.publish(), bo.publish()
    assert bo.finds("ship the lantern on Monday") == [SHARED, "The lantern needs oil."]
    assert bo.finds("lantern oil") == ["The lantern needs oil.", SHARED]


def test_forget_reaches_the_team_with_no_gateway_running(team):
    with embedding_server() as server:
        ana = team.join("ana", search=using(server)["memorySearch"], share=["memory"])
        note(ana, "aaaa", SHARED)
        assert ana.run("publish") == {"passages": 1, "added": 1, "removed": 0}
        assert team.database.rows("SELECT count(*) FROM memflush.vectors") == [(1,)]
        ana.run("forget", "aaaa", "--yes")
    assert team.database.texts() == team.database.rows("SELECT * FROM memflush.vectors") == []


def test_an_item_expires_for_the_team_while_its_gateway_is_off(team):
    ana, bo = team.join("ana", share=["memory"]), team.join("bo")
    note(ana, "aaaa", "The office is closed.", until=date(2026, 3, 2))
    ana.publish()
    assert bo.finds("office") == ["The office is closed."]
    bo.clock.now += 2 * 86_400
    assert bo.finds("office") == []


def test_an_outage_leaves_flush_and_search_working_and_is_caught_up_once(team, cluster):
    ana, bo = team.join("ana", share=["memory"]), team.join("bo")
    note(ana, "aaaa", "The lantern needs oil.")
    ana.publish()
    assert bo.finds("lantern") == ["The lantern needs oil."]

    cluster.stop()
    ana.replay(Transcript().turn(SHARED))
    ana.run("forget", "aaaa", "--yes")
    results = ana.search("lantern")
    assert results.hits[0].text == SHARED
    assert results.notices[0].startswith("Searched without the team's memory: PostgreSQL failed")
    assert SHARED in ana.memory.recall("When do we ship the lantern?").text
    assert "PostgreSQL failed" in ana.run("publish", exit_code=1)["error"]

    cluster.start()
    assert ana.publish() == Published(1, added=1, removed=1)
    assert ana.publish() == Published(1)
    assert bo.finds("lantern") == [SHARED]  # over a connection from before the outage


def test_a_server_that_never_answers_does_not_hold_up_a_search(seat):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        note(seat, "aaaa", SHARED)
        seat.use("postgres", url=f"postgresql://ana@127.0.0.1:{silent.getsockname()[1]}/team")
        seat.store.index.refresh()
        gathered = seat.store.searcher.gather("lantern", viewer_in("private", "main"), 5, Deadline.after(100))
    assert [found.hit.text for found in gathered.found] == [SHARED]
    assert gathered.notices == ["Searched without the team's memory: it did not answer in time."]


def test_publishing_that_is_cut_short_changes_nothing(team, monkeypatch):
    ana = team.join("ana", share=["memory"])
    note(ana, "aaaa", "Ship on Monday.")
    ana.publish()
    note(ana, "bbbb", "Ship on Friday.", replaces="aaaa")

    def lose_the_connection(*_):
        team.database.rows(
            "SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE usename = 'ana'"
        )
        return {}

    with monkeypatch.context() as patch, pytest.raises(MemflushError):
        patch.setattr(publishing, "row_of", lose_the_connection)
        ana.publish()
    assert team.database.texts() == ["Ship on Monday."]
    ana.publish()
    assert team.database.texts() == ["Ship on Friday."]


def test_several_publishers_at_once_and_a_lost_copy(team):
    ana = team.join("ana", share=["memory"])
    write(ana, "memory/list.md", "".join(f"- Shelf {n} holds jam.\n" for n in range(1_200)))

    def publish(_):
        with Memory.of(ana.store.settings) as memory:
            return memory.store.backend.publish().added

    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(publish, range(3))) == [0, 0, 1_200]
    team.database.rows("DELETE FROM memflush.sources")
    assert ana.publish().added == len(team.database.texts()) == 1_200
    # Every word here is too common to sift by, but for the number.
    bo = team.join("bo")
    assert bo.finds("what does shelf 1177 hold?")[0] == "Shelf 1177 holds jam."
    assert len(bo.finds("jam")) == len(bo.finds("shelf jam")) == 6


def test_a_workspace_of_no_agent_does_not_replace_the_agents_copy(team, tmp_path):
    ana = team.join("ana", share=["memory"])
    note(ana, "aaaa", SHARED)
    ana.publish()
    with Memory(tmp_path / "elsewhere", config=ana.config) as other, pytest.raises(InputError):
        other.store.backend.publish()
    assert team.database.texts() == [SHARED]


def test_a_dry_run_publishes_nothing(team, tmp_path):
    ana = team.join("ana", share=["memory"], shareTranscripts=["private"])
    ana.replay(Transcript().user("Good morning to the team."))
    ana.publish()
    ana.run("replay", str(Transcript("s2").turn(PRIVATE).write(tmp_path / "talk.jsonl")), "--dry-run")
    assert team.database.texts() == ["Good morning to the team."]


def test_a_secret_in_a_question_does_not_reach_the_server(team, cluster):
    bo = team.join("bo")
    team.database.rows("ALTER ROLE bo SET log_statement = 'all'")
    assert bo.finds("why does marzipan fail with postgresql://wiki:qwzxqwzxqwzx@db/wiki") == []
    assert "marzipan" in cluster.log()
    assert "qwzx" not in cluster.log()


def test_vectors_of_two_models_are_never_compared(team):
    with embedding_server() as server:

        def member(name, model):
            return team.join(name, search=using(server, model=model)["memorySearch"], share=["memory"])

        ana, bo, cy = member("ana", "first"), member("bo", "first"), member("cy", "second")
        note(ana, "aaaa", "Phone the doctor.")
        note(cy, "bbbb", "Pay the doctor.")
        ana.publish(), cy.publish()
        assert bo.finds("physician") == ["Phone the doctor."]
        assert sorted(bo.finds("doctor")) == ["Pay the doctor.", "Phone the doctor."]

        server.respond = lambda body: embeddings(body, width=64)  # the same name, and another model
        assert member("di", "first").finds("physician") == []
    indexes = team.database.rows(
        "SELECT indexdef FROM pg_indexes WHERE indexdef LIKE '%hnsw%WHERE (space = %'"
    )
    assert len(indexes) == len(team.database.rows("SELECT * FROM memflush.spaces")) >= 2


def test_searches_go_to_the_replica_and_outlast_the_primary(team, cluster):
    ana = team.join("ana", share=["memory"])
    bo = team.join("bo")
    with Cluster(cluster) as replica:
        bo.use("postgres", url=bo.url, readUrl=bo.url.replace(str(cluster.port), str(replica.port)))
        note(ana, "aaaa", SHARED)
        ana.publish()
        eventually(lambda: bo.finds("lantern"), "the replica")
        cluster.stop()
        assert bo.finds("lantern") == [SHARED]


def test_the_sieve_takes_rare_terms_alone_and_common_ones_in_pairs():
    frequencies = {"rare": 3, "it's": 900, "often": 1_000, "usual": 1_000}
    assert searching.sieve(list(frequencies), frequencies) == "'rare' | 'it''s' | 'often' & 'usual'"
    assert searching.sieve(["often"], frequencies) == "'often'"
