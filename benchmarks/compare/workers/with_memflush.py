"""Searches with memflush. libraries.py describes the protocol."""

import json
import os
from pathlib import Path

from benchmarks.compare.workers.serving import serve
from memflush import Memory
from memflush.audience import OWNER


class Engine:
    def __init__(self, folder: str, mode: str, hits: int, **_: object) -> None:
        workspace = Path(folder).parent
        ours = {"memorySearch": {"local": {"models": "none" if mode == "keywords" else "english"}}}
        config = workspace.with_name("openclaw.json")
        config.write_text(json.dumps({"plugins": {"entries": {"memflush": {"config": ours}}}}))
        os.environ["OPENCLAW_STATE_DIR"] = str(config.parent)
        self._memory = Memory(workspace, config=config)
        self._memory.index()
        self._hits, self._rerank = hits, mode == "reranked"

    def search(self, question: str) -> list[str]:
        self._memory.store.index.refresh_notes()  # as the agent's tool does
        results = self._memory.store.searcher.search(question, OWNER, limit=self._hits, rerank=self._rerank)
        if results.notices:
            raise SystemExit(f"memflush did without a model: {results.notices}")
        return [hit.text for hit in results.hits]

    def close(self) -> None:
        self._memory.store.searcher.encoders.release()
        self._memory.close()


if __name__ == "__main__":
    serve(Engine)
