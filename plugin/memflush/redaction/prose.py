"""Secrets that someone tells in a sentence, such as "the wifi password for the cabin is …"."""

import re
from collections.abc import Iterator

from memflush.redaction.values import Span, is_code, is_digest, is_stand_in, looks_chosen, looks_generated
from memflush.text import CJK

_CUES = (
    *("pass", "pw", "pin", "code", "key", "token", "secret", "phrase", "combination"),
    *("码", "碼", "口令", "钥", "令牌"),
    *("парол", "пин", "код", "ключ", "токен"),
    *("khẩu", "khau", "mk", "mã", "khóa", "khoá"),
)
_NOUN = re.compile(
    r"""密[码碼] | 口令 | (?P<chinese_key>[密秘私]钥|令牌) | (?<![a-zа-я_./-]) (?:
        (?P<passphrase> pass[ ]?phrase | (?:seed|recovery)[ ]phrase )
      | password | passwd | passcode | pwd? | pass(?=[ ](?:wifi|is|là|la)\b)
      | парол[ьяюе]м? | m[ậa]t[ ]kh[ẩa]u | mật[ ]mã | mk
      | (?P<pin> pin(?:[ ]?(?:code|码))?
            | (?:door|gate|alarm|lock|safe|garage|access|security)[ ](?:code|combination)
            | пин(?:-?код)? | код[ ](?:от|домофона|доступа) | mã[ ](?:pin|cửa|khóa|khoá) )
      | (?P<named_key> (?:api|access|secret|license)[ -]?key | token | secret
            | токен | api[ -]ключ | ключ[ ]api )
      | (?P<key> key | ключ | khóa | khoá | pass )
    ) (?![a-zа-я0-9_(/@>-] | \.\w)""",
    re.VERBOSE,
)
_TOKEN = re.compile(
    rf"""[ \t]*+ (?:
        (?P<link> (?:is|was|to|are|be|это|на|теперь|будет|такой|là|la|thành|thanh)(?![^\s:]) | ['’]s\b
            | [:：] (?:[ \t]*+\r?\n){{1,2}} (?:```\w*+\r?\n)?    # before a word that has a line to itself
              (?= [^\s:]{{1,300}}+ [ \t]*+ (?:$|[\r\n]) )
            | [:：=—–] | ->? (?=\s) | →
            | [{CJK}]{{0,8}}?[是为為成] )
      | ["'`“‘«「] (?P<quoted>[^\r\n"'`”’»」]{{1,200}}) ["'`”’»」]
      | (?P<word> [{CJK}]{{1,8}} | (?:(?!:\s)[^\s"`\\，。；：！？、（）{CJK}]){{1,300}}+ )
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"""[ \t]*(?:$|[\r\n.,;!)，。；！]|(?:btw|now|and|nhé|nha|nhe)\b)""")
_PHRASE = re.compile(r"(?: [a-z]{3,12}){3,24}(?=[ \t]*(?:$|[\r\n.,;]))")
_PREPOSITIONS = re.compile(
    r"in|on|at|for|of|from|with|via|by|under|into|commit|port|version|в|от|для|к|из|у|с|по|trong|ở|của|cua|cho"
    r"|.*[在从用]"
)
_NOT_THE_SECRET = re.compile(
    r"manager|reset|policy|field|length|hash|file|prompt|page|form|rules?|hint|link|auth\w*|count|limit|usage|id"
    r"|name|(?:长度|管理|文件|策略|规则).*"
)
_ORDINARY = re.compile(
    r"""[a-z]{1,4} | [a-z]+(?:ed|ing|ly|ble|ful|less|ive|ous|tion|sion|ment|ary|ory|where|thing|n['’]t)
    | wrong|right|correct|incorrect|valid|invalid|empty|blank|optional|strong|stronger|short|shorter|longer
    | secure|insecure|private|public|different|unknown|known|simple|complex|random|unique|default|there|ready
    | given|shown|hidden|taken|written|stolen|broken|forgotten|reset|still|again|later|today|tomorrow|above
    | below|yours|theirs|better|enough|other|login|continue|proceed|change|update|rotate|unlock|connect|access
    | present|absent|plaintext|important|current|string|boolean|number|bytes|object|input|value|varchar|prompt
    | bitwarden|keepass(?:xc)?|lastpass|keychain|vault|vaultwarden|dashlane
    | (?:[a-z]+-)?sensitive|[a-z]+-[a-z]+ed
    | khong|nhieu|duoc|nhung|truoc|[a-z_]*(?:password|passwd|secret|token|key)""",
    re.VERBOSE | re.IGNORECASE,
)
_SAID_FIRST = re.compile(
    r"""(?<!\S) ["'`]? (?P<value>[^\s"'`]{5,64}) ["'`]? [ ] (?:is|as|[-—]|это|là) [ ]
    (?:(?:the|my|our|your|a|это)[ ])? (?:[\w-]{1,20}[ ]){0,2} \Z""",
    re.VERBOSE,
)
_LOGIN_PAIR = re.compile(
    r"(?:log ?in|sign in|creds|credentials)(?: (?:with|as|is|are)|:) [\w.@-]{2,60} ?/ ?([^\s/]{5,64})(?!\S)"
)
_LONG_WORD = 200
"""Only the start of such a word is read, and it is no part of a sentence."""
_REST_OF_LONG_KEY = re.compile(r"[\w.+/=-]*[\w+/=-]", re.ASCII)
_REACH = 9
"""How many words may stand between the noun and the secret."""


def is_ordinary_word(word: str) -> bool:
    """What is said of a password, as in "the password is wrong" or `password: string`."""
    return len(word) <= 24 and bool(_ORDINARY.fullmatch(word))


def told_secrets(text: str, lowered: str) -> Iterator[Span]:
    if not any(cue in lowered for cue in _CUES):
        return
    position = 0
    while noun := _NOUN.search(lowered, position):
        position = noun.end()
        if span := _secret_after(text, position, noun.lastgroup or "password"):
            rest = _REST_OF_LONG_KEY.match(text, span[1]) if span[1] - span[0] >= _LONG_WORD else None
            position = rest.end() if rest else span[1]
            yield span[0], position
        elif not noun.lastgroup and (span := _password_before(text, noun)):
            yield span


def login_pairs(text: str, lowered: str) -> Iterator[Span]:
    """The second half of "log in with admin / …"."""
    for pair in _LOGIN_PAIR.finditer(lowered):
        value = text[slice(*pair.span(1))].rstrip(".,;")
        if _fits(value, "password", is_linked=True):
            yield pair.start(1), pair.start(1) + len(value)


def _password_before(text: str, noun: re.Match[str]) -> Span | None:
    """As in "use … as the password", but not in "… is the password hash"."""
    following = _TOKEN.match(text, noun.end())
    if following and _NOT_THE_SECRET.fullmatch((following["word"] or "").rstrip(".,;")):
        return None
    said = _SAID_FIRST.search(text, max(0, noun.start() - 120), noun.start())
    return said.span("value") if said and _fits(said["value"], "password", is_linked=True) else None


def _secret_after(text: str, position: int, kind: str) -> Span | None:
    """Walks the clause after the noun. Right after "is" or a colon, a plainer word passes for a secret."""
    start_of_clause = position
    previous = ""
    is_linked = False
    for distance in range(_REACH):
        token = _TOKEN.match(text, position)
        if not token:
            return None
        position = token.end()
        if token["link"]:
            if distance == 0 and token["link"] in ":=" and not _is_spoken(text, start_of_clause):
                return None  # an assignment, which has its own rules
            is_linked = True
            if kind == "passphrase" and (phrase := _phrase_at(text, position)):
                return phrase
            continue
        group = "quoted" if token["quoted"] else "word"
        value = token["quoted"] or token["word"].rstrip(".,;:?)'").lstrip("(") or token["word"]
        start = text.index(value, token.start(group))
        end = start + len(value)
        if "[redacted" in value or (not is_linked and _NOT_THE_SECRET.fullmatch(value)):
            return None
        is_placed = is_linked or not _PREPOSITIONS.fullmatch(previous)
        is_last = bool(token["quoted"] or _CLAUSE_END.match(text, end))
        if is_linked and is_last and kind in ("password", "passphrase") and _is_plain_password(value, group):
            return start, end
        is_sure = is_linked or distance == 0 or (distance <= 3 and is_last and not _is_announced(text, end))
        if is_placed and is_sure and _fits(value, kind, is_linked=is_linked or distance == 0):
            return start, end
        if group == "word" and (token["word"][-1] in ".;?!," or len(value) >= _LONG_WORD):
            return None
        previous = value.lower()
        is_linked = is_linked and previous in ("now", "just", "still", "actually", "probably", "теперь")
    return None


def _is_spoken(text: str, end_of_noun: int) -> bool:
    """Whether the noun is one that no program has for a name."""
    tail = text[max(0, end_of_noun - 8) : end_of_noun].lower()
    return not tail[-3:].isascii() or tail.endswith((" key", " code", "pin", "mk", "khau", "phrase"))


def _is_announced(text: str, position: int) -> bool:
    """Whether the secret is yet to come, so that the word before only says whose it is."""
    token = _TOKEN.match(text, position)
    return bool(token and token["link"])


def _phrase_at(text: str, position: int) -> Span | None:
    phrase = _PHRASE.match(text, position)
    if not phrase or re.search(r"\b(?:the|not|too|and|for|with|stored|saved|kept)\b", phrase[0]):
        return None
    return phrase.start() + 1, phrase.end()


def _is_plain_password(value: str, group: str) -> bool:
    """A password with no digit or symbol, which only its place at the end of "… is …" gives away."""
    if is_stand_in(value) or is_ordinary_word(value):
        return False
    return group == "quoted" or bool(re.fullmatch(r"[A-Za-z][A-Za-z_-]{4,}!*", value))


def _fits(value: str, kind: str, *, is_linked: bool) -> bool:
    if is_stand_in(value):
        return False
    is_number = is_linked and bool(re.fullmatch(r"[#*]?\d{4,20}[#*]?", value))
    if kind == "pin":
        return is_number
    if kind == "password" and re.fullmatch(r"[A-Za-z]+\d+", value):  # `is_code` takes "Comet64" for a type
        return looks_chosen(value)
    if is_code(value) or not (value.isascii() or kind == "password"):
        return False
    if kind == "key":
        return len(value) >= 16 and looks_generated(value) and not is_digest(value)
    if kind in ("named_key", "chinese_key"):
        return len(value) >= 10 and (looks_generated(value) or (is_linked and looks_chosen(value)))
    return is_number or looks_chosen(value)
