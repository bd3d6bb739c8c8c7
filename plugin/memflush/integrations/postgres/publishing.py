"""Making the database's copy of one workspace equal to the workspace."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import orjson

from memflush.integrations.postgres.rows import row_of, vector_text
from memflush.integrations.postgres.server import Connection, value
from memflush.search.backend import Published
from memflush.search.live import Snapshot

_BATCH = 1_000
_OWN = "member = session_user AND source = %s"
_INSERT = """
INSERT INTO memflush.passages (source, key, text, heading, speaker, path, line, day, until, terms)
SELECT %s, key, text, heading, speaker, path, line, day, until, array_to_tsvector(terms)
FROM json_to_recordset(%s::json) AS new (
    key text, text text, heading text, speaker text, path text, line integer,
    day date, until date, terms text[]
)"""


@dataclass(frozen=True)
class Standing:
    member: str
    team: str
    digest: str | None
    own: int
    others: int


def publish(connection: Connection, source: str, snapshot: Snapshot) -> Published:
    """In one transaction, so the team never sees both a decision and its correction, or neither."""
    wanted = snapshot.passages
    if value(connection, f"SELECT digest FROM memflush.sources WHERE {_OWN}", source) == snapshot.digest:
        return Published(len(wanted))
    with connection.transaction():
        # This also locks the source's row, so a second publisher waits and then finds nothing to do.
        connection.execute(
            """INSERT INTO memflush.sources AS old (source, digest, passages) VALUES (%s, %s, %s)
               ON CONFLICT (member, source) DO UPDATE
               SET digest = excluded.digest, passages = excluded.passages, changed = now()""",
            (source, snapshot.digest, len(wanted)),
        )
        held = {
            key for (key,) in connection.execute(f"SELECT key FROM memflush.passages WHERE {_OWN}", (source,))
        }
        stale, missing = list(held - wanted.keys()), [key for key in wanted if key not in held]
        for start in range(0, len(stale), _BATCH):
            doomed = stale[start : start + _BATCH]
            connection.execute(
                f"DELETE FROM memflush.passages WHERE {_OWN} AND key = ANY(%s)", (source, doomed)
            )
        for start in range(0, len(missing), _BATCH):
            rows = [row_of(key, wanted[key]) for key in missing[start : start + _BATCH]]
            connection.execute(_INSERT, (source, orjson.dumps(rows).decode()))
    return Published(len(wanted), len(missing), len(stale))


def standing(connection: Connection, source: str) -> Standing:
    (row,) = connection.execute(
        f"""SELECT session_user::text, memflush.my_team(), max(digest) FILTER (WHERE is_own),
                   coalesce(sum(passages) FILTER (WHERE is_own), 0) AS own,
                   coalesce(sum(passages) FILTER (WHERE NOT is_own), 0) AS others
            FROM (SELECT *, {_OWN} AS is_own FROM memflush.sources) AS sources""",
        (source,),
    )
    return Standing(*row)


def without_vectors(connection: Connection, source: str, model: str) -> list[str]:
    """Their keys."""
    rows = connection.execute(
        f"""SELECT key FROM memflush.passages AS p WHERE {_OWN} AND NOT EXISTS (
                SELECT FROM memflush.vectors JOIN memflush.spaces ON spaces.id = space
                WHERE passage = p.id AND model = %s)""",
        (source, model),
    )
    return [key for (key,) in rows]


def space_of(connection: Connection, model: str, width: int) -> int | None:
    space: int | None = value(
        connection, "SELECT id FROM memflush.spaces WHERE model = %s AND width = %s", model, width
    )
    return space


def store_vectors(
    connection: Connection, source: str, model: str, keys: Sequence[str], vectors: np.ndarray
) -> None:
    """A passage that was withdrawn while the model read it gets none."""
    width = vectors.shape[1]
    space = space_of(connection, model, width) or value(
        connection, "SELECT memflush.open_space(%s, %s)", model, width
    )
    connection.execute(
        f"""INSERT INTO memflush.vectors (passage, space, embedding)
            SELECT id, %s, embedding::halfvec
            FROM unnest(%s::text[], %s::text[]) AS new (key, embedding) JOIN memflush.passages USING (key)
            WHERE {_OWN} ON CONFLICT DO NOTHING""",
        (space, list(keys), list(map(vector_text, vectors)), source),
    )
