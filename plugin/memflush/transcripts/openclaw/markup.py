"""Tagged text in a message: a model's reasoning, and the blocks that plugins put around a user's words."""

import re
from dataclasses import dataclass
from enum import Enum, auto

_REASONING_TAG = (
    r"<\s{0,8}(?P<closes>/?)\s{0,8}"
    r"(?:(?:antml:|mm:)?(?:think(?:ing)?|thought|reasoning)|antthinking|internal|(?P<final>final))"
    r"(?:\s[^<>]{0,200}?)?(?P<empty>/?)>"
)
_CODE = r"^ {0,3}(?P<fence>`{3,}+(?![^\n`]*+`)|~{3,}+)(?s:.*?)(?:^ {0,3}(?P=fence)|\Z)|(?<!`)`++[^`\n]*+`++"
_IN_REASONING = re.compile(_REASONING_TAG, re.IGNORECASE)
_IN_ANSWER = re.compile(f"(?P<code>{_CODE})|{_REASONING_TAG}", re.IGNORECASE | re.MULTILINE)

_NAME = r"[A-Za-z][\w:.-]{0,60}+"
_OPENING = re.compile(rf"<({_NAME})(?:\s[^<>]{{0,500}})?>")
_LAST_CLOSING = re.compile(rf"</({_NAME})>\Z")
_ATTACHMENT = re.compile(r'<file name="[^"]*" mime="')
_RECALL_NAME = re.compile(r"mem(?:or|os|\d|[_-]|$)|recall|remember|relevant|retriev|.[_-](?:context|profile)")
_REQUEST_NAME = re.compile(
    r"(?:(?:user|my|output)[_-])?(?:task|instruction|request|question|query|prompt|goal|requirement"
    r"|constraint|rule|decision|example|format|input|spec|plan|step|todo|important)s?"
)
_HTML_NAME = re.compile(
    r"html|head|body|main|div|span|section|article|header|footer|nav|form|button|label|select|table|tr|td"
    r"|[uo]l|li|h[1-6]|[abip]|em|strong|pre|code|script|style|svg|template|details|blockquote"
)
_NEARBY = 500
"""How far from a block the user's words are searched for a mention of it."""


class Author(Enum):
    USER = auto()
    PLUGIN = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Element:
    name: str
    start: int
    end: int


def without_reasoning(text: str) -> str:
    """An unclosed tag hides the rest, and an unopened one what came before. Tags in code are text."""
    kept: list[str] = []
    at = depth = 0
    while found := (_IN_REASONING if depth else _IN_ANSWER).search(text, at):
        is_code = not depth and found["code"]
        if not depth:
            kept.append(text[at : found.end() if is_code else found.start()])
        at = found.end()
        if is_code or found["empty"]:
            continue
        if found["final"]:
            depth = depth if found["closes"] or _is_mention(text, at) else 0
        elif not found["closes"]:
            depth += 1
        elif depth:
            depth -= 1
        else:
            kept.clear()
    return "".join(kept if depth else [*kept, text[at:]]).strip()


def element_at(text: str, start: int) -> Element | None:
    opening = _OPENING.match(text, start)
    if not opening or (end := text.find(f"</{opening[1]}>", opening.end())) < 0:
        return None
    return Element(opening[1], start, end + len(f"</{opening[1]}>"))


def element_before(text: str, end: int) -> Element | None:
    closing = _LAST_CLOSING.search(text, max(0, end - 70), end)
    if not closing:
        return None
    start = closing.start()
    while (start := text.rfind(f"<{closing[1]}", 0, start)) >= 0:
        if (opening := _OPENING.match(text, start)) and opening[1] == closing[1]:
            return Element(closing[1], start, end)
    return None


def author_of(element: Element, text: str) -> Author:
    """Who wrote an element at either end of a user's message.

    A plugin's block stands apart, and the user does not speak of it, having never seen it.
    """
    name = element.name.lower()
    if _REQUEST_NAME.fullmatch(name) or _HTML_NAME.fullmatch(name):
        return Author.USER
    if _ATTACHMENT.match(text, element.start):
        return Author.UNKNOWN
    before = text[max(0, element.start - _NEARBY) : element.start]
    after = text[element.end : element.end + _NEARBY]
    words = re.sub(r"<[^<>]*>", " ", f"{before} {after}").lower()
    is_discussed = before.rstrip().endswith((":", "\uff1a")) or any(
        word in words for word in ("xml", "html", name)
    )
    if _RECALL_NAME.search(name):
        return Author.UNKNOWN if is_discussed else Author.PLUGIN
    neighbours = before.rpartition("\n")[2].rpartition("]")[2] + after.partition("\n")[0]
    is_in_a_sentence = bool(neighbours.strip()) and not {"_", "-"} & set(name)
    return Author.USER if is_discussed or is_in_a_sentence or not words.strip() else Author.UNKNOWN


def _is_mention(text: str, after_final: int) -> bool:
    """Whether reasoning only speaks of `<final>`. Otherwise that tag ends it, closed or not."""
    following = _IN_REASONING.search(text, after_final)
    return bool(following and not (following["final"] and following["closes"]))
