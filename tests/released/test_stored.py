"""What release 0a722a5 wrote opens whole. fixtures/released/README.md tells its story."""

import hashlib
import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from memflush import Memory, __version__
from tests.builders import HostStore, Transcript
from tests.released.programs import RELEASES, gateway, memflush, sandbox, state_folder

RELEASE = RELEASES / "0a722a5"
AUDIT = json.loads((RELEASE / "audit.json").read_bytes())
TRANSCRIPTS = [RELEASE / "transcripts" / f"{id}.jsonl" for id in ("shop", "club", "books")]
FORGOTTEN = "Quillfeather"


class Upgrade:
    """A machine on which the release ran, and on which today's code has not run yet."""

    def __init__(self, folder):
        self.workspace = shutil.copytree(RELEASE / "workspace", folder / "a user's workspace")
        config = {"agents": {"defaults": {"workspace": str(self.workspace)}}}
        (folder / "state" / "openclaw.json").write_text(json.dumps(config))
        self.host = HostStore(folder / "state")
        self.sessions = {path.stem: self.host.save(_transcript(path)) for path in TRANSCRIPTS}
        self.journal = state_folder(self.workspace) / "journal.sqlite"
        self.journal.parent.mkdir(parents=True)
        with closing(sqlite3.connect(self.journal)) as db, db:
            db.execute("PRAGMA journal_mode = WAL")
            db.executescript((RELEASE / "journal.sql").read_text(encoding="utf-8"))
            self._validate_bookmark(db)

    def _validate_bookmark(self, db):
        """It is bound to the inode of the host's store. Left void, its fields would never be read."""
        meta = dict(db.execute("SELECT name, value FROM meta"))
        excluded = ("hook:*", "*:hook:*", "*:gmail:*", "*:email:*", "*:webhook:*")
        terms = "\0".join(map(str, [__version__, meta["identity"], excluded, self.host.path.stat().st_ino]))
        digest = hashlib.blake2b(terms.encode(), digest_size=8).hexdigest()
        bookmark = json.loads(meta["bookmark main"]) | {"terms": digest}
        db.execute("UPDATE meta SET value = ? WHERE name = 'bookmark main'", [json.dumps(bookmark)])


def _transcript(path):
    listed = json.loads(path.with_name("sessions.json").read_bytes())
    transcript = Transcript(path.stem, next(key for key in listed if listed[key]["sessionId"] == path.stem))
    transcript.records = [json.loads(line) for line in path.read_bytes().splitlines()]
    return transcript.wait(days=3)


def _notes(workspace):
    return {path.relative_to(workspace): path.read_bytes() for path in workspace.rglob("*.md")}


def _as_recorded(rows, recorded):
    """Without the keys that have been added since."""
    return [{key: row[key] for key in recorded[0]} for row in rows]


@pytest.fixture
def upgrade(tmp_path):
    with sandbox(tmp_path):
        yield Upgrade(tmp_path)


@pytest.fixture(params=["with the journal", "with only the receipts"])
def either(request, upgrade):
    if request.param == "with only the receipts":
        shutil.rmtree(upgrade.journal.parent)
    return upgrade


def test_the_audit_is_as_the_release_printed_it(upgrade):
    audit = memflush("audit")
    assert {name: _as_recorded(audit[name], rows) for name, rows in AUDIT.items()} == AUDIT
    assert memflush("status")["messages"].items() >= {"pending": 4, "flushed": 23, "skipped": 1}.items()


def test_each_item_keeps_its_state_and_leads_to_its_message(either):
    memflush("index")
    recorded = [{key: item[key] for key in item.keys() - {"quote", "flush"}} for item in AUDIT["items"]]
    del recorded[1]["text"]  # a dropped item's text is in the journal alone
    items = {item["id"]: item for item in memflush("audit")["items"]}
    assert [{key: items[item["id"]][key] for key in item} for item in recorded] == recorded
    with Memory(either.workspace) as memory:
        for item in AUDIT["items"]:
            if item["status"] != "dropped":
                (source,) = [passage for passage in memory.expand(item["id"]).passages if passage.is_source]
                assert item["quote"] in source.text
        assert memory.curator.chain("52m3fdss")[0].promoted_to == "MEMORY.md"
    assert _notes(either.workspace) == _notes(RELEASE / "workspace")


def test_search_finds_items_messages_and_relations(either):
    with Memory(either.workspace) as memory:
        for query, words in [
            ("staging port", "9310"),
            ("顺丰", "寄样品"),
            ("упаковка", "Твери"),
            ("cửa hàng", "Đà Nẵng"),
            ("chess night", "harbour library"),
            ("invoices", "first Monday"),
        ]:
            assert words in memory.search(query)[0].text
        edges = [(edge.subject, edge.verb, edge.object) for edge in memory.graph("Marta").edges]
        assert ("Marta", "owns", "billing service") in edges


def test_the_groups_items_stay_the_groups(either, tmp_path):
    memflush("index")
    memflush("export", "jsonl", tmp_path / "private.jsonl")
    exported = (tmp_path / "private.jsonl").read_text(encoding="utf-8")
    assert "9310" in exported
    assert "chess" not in exported
    with gateway(either.workspace, {"compaction": {"memoryFlush": {"enabled": False}}}) as child:

        def search(group, query):
            key = f"agent:main:telegram:group:{group}"
            caller = {"sessionKey": key, "channel": "telegram", "senderId": "4711", "isOwner": False}
            reply = child.call("tool", name="memflush_search", args={"query": query}, caller=caller)
            assert not reply.get("failed")
            return reply["text"]

        assert "harbour" in search(-100200, "chess night")
        assert "9310" not in search(-100200, "staging port")
        assert "harbour" not in search(-100999, "chess night")


def test_verdicts_can_be_undone(upgrade):
    assert memflush("undo", "rbnhj2yz")["item"]["status"] == "live"
    assert "yellow paper" in (upgrade.workspace / "memory" / "2026-03-01.md").read_text(encoding="utf-8")
    assert memflush("undo", "52m3fdss")["action"] == "promote"
    assert b"Fridays" not in b"".join(path.read_bytes() for path in upgrade.workspace.glob("*.md"))


@pytest.mark.parametrize("first", ["flush", "replay"])
def test_only_the_pending_range_is_flushed(either, first):
    with Memory(either.workspace) as memory:

        def flush():
            return memory.flush(model="local").flushes

        def replay():
            return memory.replay(*TRANSCRIPTS, model="local").flushes

        sent = flush() if first == "flush" else replay()
        assert {result.session for result in sent} == {"books"}
        assert sum(result.messages for result in sent) == 4
        assert flush() + replay() == []
        known = {item["id"] for item in AUDIT["items"]}
        items = memory.curator.audit().items
    assert sorted(item.id for item in items if item.id in known) == sorted(known)
    (new,) = [item for item in items if item.id not in known]
    assert "invoices" in new.text
    notes = _notes(either.workspace)
    assert all(notes[path].startswith(text) for path, text in _notes(RELEASE / "workspace").items())


def test_a_session_goes_on_where_the_release_left_it(upgrade):
    """Only the stored turn knows that this result is recalled memory, and only the gauge that it fired."""
    books = upgrade.sessions["books"]
    books.message("toolResult", [{"type": "text", "text": "Zanzibar"}], toolCallId="call-open")
    upgrade.host.save(books)
    with Memory(upgrade.workspace) as memory:
        assert memory.index().new_messages == 1
        assert memory.search("Zanzibar") == []
        (result,) = memory.flush(model="local").flushes
    assert (result.reason, result.threshold) == ("manual", 20_000)
    assert 23_500 <= result.context_tokens < 23_600


def test_forgotten_text_stays_forgotten(either):
    assert FORGOTTEN in either.sessions["shop"].text()
    with Memory(either.workspace) as memory:
        for step in (
            memory.index,
            lambda: memory.index(*TRANSCRIPTS),
            lambda: memory.replay(*TRANSCRIPTS, model="local"),
            lambda: memory.curator.reflush(
                [each.id for each in memory.curator.audit().flushes], model="local"
            ),
        ):
            step()
            assert memory.search(FORGOTTEN) == []
    ours = [*either.workspace.rglob("*"), *either.journal.parent.rglob("*")]
    assert either.journal in ours
    stem = FORGOTTEN.lower()[:9].encode()
    assert [path for path in ours if path.is_file() and stem in path.read_bytes().lower()] == []


def test_an_upgraded_journal_has_the_schema_of_a_new_one(upgrade, tmp_path):
    """It would not if the released migration were edited, in place of adding another."""

    def schema(workspace):
        Memory(workspace).close()
        with closing(sqlite3.connect(state_folder(workspace) / "journal.sqlite")) as db:
            rows = db.execute("SELECT name, sql FROM sqlite_master WHERE sql IS NOT NULL")
            return {name: sql.split() for name, sql in rows}, db.execute("PRAGMA user_version").fetchone()

    assert schema(upgrade.workspace) == schema(tmp_path / "new")
