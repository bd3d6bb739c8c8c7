"""Every change to the tables of the index. Each is one short transaction, but for a purge."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import fields, replace
from datetime import date
from pathlib import PurePosixPath
from typing import Any

from memflush.database import Database
from memflush.language.dates import day_terms
from memflush.language.terms import all_terms, terms_of
from memflush.message import OWNER_SPEAKER, Role
from memflush.notes.item import Item, Replacement
from memflush.notes.layout import CHAT_NOTES, PRIVATE_NOTES, chat_of_note
from memflush.notes.relation import Relation
from memflush.search.entities import title_of
from memflush.search.index import gists, segments, sketches
from memflush.search.index.schema import UNIT_FIELDS, as_json, content_hash, unit_from
from memflush.search.index.vectors import drop_unused
from memflush.search.units import Unit
from memflush.text import fingerprint

_Values = dict[str, Any]

_DERIVED_COLUMNS = ["thread", "place", "is_note", "content", "passage", "length", "terms", "context"]
_ITEM_COLUMNS = [*(field.name for field in fields(Item)), "project", "path", "line"]
_CHOSEN = "FROM units WHERE id IN (SELECT value FROM json_each(?))"
_DROPPED_AT_ONCE = 2_000


def store_note(
    database: Database,
    path: str,
    units: Sequence[Unit],
    items: Mapping[int, Item],
    relations: Mapping[int, Sequence[Relation]],
    disowned: Collection[Item],
    replacements: Sequence[Replacement],
    signature: str | None,
    content: str,
    era: int | None = None,
) -> bool:
    """Make the index hold these units for the file, unless the `era` in which it was read is over.

    Those that only moved keep their rows and postings.
    """
    known = _stored(database, path)
    prepared = {n: _values(unit) for n, unit in enumerate(units) if replace(unit, line=0) not in known}
    with database.transaction():
        if era not in (None, era_of(database)):
            return False
        stored = _stored(database, path)  # again, as another process may have been quicker
        added = []
        for place, unit in enumerate(units):
            if twins := stored.get(replace(unit, line=0)):
                id_, *position = twins.pop(0)
                if position != [place, unit.line]:
                    database.execute(
                        "UPDATE units SET place = ?, line = ? WHERE id = ?", (place, unit.line, id_)
                    )
            else:
                added.append((prepared.get(place) or _values(unit)) | {"thread": path, "place": place})
        _add_units(database, added)  # first, so that a text that stays keeps its vector
        _delete_units(database, [id_ for twins in stored.values() for id_, _, _ in twins])
        database.execute("DELETE FROM items WHERE path = ?", (path,))
        rows = [
            _columns(item) | {"project": item.project, "path": path, "line": line}
            for line, item in items.items()
        ]
        _insert(database, "items", _ITEM_COLUMNS, rows)
        _store_replacements(database, path, [*items.values(), *disowned], replacements)
        database.execute("DELETE FROM disowned WHERE path = ?", (path,))
        dropped = [_columns(item) | {"path": path} for item in disowned]
        _insert(database, "disowned", ["path", "id", "kind", "day", "message", "chat"], dropped)
        _store_graph(database, path, relations)
        database.execute("REPLACE INTO files VALUES (?, ?, ?)", (path, signature, content))
        database.execute("UPDATE state SET value = value + 1 WHERE name = 'revision'")
    return True


def _store_replacements(
    database: Database, path: str, items: Iterable[Item], later: Sequence[Replacement]
) -> None:
    own = [Replacement(item.replaces, item.id) for item in items if item.replaces]
    place = {"path": path, "chat": chat_of_note(PurePosixPath(path))}
    database.execute("DELETE FROM replacements WHERE path = ?", (path,))
    _insert(database, "replacements", [*place, "old", "new"], [vars(each) | place for each in [*own, *later]])


def drop_note(database: Database, path: str) -> None:
    with database.transaction():
        store_note(database, path, [], {}, {}, (), (), None, "")
        database.execute("DELETE FROM files WHERE path = ?", (path,))


def confirm_note(database: Database, path: str, signature: str, content: str) -> None:
    """Record that the file still holds what was indexed."""
    database.execute(
        "UPDATE files SET signature = ? WHERE path = ? AND content = ?", (signature, path, content)
    )


def era_of(database: Database) -> int:
    """Each purge begins a new one. What was read before that may be forgotten, and must be read again."""
    return int(database.value("SELECT value FROM state WHERE name = 'era'") or 0)


def begin_era(database: Database) -> None:
    database.execute("INSERT INTO state VALUES ('era', 1) ON CONFLICT DO UPDATE SET value = value + 1")


def journal_cursor(database: Database) -> tuple[str | None, int]:
    """Which journal the messages in the index came from, and the position of the last."""
    state = dict(map(tuple, database.rows("SELECT name, value FROM state")))
    return state.get("journal"), state.get("position", 0)


def append_messages(
    database: Database, units: Sequence[tuple[str, Unit]], cursor: tuple[str, int], position: int, era: int
) -> None:
    """Add units to their threads and move on to `position`, unless someone else has moved the cursor."""
    rows = [_values(unit) | {"thread": thread} for thread, unit in units]
    with database.transaction():
        if journal_cursor(database) != cursor or era_of(database) != era:
            return
        last = "SELECT coalesce(max(place), 0) FROM units WHERE thread = ?"
        places = {thread: database.value(last, (thread,)) for thread in dict(units)}
        for row in rows:
            row["place"] = places[row["thread"]] = places[row["thread"]] + 1
        _add_units(database, rows)
        _count_messages(database, len({row["message"] for row in rows}))
        database.execute("REPLACE INTO state VALUES ('position', ?)", (position,))


def leave_journal(database: Database, successor: str | None) -> None:
    """Drop a batch of messages, and once none is left, turn to the start of another journal."""
    with database.transaction():
        if journal_cursor(database)[0] == successor:
            return
        ids = [
            row["id"]
            for row in database.rows("SELECT id FROM units WHERE NOT is_note LIMIT ?", (_DROPPED_AT_ONCE,))
        ]
        _delete_units(database, ids)
        # Half dropped, the messages are those of no journal, even if the old one comes back.
        database.execute(
            "REPLACE INTO state VALUES ('journal', ?), ('position', 0), ('messages', 0)",
            ("" if ids else successor,),
        )


def purge(database: Database, keys: Sequence[str], remaining: Sequence[tuple[str, Unit]]) -> None:
    """Of these messages, keep only the `remaining` units, and none of the others' bytes in the file."""
    _replace_messages(database, keys, remaining)
    sketches.remake_cut(database)
    gists.drop_unused_vectors(database)
    # FTS5 deletes by adding a marker that repeats the terms. Only a full merge drops both.
    for (table,) in database.rows(
        "SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL%USING fts5 (%'"
    ):
        database.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")
    database.scrub()


def _replace_messages(database: Database, keys: Sequence[str], units: Sequence[tuple[str, Unit]]) -> None:
    """Put these units where those of the messages stood. It is rare, so it needs no index."""
    with database.transaction():
        old = database.rows(
            "SELECT id, message, place FROM units WHERE NOT is_note"
            " AND message IN (SELECT value FROM json_each(?)) ORDER BY place DESC",
            (as_json(keys),),
        )
        places = {row["message"]: row["place"] for row in old}
        _delete_units(database, [row["id"] for row in old])
        rows = [
            _values(unit) | {"thread": thread, "place": places[unit.message]}
            for thread, unit in units
            if unit.message in places
        ]
        _add_units(database, rows)
        _count_messages(database, len({row["message"] for row in rows}) - len(places))


def _store_graph(database: Database, path: str, relations: Mapping[int, Sequence[Relation]]) -> None:
    """Once the units of the file are stored. `relations` are by line."""
    database.execute("DELETE FROM relations WHERE path = ?", (path,))
    database.connection.executemany(
        "INSERT INTO relations VALUES (?, ?, ?, ?, ?)",
        [(path, line, *relation) for line, listed in relations.items() for relation in listed],
    )
    untitled = database.rows(
        """SELECT id, heading FROM units WHERE thread = ? AND item IS NULL
           AND NOT EXISTS (SELECT 1 FROM titles WHERE unit = units.id)""",
        (path,),
    )
    terms = {
        heading: terms_of(title_of(path, heading))[0] for heading in {row["heading"] for row in untitled}
    }
    database.connection.executemany(
        "INSERT OR IGNORE INTO titles VALUES (?, ?)",
        [(term, id_) for id_, heading in untitled for term in terms[heading]],
    )


def _stored(database: Database, path: str) -> dict[Unit, list[tuple[int, int, int]]]:
    """The id, place and line of a file's units, by all else about them."""
    stored = defaultdict(list)
    for row in database.rows("SELECT * FROM units WHERE thread = ? ORDER BY place", (path,)):
        stored[replace(unit_from(row), line=0)].append((row["id"], row["place"], row["line"]))
    return stored


def _values(unit: Unit) -> _Values:
    running, further = terms_of(unit.text)
    return _columns(unit) | {
        "is_note": not unit.is_message,
        "content": content_hash(unit.text),
        "passage": fingerprint(unit.passage),
        "length": len(running),
        "terms": " ".join(running + further),
        "context": " ".join(dict.fromkeys(_context_terms(unit))),
    }


def _context_terms(unit: Unit) -> list[str]:
    labels = [unit.heading]
    if unit.speaker not in (OWNER_SPEAKER, Role.ASSISTANT):
        labels.append(unit.speaker)
    if not unit.is_message:
        folder, *rest = PurePosixPath(unit.path).with_suffix("").parts
        labels += rest[1:] if folder == CHAT_NOTES else rest if folder == PRIVATE_NOTES else [folder, *rest]
    # The 03 of a date in a title is not the number that someone looks for.
    words = all_terms(re.sub(r"\d{4}-\d\d-\d\d", " ", " ".join(labels)))
    return words + (day_terms(unit.day) if unit.day else [])


def _columns(record: Unit | Item) -> _Values:
    return {name: str(value) if isinstance(value, date) else value for name, value in vars(record).items()}


def _insert(database: Database, table: str, columns: list[str], rows: list[_Values]) -> None:
    sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES (:{', :'.join(columns)})"
    database.connection.executemany(sql, rows)


def _add_units(database: Database, rows: list[_Values]) -> None:
    """Postings are written in bulk. From a trigger, FTS5 would make a segment for every row."""
    newest = database.value("SELECT coalesce(max(id), 0) FROM units")
    _insert(database, "units", UNIT_FIELDS + _DERIVED_COLUMNS, rows)
    for sql in (
        "INSERT INTO postings (rowid, terms, context) SELECT id, terms, context FROM units WHERE id > ?",
        """INSERT INTO note_postings (rowid, terms)
           SELECT id, terms FROM units NOT INDEXED WHERE id > ? AND is_note""",
    ):
        database.execute(sql, (newest,))
    _add_to_totals(database, len(rows), sum(row["length"] for row in rows))
    segments.seal_if_full(database)


def _delete_units(database: Database, ids: list[int]) -> None:
    if not ids:
        return
    segments.remove(database, ids)
    sketches.remove(database, ids)
    chosen = (as_json(ids),)
    passages = [row[0] for row in database.rows(f"SELECT passage {_CHOSEN}", chosen)]
    _add_to_totals(database, -len(ids), -database.value(f"SELECT total(length) {_CHOSEN}", chosen))
    for sql in (
        f"""INSERT INTO postings (postings, rowid, terms, context)
            SELECT 'delete', id, terms, context {_CHOSEN} AND id > {segments.sealed_through(database)}""",
        f"""INSERT INTO note_postings (note_postings, rowid, terms)
            SELECT 'delete', id, terms {_CHOSEN} AND is_note""",
        f"DELETE {_CHOSEN}",
    ):
        database.execute(sql, chosen)
    drop_unused(database, passages)


def _count_messages(database: Database, more: int) -> None:
    database.execute("UPDATE state SET value = value + ? WHERE name = 'messages'", (more,))


def _add_to_totals(database: Database, units: int, length: float) -> None:
    changes = [(units, "units"), (length, "length"), (max(-units, 0), "deleted")]
    database.connection.executemany("UPDATE state SET value = value + ? WHERE name = ?", changes)
