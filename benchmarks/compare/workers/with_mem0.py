# mypy: disable-error-code="import-not-found,import-untyped"
"""Searches with Mem0's library, in Mem0's own environment. libraries.py describes the protocol."""

import json
from pathlib import Path
from typing import Any
from urllib.request import urlopen

from fastembed import SparseTextEmbedding
from mem0 import Memory
from spacy.lang.en.stop_words import STOP_WORDS

from benchmarks.compare.workers.serving import serve

DIMENSIONS = 384
RERANKED = 20
"""As many as memflush's cross-encoder reads, and Mem0's default number of results."""


class Reranker:
    """Does what Mem0's `sentence_transformer` reranker does, with the same model and without torch."""

    def __init__(self, url: str) -> None:
        self._url = url

    def rerank(self, query: str, memories: list[dict[str, Any]], _limit: int) -> list[dict[str, Any]]:
        asked = {"query": query, "passages": [each["memory"] for each in memories[:RERANKED]]}
        with urlopen(f"{self._url}/rerank", json.dumps(asked).encode()) as response:
            scores = json.load(response)
        order = sorted(range(len(scores)), key=lambda index: -scores[index])
        return [memories[index] for index in order] + memories[RERANKED:]


def filled(texts: list[str], home: Path, encoders: str) -> Any:
    api = {"api_key": "none", "openai_base_url": encoders}
    store = {"path": str(home / "qdrant"), "embedding_model_dims": DIMENSIONS}
    memory = Memory.from_config(
        {
            "llm": {"provider": "openai", "config": api},
            "embedder": {"provider": "openai", "config": api | {"model": "passage"}},
            "vector_store": {"provider": "qdrant", "config": store},
            "history_db_path": ":memory:",
        }
    )
    # Mem0 would download this encoder, and silently do without keywords if it could not. The download
    # is only a list of stop words.
    memory.vector_store._bm25_encoder = SparseTextEmbedding(
        "Qdrant/bm25", specific_model_path=str(home), cache_dir=str(home), stopwords=STOP_WORDS
    )
    memory.add([{"role": "user", "content": text} for text in texts], user_id="owner", infer=False)
    memory.embedding_model.config.model = "query"
    memory.reranker = Reranker(encoders)
    return memory


class Engine:
    def __init__(self, folder: str, mode: str, hits: int, encoders: str) -> None:
        texts = [file.read_text("utf-8") for file in sorted(Path(folder).iterdir())]
        self._memory = filled(texts, Path(folder).parent, encoders)
        self._options = {"top_k": hits, "threshold": 0, "rerank": mode == "reranked"}

    def search(self, question: str) -> list[str]:
        found = self._memory.search(question, filters={"user_id": "owner"}, **self._options)
        return [each["memory"] for each in found["results"]]

    def close(self) -> None:
        self._memory.vector_store.client.close()


if __name__ == "__main__":
    serve(Engine)
