"""Notes put straight into a workspace, and an embedding server that knows a few synonyms."""

import base64
import threading
import zlib
from contextlib import contextmanager
from datetime import date, time

import numpy as np

from memflush.audience import OWNER, PRIVATE
from memflush.notes.format import Block
from memflush.notes.item import Item, Kind
from memflush.notes.layout import daily_note
from memflush.notes.write import append_block
from tests.models.vendors import Answer, Server

DAY = date(2026, 3, 1)
SYNONYMS = {"automobile": "car", "physician": "doctor", "wage": "salary"}


def write(desk, path, text):
    file = desk.workspace / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
    return file


def note(desk, id, text, kind=Kind.DECISION, day=DAY, chat=PRIVATE, **fields):
    item = Item(id, kind, text, day, chat=chat, **fields)
    append_block(daily_note(desk.workspace, chat, day), Block(time(9), "on request", (item,), {}))


def found(desk, query, viewer=OWNER, limit=6, **options):
    desk.store.index.refresh()
    return [hit.text for hit in desk.store.searcher.by_keywords(query, viewer, limit=limit, **options)]


def vector_of(text, width=256):
    vector = np.zeros(width, np.float32)
    for word in text.lower().replace(".", " ").split():
        vector[zlib.crc32(SYNONYMS.get(word, word).encode()) % width] += 1
    return vector


def embeddings(body, width=256):
    def encoded(vector):
        is_packed = body.get("encoding_format") == "base64"
        return base64.b64encode(vector.tobytes()).decode() if is_packed else vector.tolist()

    data = [
        {"index": n, "embedding": encoded(vector_of(text, width))} for n, text in enumerate(body["input"])
    ]
    return Answer({"data": data})


@contextmanager
def embedding_server():
    with Server() as server:
        server.respond = embeddings
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


def using(server, provider="openai", **search):
    """The plugin's settings for that server."""
    return {"memorySearch": {"provider": provider, "remote": {"baseUrl": server.url}, **search}}


def texts_sent(server):
    return [text for request in server.requests for text in request.body["input"]]
