"""The published models that `memflush fetch` knows, each pinned to the files that were measured."""

from dataclasses import dataclass
from pathlib import Path

from memflush.models.encoders.tokenizing import SENTENCEPIECE, VOCABULARY
from memflush.resources import cache_dir


@dataclass(frozen=True)
class Calibration:
    """Puts the logits of different cross-encoders on one scale."""

    pass_mark: float = -2.0
    """Tells what helps from what is only similar."""
    stretch: float = 1.0

    def margin(self, logit: float) -> float:
        return (logit - self.pass_mark) * self.stretch


@dataclass(frozen=True)
class Likeness:
    """When a matcher holds that a rule applies to a request. See "applied" in `search/weights.py`."""

    bar: float = 1
    words: float = 0
    """How much the cosine of their words adds to that of their vectors."""
    unrelated: float = -1
    """A search whose hits are all less near has found nothing. See "unrelated" there."""


def folder_of(name: str) -> Path:
    """Where a converted model is kept. The folder appears only once it is complete."""
    return cache_dir() / "models" / name


@dataclass(frozen=True)
class PublishedModel:
    repository: str
    revision: str
    megabytes: int
    weights_sha256: str
    tokenizer: str = VOCABULARY
    english_only: bool = False
    calibration: Calibration = Calibration()
    likeness: Likeness = Likeness()

    @property
    def name(self) -> str:
        return f"{self.repository.partition('/')[2]}@{self.revision[:8]}"

    @property
    def folder(self) -> Path:
        return folder_of(self.name)


@dataclass(frozen=True)
class ModelSet:
    embedder: PublishedModel
    reranker: PublishedModel
    matcher: PublishedModel
    """An embedder that was trained on texts that are alike, and not on questions and their answers."""

    @property
    def can_search(self) -> bool:
        """An earlier release fetched no matcher."""
        return self.embedder.folder.is_dir() and self.reranker.folder.is_dir()

    def missing(self) -> list[PublishedModel]:
        models = dict.fromkeys([self.embedder, self.reranker, self.matcher])
        return [model for model in models if not model.folder.is_dir()]

    def megabytes_missing(self) -> int:
        return sum(model.megabytes for model in self.missing())


ENGLISH = "english"
MULTILINGUAL = "multilingual"

_PARAPHRASES = PublishedModel(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    476,
    "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    SENTENCEPIECE,
    # To this one, any two short texts in Chinese are much alike.
    likeness=Likeness(bar=0.5, words=1, unrelated=0.36),
)

MODEL_SETS = {
    ENGLISH: ModelSet(
        PublishedModel(
            "intfloat/e5-small-v2",
            "ffb93f3bd4047442299a41ebb6fa998a38507c52",
            134,
            "45bfa60070649aae2244fbc9d508537779b93b6f353c17b0f95ceccb1c5116c1",
            english_only=True,
        ),
        PublishedModel(
            "cross-encoder/ms-marco-MiniLM-L6-v2",
            "233902d25c440f23af6f7d6e94d2946bac0bee0a",
            92,
            "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae",
            english_only=True,
            calibration=Calibration(pass_mark=-4.5),
        ),
        PublishedModel(
            "sentence-transformers/all-MiniLM-L6-v2",
            "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
            92,
            "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db",
            english_only=True,
            likeness=Likeness(bar=0.31, words=0.3, unrelated=0.28),
        ),
    ),
    MULTILINGUAL: ModelSet(
        _PARAPHRASES,
        PublishedModel(
            "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
            "1427fd652930e4ba29e8149678df786c240d8825",
            476,
            "5daeca2481a76b5976a2bdc32f0a78532b6716da4f8cd3ff59460ef8d2f359b4",
            SENTENCEPIECE,
            calibration=Calibration(pass_mark=-1.6, stretch=1.5),
        ),
        _PARAPHRASES,
    ),
}
