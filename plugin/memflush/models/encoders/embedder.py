"""What search asks of an embedder. One that fails raises a `MemflushError`."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]
"""One row of length 1 for each text."""


class Embedder(Protocol):
    name: str
    """Vectors are compared only with those that were made under the same name."""
    batch_size: int
    """How many passages make one short slice of work."""

    def reads(self, text: str) -> bool: ...

    def load(self) -> None: ...

    def embed_query(self, text: str) -> Vectors: ...

    def embed_passages(self, texts: Sequence[str]) -> Vectors: ...


def normalised(rows: np.ndarray) -> Vectors:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows / np.maximum(lengths, 1e-12), dtype=np.float32)
