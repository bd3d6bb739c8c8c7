"""The embedder and the cross-encoder that run on this machine."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from memflush.models.encoders.catalog import Calibration, Likeness, PublishedModel, folder_of
from memflush.models.encoders.embedder import Vectors, normalised
from memflush.models.encoders.languages import is_foreign_script
from memflush.models.encoders.network import SOURCE_FILES, Network
from memflush.models.faults import Fault, ModelError
from memflush.text import fingerprint


class LocalModel:
    def __init__(self, source: PublishedModel | Path) -> None:
        """A model that has been fetched, or the user's own folder, which is converted when first used."""
        self._english_only = isinstance(source, PublishedModel) and source.english_only
        self.name = source.name if isinstance(source, PublishedModel) else _name_of(source)
        self._network = Network(self.name, lambda: _converted(source, folder_of(self.name)))

    @classmethod
    def kept_in(cls, models: dict[PublishedModel | Path, Self], source: PublishedModel | Path) -> Self:
        """The model from this source. One that it takes over from is dropped, with its memory."""
        if (model := models.get(source)) is None:
            models.clear()
            model = models.setdefault(source, cls(source))
        return model

    @property
    def is_loaded(self) -> bool:
        return self._network.is_loaded

    def load(self) -> None:
        self._network.load()

    def release(self) -> bool:
        return self._network.release()

    def reads(self, text: str) -> bool:
        """To an English model, all texts in another script look alike."""
        return not (self._english_only and is_foreign_script(text))


class LocalEmbedder(LocalModel):
    batch_size = 16

    def __init__(self, source: PublishedModel | Path) -> None:
        super().__init__(source)
        self.likeness = source.likeness if isinstance(source, PublishedModel) else Likeness()

    def embed_query(self, text: str) -> Vectors:
        return self._embed([text], "query: ")

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return self._embed(texts, "passage: ")

    def _embed(self, texts: Sequence[str], role: str) -> Vectors:
        # The E5 models were trained with these prefixes, and say so nowhere in their files.
        prefix = role if re.search(r"\be5\b", self.name.lower()) else ""
        states = self._network.states([prefix + text for text in texts])
        return normalised(np.array([tokens.mean(axis=0) for tokens in states]))


class CrossEncoder(LocalModel):
    def __init__(self, source: PublishedModel | Path) -> None:
        super().__init__(source)
        self._calibration = source.calibration if isinstance(source, PublishedModel) else Calibration()

    def margins(self, query: str, passages: Sequence[str]) -> list[float]:
        """How well each passage answers the query. At 0 it is barely of use."""
        head = self._network.load().head
        if not head:
            raise ModelError(Fault.MISCONFIGURED, f"{self.name} is not a cross-encoder.")
        hidden, hidden_bias, output, output_bias = head
        firsts = np.array([tokens[0] for tokens in self._network.states([(query, p) for p in passages])])
        # `@` would wake numpy's threads, which then spin on another core for as long as all this took.
        pooled = np.tanh(np.einsum("ij,kj", firsts, hidden) + hidden_bias)
        scores = np.einsum("ij,kj", pooled, output) + output_bias
        return [self._calibration.margin(float(score)) for score in scores[:, -1]]


def _name_of(folder: Path) -> str:
    """Other files make it another model."""
    files = [path.stat() for name in SOURCE_FILES if (path := folder / name).is_file()]
    return f"{folder.name}@{fingerprint(*((file.st_size, file.st_mtime_ns) for file in files), size=4)}"


def _converted(source: PublishedModel | Path, target: Path) -> Path:
    if isinstance(source, Path) and not target.is_dir():
        from memflush.models.encoders.convert import convert, staging_for

        with staging_for(target) as staging:
            if not target.is_dir():
                convert(source, target, staging)
    return target
