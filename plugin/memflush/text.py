"""Small operations on text that every layer needs."""

import codecs
import hashlib
import re
import unicodedata

CJK = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff"
"""Scripts whose words are not told apart by spaces, as the body of a character class."""

_TERMINAL_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")
_BOMS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def clean(text: str) -> str:
    """Composed Unicode with LF line ends, safe to store, to send and to print on a terminal."""
    text = _TERMINAL_ESCAPE.sub("", whole_characters(text)).replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", _CONTROL.sub("", text))


def whole_characters(text: str) -> str:
    """Half an emoji becomes U+FFFD. The "?" of `errors="replace"` would make a question of a statement."""
    if _SURROGATE.search(text):
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


def one_line(text: str) -> str:
    return " ".join(text.split())


def sentences_of(text: str) -> list[str]:
    """Each with its last mark. A line is one at least."""
    return [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]


def is_question(text: str) -> bool:
    return text.rstrip().endswith(("?", "？"))


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def fingerprint(*parts: object, size: int = 8) -> str:
    """A stable hash of the parts, as `2 * size` hex digits."""
    joined = "\0".join(map(str, parts)).encode("utf-8", "surrogatepass")
    return hashlib.blake2b(joined, digest_size=size).hexdigest()


def unicode_encoding(head: bytes) -> str:
    """The Unicode encoding that a file's first bytes announce; UTF-8 if they announce none."""
    for mark, encoding in _BOMS.items():
        if head.startswith(mark):
            return encoding
    if len(head) >= 4 and head[0::2][:2].count(0) + head[1::2][:2].count(0) == 2:
        if head[1] == head[3] == 0:
            return "utf-16-le"
        if head[0] == head[2] == 0:
            return "utf-16-be"
    return "utf-8"


def encoding_of(data: bytes) -> str:
    """The encoding of a whole text file, as an editor would open it."""
    encoding = unicode_encoding(data)
    # Incremental, so that a last character that was cut in half does not count as damage.
    decoded = codecs.getincrementaldecoder(encoding)("replace").decode(data)
    damaged = decoded.count("\ufffd")
    # A stray byte in UTF-8 must not turn the rest of the file into another alphabet.
    if encoding != "utf-8" or not damaged or sum(not c.isascii() for c in decoded) > 2 * damaged:
        return encoding
    from charset_normalizer import from_bytes

    guess = from_bytes(data, cp_isolation=["cp1252", "cp1251", "gb18030", "cp1258"]).best()
    return guess.encoding if guess else encoding


def decode(data: bytes) -> str:
    """The clean text of a file. Line numbers are kept."""
    return clean(data.decode(encoding_of(data), "replace"))
