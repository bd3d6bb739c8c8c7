# mypy: allow-untyped-calls
"""memflush's English models behind a loopback API, so that every peer ranks with the same weights."""

import base64
from typing import Any

from memflush.models.encoders.catalog import ENGLISH, MODEL_SETS
from memflush.models.encoders.embedder import Vectors
from memflush.models.encoders.local import CrossEncoder, LocalEmbedder
from tests.gateway.loopback import LoopbackServer, as_json

MODELS = MODEL_SETS[ENGLISH]


class EncoderServer(LoopbackServer):
    """`/embeddings` as OpenAI has it, and `/rerank`.

    E5 embeds a query and a passage differently. A client marks a query by `input_type` or as the `model`.
    """

    def __init__(self) -> None:
        self._embedder = LocalEmbedder(MODELS.embedder)
        self._cross_encoder = CrossEncoder(MODELS.reranker)
        self._passages: dict[str, Vectors] = {}

    def respond(self, path: str, body: dict[str, Any]) -> Any:
        if path.endswith("/rerank"):
            return as_json(self._cross_encoder.margins(body["query"], body["passages"]))
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        if "query" in (body.get("input_type"), body["model"]):
            vectors = [self._embedder.embed_query(text)[0] for text in texts]
        else:
            vectors = self._embed_passages(texts)
        packed = body.get("encoding_format") == "base64"
        rows = [base64.b64encode(row.tobytes()).decode() if packed else row.tolist() for row in vectors]
        return as_json({"data": [{"index": index, "embedding": row} for index, row in enumerate(rows)]})

    def _embed_passages(self, texts: list[str]) -> list[Vectors]:
        """Each only once, since the peers index the same texts. Queries are timed, so they are never kept."""
        if new := [text for text in texts if text not in self._passages]:
            self._passages.update(zip(new, self._embedder.embed_passages(new), strict=True))
        return [self._passages[text] for text in texts]
