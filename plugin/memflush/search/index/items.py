"""The items of the notes, with the status that follows from what replaces what."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields, replace
from datetime import date
from sqlite3 import Row

from memflush.audience import Viewer
from memflush.database import Database
from memflush.language.terms import all_terms, subject_terms
from memflush.notes.format import foremost
from memflush.notes.item import LOOPS, Item, Kind, Status, status_of
from memflush.search import weights
from memflush.search.index.schema import any_of, as_json, content_hash, seen_by, visible
from memflush.search.units import IndexedItem, passages
from memflush.text import clean

_MAX_TERMS = 1_000

_MATCHING_NOTES = "note_postings CROSS JOIN units ON units.id = note_postings.rowid"
_ITS_ENTRY = "entries ON entries.path = units.path AND entries.line = units.line"


@dataclass(frozen=True)
class Recalls:
    """How often an item has been in a brief."""

    times: int
    last: date


def all_entries(database: Database, viewer: Viewer) -> list[IndexedItem]:
    """Oldest first. A line that was copied to a second place is listed once."""
    rows = database.rows(
        f"SELECT * FROM entries WHERE {visible('entries')} ORDER BY day, path, line", seen_by(viewer)
    )
    return _entries(rows)


def open_questions(
    database: Database, viewer: Viewer, day: date, besides: Collection[str], most: int
) -> list[IndexedItem]:
    rows = database.rows(
        f"""SELECT * FROM entries WHERE kind = :kind AND successor IS NULL AND coalesce(until >= :day, true)
            AND path NOT IN (SELECT value FROM json_each(:besides)) AND {visible("entries")}
            ORDER BY day DESC, line DESC, path LIMIT :most""",
        {"kind": Kind.OPEN_QUESTION, "day": str(day), "besides": as_json(list(besides)), "most": most}
        | seen_by(viewer),
    )
    return _entries(rows)


def projects(database: Database, viewer: Viewer) -> list[str]:
    """The latest to be named first."""
    sql = f"""SELECT project FROM items WHERE project != '' AND {visible("items")}
              GROUP BY project ORDER BY max(day) DESC, project"""
    return [row["project"] for row in database.rows(sql, seen_by(viewer))]


def count_recalls(database: Database, ids: Iterable[str], day: date) -> None:
    database.execute(
        """INSERT INTO recalls SELECT DISTINCT value, 1, ?1 FROM json_each(?2) WHERE true
           ON CONFLICT DO UPDATE SET times = times + 1, last = ?1""",
        (str(day), as_json(list(ids))),
    )


def recalls(database: Database) -> dict[str, Recalls]:
    rows = database.rows("SELECT * FROM recalls WHERE item IN (SELECT id FROM items)")
    return {row["item"]: Recalls(row["times"], date.fromisoformat(row["last"])) for row in rows}


def entry_by_id(database: Database, id_: str) -> IndexedItem | None:
    rows = database.rows("SELECT * FROM entries WHERE id = ? ORDER BY day, path, line", (clean(id_),))
    return _entries(rows)[0] if rows else None


def paths_of(database: Database, id_: str) -> list[str]:
    """The files that have a line of the item, even a dropped one."""
    sql = "SELECT path FROM items WHERE id = ?1 UNION SELECT path FROM disowned WHERE id = ?1"
    return [path for (path,) in database.rows(sql, (clean(id_),))]


def copied_ids(database: Database) -> set[str]:
    """Of the items that have several lines."""
    sql = """SELECT id FROM (SELECT id FROM items UNION ALL SELECT id FROM disowned)
             GROUP BY id HAVING count(*) > 1"""
    return {id_ for (id_,) in database.rows(sql)}


def successor_of(database: Database, item: Item) -> str | None:
    """For an item that is not in the index itself."""
    successor: str | None = database.value(
        """SELECT id FROM replacements AS link CROSS JOIN entries ON id = new AND +entries.chat = link.chat
           WHERE old = ? AND link.chat = ? AND NOT is_dropped AND NOT instr(?, id)
           ORDER BY day DESC LIMIT 1""",
        (item.id, item.chat, item.despite),
    )
    return successor


def lineage(database: Database, ids: Iterable[str], messages: Iterable[str]) -> list[IndexedItem]:
    """These items, those that rest on these messages, and all that came after them in their chains."""
    rows = database.rows(
        """WITH RECURSIVE chain (id) AS (
               SELECT value FROM json_each(?)
               UNION SELECT items.id FROM json_each(?) CROSS JOIN items ON message = value
               UNION SELECT new FROM chain CROSS JOIN replacements ON old = chain.id)
           SELECT entries.* FROM chain CROSS JOIN entries USING (id)""",
        (as_json(list(ids)), as_json(list(messages))),
    )
    return _entries(rows)


def disowned_messages(database: Database) -> set[str]:
    return {row[0] for row in database.rows("SELECT message FROM disowned")}


def dropped_items(database: Database) -> list[Item]:
    """With no text."""
    return [
        Item(id_, Kind(kind), "", date.fromisoformat(day), message, chat=chat)
        for id_, kind, day, message, chat in database.rows(
            "SELECT id, kind, day, message, chat FROM disowned"
        )
    ]


def related_items(database: Database, text: str, viewer: Viewer, limit: int) -> list[Item]:
    live = f"successor IS NULL AND {visible('entries')}"
    parameters = {"limit": limit, **seen_by(viewer)}
    frequencies = _note_frequencies(database, subject_terms(clean(text)))
    notes = database.value("SELECT count(*) FROM units WHERE is_note")
    most = max(weights.ALWAYS_RARE, notes // weights.ALWAYS_RARE)
    rows = []
    if rare := [term for term, count in frequencies.items() if count <= most]:
        rows = database.rows(
            f"""SELECT entries.* FROM {_MATCHING_NOTES} CROSS JOIN {_ITS_ENTRY}
                WHERE note_postings MATCH :match AND {live}
                ORDER BY bm25(note_postings), entries.day DESC LIMIT :limit""",
            {"match": any_of(rare), **parameters},
        )
    is_open = "kind IN (SELECT value FROM json_each(:kinds))"
    rows += database.rows(
        f"SELECT * FROM entries WHERE {is_open} AND {live} ORDER BY day DESC, line DESC LIMIT :limit",
        {"kinds": as_json(LOOPS), **parameters},
    )
    return [entry.item for entry in _entries(rows)][:limit]


def similar_notes(database: Database, text: str, viewer: Viewer, limit: int) -> list[str]:
    text = clean(text)
    select = "SELECT coalesce(entries.text, units.text)"
    # The host may copy a conversation into a note before its flush, and that makes no item a repeat.
    live = f"successor IS NULL AND (item IS NOT NULL OR units.speaker = '') AND {visible('units')}"
    parameters = {"limit": limit, **seen_by(viewer)}
    # By hash first, as no ranking can promise a place to the identical line.
    opening = next((passage for _, passage in passages(text)), "")
    rows = database.rows(
        f"""{select} FROM units LEFT JOIN {_ITS_ENTRY}
            WHERE is_note AND content = :content AND {live} LIMIT :limit""",
        {"content": content_hash(opening), **parameters},
    )
    if terms := list(_note_frequencies(database, subject_terms(text) or all_terms(text))):
        rows += database.rows(
            f"""{select} FROM {_MATCHING_NOTES} LEFT JOIN {_ITS_ENTRY}
                WHERE note_postings MATCH :match AND {live} ORDER BY bm25(note_postings) LIMIT :limit""",
            {"match": any_of(terms), **parameters},
        )
    return list(dict.fromkeys(row[0] for row in rows))[:limit]


def _note_frequencies(database: Database, terms: Iterable[str]) -> dict[str, int]:
    """The rarest of the terms that occur in the notes, with the number of units that hold each."""
    rows = database.rows(
        "SELECT term, doc FROM json_each(?) CROSS JOIN note_vocabulary ON term = value ORDER BY doc LIMIT ?",
        (as_json(list(terms)), _MAX_TERMS),
    )
    return dict(map(tuple, rows))


def _entries(rows: list[Row]) -> list[IndexedItem]:
    copies: dict[tuple[str, str], list[IndexedItem]] = defaultdict(list)
    for row in rows:
        copies[row["chat"], row["id"]].append(_entry(row))
    return [each[0] if len(each) == 1 else _foremost(each) for each in copies.values()]


def _foremost(copies: list[IndexedItem]) -> IndexedItem:
    chosen, item = foremost([(copy.path, copy.item) for copy in copies])
    return replace(copies[chosen], item=item)


def _entry(row: Row) -> IndexedItem:
    values = {field.name: row[field.name] for field in fields(Item)}
    values |= {name: row[name] and date.fromisoformat(row[name]) for name in ("day", "until")}
    values |= {name: bool(row[name]) for name in ("approved", "pinned")} | {"kind": Kind(row["kind"])}
    values["resolved"] = bool(row["is_closed"] or row["is_dropped"])
    item = Item(**values | {"replaces": row["predecessor"]})
    status = status_of(item.kind, has_successor=row["successor"] is not None)
    return IndexedItem(
        item, Status.DROPPED if row["is_dropped"] else status, row["path"], row["line"], row["successor"]
    )
