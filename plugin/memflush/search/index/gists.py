"""Items as wholes, with their cues and the vectors of both. They are few enough to keep in memory."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from memflush.audience import OWNER
from memflush.database import Database
from memflush.language.terms import subject_words
from memflush.notes.cues import parse_cues
from memflush.notes.format import WORDING
from memflush.notes.item import RULES
from memflush.notes.layout import cue_file
from memflush.notes.write import read_lines
from memflush.redaction import redact
from memflush.search.index.items import all_entries
from memflush.search.index.note_files import signature_of
from memflush.search.index.schema import as_json, unit_from
from memflush.search.units import IndexedItem, Unit

_RULE_HEADINGS = [subject_words(wording.section(kind)) for wording in WORDING.values() for kind in RULES]

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Gist:
    """An item, or a line that a person has written under a heading such as "Preferences"."""

    unit: Unit
    entry: IndexedItem | None = None
    cues: tuple[str, ...] = ()

    @property
    def texts(self) -> tuple[str, ...]:
        return self.unit.text, *self.cues


def revision(database: Database) -> int:
    """It grows with every change to the notes or the cues."""
    return int(database.value("SELECT value FROM state WHERE name = 'revision'"))


def all_gists(database: Database) -> list[Gist]:
    cues = defaultdict(list)
    for row in database.rows("SELECT * FROM cues ORDER BY rowid"):
        cues[row["chat"], row["item"]].append(row["text"])
    entries = all_entries(database, OWNER)
    of_items = [Gist(each.unit, each, tuple(cues[each.item.chat, each.item.id])) for each in entries]
    return [*map(Gist, _rules_by_hand(database)), *of_items]


def _rules_by_hand(database: Database) -> list[Unit]:
    prose = "FROM units WHERE is_note AND item IS NULL AND speaker = ''"
    headings = [row[0] for row in database.rows(f"SELECT DISTINCT heading {prose}") if _names_rules(row[0])]
    sql = f"SELECT * {prose} AND heading IN (SELECT value FROM json_each(?)) ORDER BY day, path, line"
    return [unit_from(row) for row in database.rows(sql, (as_json(headings),))] if headings else []


def _names_rules(headings: str) -> bool:
    named = subject_words(headings.rpartition("›")[2])
    return any(words <= named for words in _RULE_HEADINGS)


def refresh_cues(database: Database, workspace: Path) -> None:
    """Of each chat that has items or had cues. While nothing changes, it costs a look at their dates."""
    known = dict(map(tuple, database.rows("SELECT chat, signature FROM cue_files")))
    for chat in {row[0] for row in database.rows("SELECT DISTINCT chat FROM items")} | known.keys():
        path = cue_file(workspace, chat)
        try:
            signature = signature_of(path.stat()) if path.exists() else ""
            if signature != known.get(chat, ""):
                _store_cues(database, chat, signature, path)
        except OSError as error:
            log.debug("Rules are found without the cues in %s: %s", path, error)


def _store_cues(database: Database, chat: str, signature: str, path: Path) -> None:
    with database.transaction():  # so that no forget comes between reading and storing
        rows = [
            (chat, id_, redact(cue)) for id_, when in parse_cues(read_lines(path)).items() for cue in when
        ]
        database.execute("DELETE FROM cues WHERE chat = ?", (chat,))
        database.connection.executemany("INSERT INTO cues VALUES (?, ?, ?)", rows)
        database.execute("REPLACE INTO cue_files VALUES (?, ?)", (chat, signature))
        database.execute("UPDATE state SET value = value + 1 WHERE name = 'revision'")


def vectors_of(database: Database, model: str, texts: Sequence[str]) -> dict[str, np.ndarray]:
    sql = "SELECT text, vector FROM json_each(?) CROSS JOIN gist_vectors ON text = value AND model = ?"
    return {row[0]: np.frombuffer(row[1], np.float16) for row in database.rows(sql, (as_json(texts), model))}


def store_vectors(database: Database, model: str, vectors: Mapping[str, np.ndarray], read_at: int) -> None:
    """Not if the notes have changed since that revision: one of the texts may have been forgotten."""
    rows = [(text, model, vector.astype(np.float16).tobytes()) for text, vector in vectors.items()]
    with database.transaction():
        if revision(database) == read_at:
            database.connection.executemany("REPLACE INTO gist_vectors VALUES (?, ?, ?)", rows)


def drop_unused_vectors(database: Database) -> None:
    database.execute(
        """DELETE FROM gist_vectors WHERE text NOT IN (
               SELECT text FROM items UNION SELECT text FROM cues
               UNION SELECT text FROM units WHERE is_note)"""
    )
