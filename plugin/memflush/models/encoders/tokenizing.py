"""A text, or a query and a passage, to the ids that a model reads."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

VOCABULARY = "tokenizer.json"
SENTENCEPIECE = "sentencepiece.bpe.model"

MAX_TOKENS = 384

Input = str | tuple[str, str]


class Tokens(NamedTuple):
    ids: list[int]
    segments: list[int]


Tokenizer = Callable[[Input], Tokens]


def tokenizer_in(folder: Path) -> Tokenizer:
    # XLM-R's vocabulary takes 300 MB in `tokenizers`, and a fifth of that in `sentencepiece`.
    if (folder / SENTENCEPIECE).exists():
        return _xlm_roberta(folder / SENTENCEPIECE)
    return _from_vocabulary(folder / VOCABULARY)


def _from_vocabulary(path: Path) -> Tokenizer:
    import tokenizers

    compiled = tokenizers.Tokenizer.from_file(str(path)).compile()

    def tokenize(text: Input) -> Tokens:
        encoding = compiled.encode(text, padding=None, truncation=tokenizers.Truncation(MAX_TOKENS))
        return Tokens(encoding.ids, encoding.type_ids)

    return tokenize


def _xlm_roberta(path: Path) -> Tokenizer:
    from sentencepiece import SentencePieceProcessor

    processor = SentencePieceProcessor(model_proto=path.read_bytes())
    start, end, unknown = 0, 2, 3

    def pieces(text: str) -> list[int]:
        """The model has one more special token than the vocabulary, which moves every id along."""
        return [id_ + 1 if id_ else unknown for id_ in processor.encode(text)]

    def tokenize(text: Input) -> Tokens:
        if isinstance(text, str):
            body = pieces(text)
        else:
            body = [*pieces(text[0])[: MAX_TOKENS // 2], end, end, *pieces(text[1])]
        ids = [start, *body[: MAX_TOKENS - 2], end]
        return Tokens(ids, [0] * len(ids))

    return tokenize
