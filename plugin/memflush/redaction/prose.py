"""Secrets that someone tells in a sentence, such as "the wifi password for the cabin is …"."""

import re
from collections.abc import Callable, Iterator

from memflush.language import LANGUAGES, SPACED_LETTERS, any_of, word_set
from memflush.language.shape import Regex, Secrets
from memflush.redaction.values import Span, is_code, is_digest, is_stand_in, looks_chosen, looks_generated
from memflush.text import CJK


def _said(pick: Callable[[Secrets], Regex]) -> Regex:
    """Fit for a verbose pattern. English comes last, as the others add to its words: "pin码" before "pin"."""
    return any_of(lambda x: pick(x.secrets), reversed(LANGUAGES)).replace(" ", r"\ ")


_CUES = tuple(cue for language in LANGUAGES for cue in language.secrets.cues.split())
_NOUN = re.compile(
    rf"""{_said(lambda s: s.glued_password)} | (?P<glued_key> {_said(lambda s: s.glued_key)} )
    | (?<![{SPACED_LETTERS}_./-]) (?:
        (?P<passphrase> {_said(lambda s: s.passphrase)} )
      | {_said(lambda s: s.password)}
      | (?P<pin> {_said(lambda s: s.pin)} )
      | (?P<named_key> {_said(lambda s: s.named_key)} )
      | (?P<key> {_said(lambda s: s.key)} )
    ) (?![{SPACED_LETTERS}0-9_(/@>-] | \.\w)""",
    re.VERBOSE,
)
_TOKEN = re.compile(
    rf"""[ \t]*+ (?:
        (?P<link> (?:{_said(lambda s: s.links)})(?![^\s:])
            | [:：] (?:[ \t]*+\r?\n){{1,2}} (?:```\w*+\r?\n)?    # before a word that has a line to itself
              (?= [^\s:]{{1,300}}+ [ \t]*+ (?:$|[\r\n]) )
            | [:：=—–] | ->? (?=\s) | →
            | {_said(lambda s: s.glued_links)} )
      | ["'`“‘«「] (?P<quoted>[^\r\n"'`”’»」]{{1,200}}) ["'`”’»」]
      | (?P<word> [{CJK}]{{1,8}} | (?:(?!:\s)[^\s"`\\，。；：！？、（）{CJK}]){{1,300}}+ )
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_CLAUSE_END = re.compile(rf"[ \t]*(?:$|[\r\n.,;!)，。；！]|(?:{_said(lambda s: s.afterwords)})\b)")
_PHRASE = re.compile(r"(?: [a-z]{3,12}){3,24}(?=[ \t]*(?:$|[\r\n.,;]))")
_SENTENCE_WORD = re.compile(rf"\b(?:{_said(lambda s: s.sentence_words)})\b")
_SPOKEN = re.compile(rf"(?:{_said(lambda s: s.spoken)})\Z")
_ASIDES = word_set(lambda x: x.secrets.asides)
_PREPOSITIONS = re.compile(_said(lambda s: s.prepositions))
_NOT_THE_SECRET = re.compile(_said(lambda s: s.topics))
_ORDINARY = re.compile(_said(lambda s: s.ordinary), re.IGNORECASE)
_SAID_FIRST = re.compile(
    rf"""(?<!\S) ["'`]? (?P<value>[^\s"'`]{{5,64}}) ["'`]? [ ] (?:[-—]|{_said(lambda s: s.links_back)}) [ ]
    (?:(?:{_said(lambda s: s.determiners)})[ ])? (?:[\w-]{{1,20}}[ ]){{0,2}} \Z""",
    re.VERBOSE,
)
_LOGIN_PAIR = re.compile(rf"(?:{_said(lambda s: s.login)}) [\w.@-]{{2,60}} ?/ ?([^\s/]{{5,64}})(?!\S)")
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
        is_linked = is_linked and previous in _ASIDES
    return None


def _is_spoken(text: str, end_of_noun: int) -> bool:
    """Whether the noun is one that no program has for a name."""
    tail = text[max(0, end_of_noun - 8) : end_of_noun].lower()
    return not tail[-3:].isascii() or bool(_SPOKEN.search(tail))


def _is_announced(text: str, position: int) -> bool:
    """Whether the secret is yet to come, so that the word before only says whose it is."""
    token = _TOKEN.match(text, position)
    return bool(token and token["link"])


def _phrase_at(text: str, position: int) -> Span | None:
    phrase = _PHRASE.match(text, position)
    if not phrase or _SENTENCE_WORD.search(phrase[0]):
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
    if kind in ("named_key", "glued_key"):
        return len(value) >= 10 and (looks_generated(value) or (is_linked and looks_chosen(value)))
    return is_number or looks_chosen(value)
