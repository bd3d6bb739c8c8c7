"""Token counts: exact once the vocabulary has been fetched, estimated by script until then."""

import hashlib
import logging
import os
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

from memflush.errors import MemflushError
from memflush.resources import cache_dir
from memflush.text import CJK

VOCABULARY_URL = "https://openaipublic.blob.core.windows.net/encodings/o200k_base.tiktoken"
_VOCABULARY_SHA256 = "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d"
_CACHE_VARIABLE = "TIKTOKEN_CACHE_DIR"
_SLICE = 20_000  # tiktoken is quadratic in the length of a run without spaces

# About one token each: a piece of a word, up to three digits, one CJK character, punctuation.
_PIECE = re.compile(rf"[A-Za-z]{{1,9}}|\d{{1,3}}|[{CJK}]|[^\W\d_{CJK}]{{1,4}}|[^\w\s]{{1,2}}|\n+")

log = logging.getLogger(__name__)


def estimate_tokens(text: str) -> int:
    """A count that needs no vocabulary, and so is the same on every machine."""
    return len(_PIECE.findall(text))


def count_tokens(text: str) -> int:
    encode = _encoder(vocabulary_path())
    if encode is None:
        return estimate_tokens(text)
    return sum(len(encode(text[start : start + _SLICE])) for start in range(0, len(text), _SLICE))


def vocabulary_path() -> Path:
    """Where the vocabulary is kept, under the name that tiktoken looks for."""
    return cache_dir() / "tiktoken" / hashlib.sha1(VOCABULARY_URL.encode()).hexdigest()


def fetch_vocabulary(url: str = VOCABULARY_URL) -> Path:
    """Download the vocabulary, unless it is here. tiktoken's own download has no timeout."""
    from http.client import HTTPException
    from urllib.request import urlopen

    path = vocabulary_path()
    if _is_vocabulary(path):
        return path
    partial = path.with_suffix(f".{os.getpid()}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with urlopen(url, timeout=20) as response:
            partial.write_bytes(response.read())
        if not _is_vocabulary(partial):
            raise OSError("the download has the wrong checksum")
        partial.replace(path)
    except (OSError, HTTPException) as error:
        partial.unlink(missing_ok=True)
        raise MemflushError(f"Could not fetch {url}: {error}. Token counts stay estimates.") from error
    _encoder.cache_clear()
    return path


def _is_vocabulary(path: Path) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == _VOCABULARY_SHA256


@cache
def _encoder(path: Path) -> Callable[[str], list[int]] | None:
    # Checked first, because tiktoken answers a missing or damaged file with a download.
    if not _is_vocabulary(path):
        if path.exists():
            log.warning("%s is damaged; run `memflush fetch vocabulary`. Token counts are estimates.", path)
        return None
    import tiktoken

    theirs = os.environ.get(_CACHE_VARIABLE)
    os.environ[_CACHE_VARIABLE] = str(path.parent)
    try:
        return tiktoken.get_encoding("o200k_base").encode_ordinary
    finally:
        if theirs is None:
            del os.environ[_CACHE_VARIABLE]
        else:
            os.environ[_CACHE_VARIABLE] = theirs
