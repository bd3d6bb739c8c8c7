"""Secrets that are assigned to a name: in a shell, a config file, code, a URL or a command's flags."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from memflush.redaction.prose import is_ordinary_word
from memflush.redaction.values import Span, is_code, is_digest, is_stand_in, looks_chosen, looks_generated
from memflush.text import CJK


class _Holds(Enum):
    PASSWORD = auto()
    TOKEN = auto()
    MAYBE = auto()
    """A name such as `key`, which holds a secret only if the value looks generated."""


_PASSWORD_WORD = re.compile(
    r"\w*(?:password|passwd|passphrase|passcode)|psk|(?:require|store|key|ssh|db)pass"
)
_SHORT_PASSWORD_WORDS = {"pass", "pwd", "pw"}
_TOKEN_WORD = re.compile(r"\w*(?:secret|token)|(?:api|access|secret|private|auth|app)key|credentials?")
_VAGUE_WORD = re.compile(r"key|keys|auth|authorization|sig|signature|pat|cookie|sessionid")
_SECRET_KEYS = re.compile(
    r"api|access|secret|private|signing|encryption|master|account|auth|license|app|admin|service|role"
    r"|subscription|client|shared|preshared|session|jwt|hmac|webhook"
)
_HARMLESS_QUALIFIERS = re.compile(
    r"public|pub|publishable|primary|foreign|sort|partition|cache|idempotency|page|next|continuation|cursor"
    r"|max|min|num|per|eos|bos|pad|unk|sep|mask|start|end|stop|first|last|cancel|cancellation|is|has|use"
    r"|thinking|thought|text|host|gpg"
)
_HARMLESS_SUFFIXES = re.compile(
    r"(?:file|path|dir|url|uri|endpoint|name|id|type|env|var|ref|header|field|label|length|size|count|limit"
    r"|ttl|expiry|expire|at|policy|prefix|hint|prompt|stdin|command|cmd|mode|method|regex|pattern|arn"
    r"|version|fingerprint|address|usage|budget|hash)s?"
)

_NAME_AND_OPERATOR = re.compile(
    r"""(?:pass|pw|psk|secret|token|key|credential|auth|sig|pat\b|cookie|sessionid) [\w-]{0,30}+
    (?P<operator>
        [\\"']{0,2},?\s{1,24}[\\"']{0,2}value[\\"']{0,2}:[ ]?      # a name field, then a value field
      | ",\\?"value\\?":
      | (?::[ ]?(?:str|string|&str)[ ]?)? [\\"'`*\]]{0,4} [ \t]{0,24}
        (?: :?=>?(?!=) | :(?![:/]) | ： ) (?:\*\*[ ])? [ \t]{0,24}
      | ["'],[ ]?(?=["'][^\n"']{1,200}+["']\))                      # the last two arguments of a call
      | >(?=[^\n<]{1,200}+</)
      | [ \t]{1,8}
    )""",
    re.VERBOSE | re.ASCII,
)
_NAME_BACKWARDS = re.compile(r"[\w.-]*", re.ASCII)
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_VALUE = re.compile(
    rf"""[bru]?(?P<quote>\\{{0,3}}["'`]) (?P<quoted>[^\r\n]*?) (?<!\\)(?P=quote)
    | (?:\\?["'`])? (?P<bare> (?: (?!&[\w.-]{{1,30}}=|;[\w ]{{1,30}}=|,\w{{1,30}}[=:]|</)
        [^\s"'`\\，。；）{CJK}] )++ )""",
    re.VERBOSE,
)
_LINE_END = re.compile(r"""[ \t]*(?:$|[\r\n#"']|\\n)""")


def assigned_secrets(text: str, lowered: str) -> Iterator[Span]:
    position = 0
    while match := _NAME_AND_OPERATOR.search(lowered, position):
        position = match.end()
        name = _name_before(text, match.start("operator"))
        operator = match["operator"]
        if operator.isspace() and not _takes_argument(name):
            continue
        holds = _what_name_holds(name)
        if holds is None or not (value := _VALUE.match(text, position)):
            continue
        if value["quote"]:
            start, end = value.span("quoted")
            is_literal = True
        else:
            start = value.start("bare")
            end = start + len(value["bare"].rstrip(",;.)]}") or value["bare"])
            is_literal = name.startswith("--") or (operator == "=" and name.isupper())
        position = end
        said = text[start:end]
        may_be_prose = operator.isspace() and not name.startswith("--")
        if may_be_prose and not (looks_chosen(said) or looks_generated(said)):
            continue
        if _is_secret(said, holds, is_literal=is_literal, ends_line=bool(_LINE_END.match(text, end))):
            yield start, end


def _name_before(text: str, end: int) -> str:
    backwards = text[max(0, end - 60) : end][::-1]
    name = _NAME_BACKWARDS.match(backwards)
    return name[0][::-1] if name else ""


def _takes_argument(name: str) -> bool:
    """Whether a bare space can assign to the name, as after `--token` or `ENV API_KEY`."""
    return name.startswith("--") or "_" in name or name == "requirepass"


def _what_name_holds(name: str) -> _Holds | None:
    words = [word.lower() for word in _WORD.findall(name)]
    for index in reversed(range(len(words))):
        word, qualifier = words[index], words[index - 1] if index else ""
        if _HARMLESS_SUFFIXES.fullmatch(word):
            return None
        if holds := _what_word_holds(word, qualifier):
            if holds is not _Holds.PASSWORD and _HARMLESS_QUALIFIERS.fullmatch(qualifier):
                return None
            # `API_KEY_PROD` is a key, but `tokenRefreshDelay` only concerns one.
            return holds if index == len(words) - 1 or word == "key" else _Holds.MAYBE
    return None


def _what_word_holds(word: str, qualifier: str) -> _Holds | None:
    if _PASSWORD_WORD.fullmatch(word):
        return _Holds.PASSWORD
    if word in _SHORT_PASSWORD_WORDS:
        return (
            _Holds.PASSWORD if qualifier and not _HARMLESS_QUALIFIERS.fullmatch(qualifier) else _Holds.TOKEN
        )
    if _TOKEN_WORD.fullmatch(word) or (word == "key" and _SECRET_KEYS.fullmatch(qualifier)):
        return _Holds.TOKEN
    return _Holds.MAYBE if _VAGUE_WORD.fullmatch(word) else None


def _is_secret(value: str, holds: _Holds, *, is_literal: bool, ends_line: bool) -> bool:
    """`is_literal` says that the syntax rules out a variable or a call."""
    if len(value) < 4 or value.startswith("--") or is_stand_in(value):
        return False
    if holds is _Holds.MAYBE:
        is_hash = is_digest(value) and len(value) != 32
        return len(value) >= 16 and " " not in value and looks_generated(value) and not is_hash
    if not is_literal and is_code(value):
        return False
    if holds is _Holds.TOKEN:
        if " " in value or not value.isascii():
            return False
        is_long = len(value) >= (10 if is_literal else 20) and not is_ordinary_word(value)
        return is_long or (len(value) >= 6 and looks_chosen(value)) or looks_generated(value)
    if " " in value:  # a passphrase, unless it is a label or a message about the password
        return value.isascii() and not re.search(r"(?i)password|required|must|enter|invalid", value[:200])
    if looks_chosen(value) or value.isdecimal():
        return True
    return value.isascii() and (is_literal or ends_line) and not is_ordinary_word(value)
