"""Keeps what the local models say on disk, so that a second run of a benchmark need not ask them again."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from memflush.models.encoders.local import CrossEncoder, LocalEmbedder, LocalModel
from memflush.text import fingerprint


@contextmanager
def cached_models(file: Path) -> Iterator[None]:
    def cached(ask: Callable[..., Any], model: LocalModel, lead: str, texts: Sequence[str]) -> np.ndarray:
        keys = {text: fingerprint(model.name, lead, text) for text in texts}
        with closing(sqlite3.connect(file, timeout=60)) as database, database:
            database.execute("PRAGMA synchronous = OFF")
            database.execute("CREATE TABLE IF NOT EXISTS answers (key TEXT PRIMARY KEY, answer BLOB)")
            sql = "SELECT answer FROM answers WHERE key = ?"
            known = {text: row[0] for text, key in keys.items() for row in database.execute(sql, [key])}
            if new := [text for text in keys if text not in known]:
                known |= zip(new, (np.float32(each).tobytes() for each in ask(new)), strict=True)
                database.executemany("REPLACE INTO answers VALUES (?, ?)", [(keys[t], known[t]) for t in new])
        return np.array([np.frombuffer(known[text], np.float32) for text in texts])

    embed, judge = LocalEmbedder._embed, CrossEncoder.margins

    def vectors(model: LocalEmbedder, texts: Sequence[str], role: str) -> np.ndarray:
        return cached(lambda new: embed(model, new, role), model, role, texts)

    def margins(model: CrossEncoder, query: str, texts: Sequence[str]) -> list[float]:
        return list(map(float, cached(lambda new: judge(model, query, new), model, query, texts).ravel()))

    with patch.object(LocalEmbedder, "_embed", vectors), patch.object(CrossEncoder, "margins", margins):
        yield
