"""Markdown with `~~` in it: what is struck out, and what still stands."""

import re

from memflush.language import any_whole
from memflush.language.phrases import plain
from memflush.text import one_line

_LITERAL = r"\\.|`[^`]+`"
_STRIKE = re.compile(rf"({_LITERAL})|~~((?>{_LITERAL}|.)+?)~~(?!~)")
_EPITAPH = re.compile(any_whole(lambda x: x.stances.epitaphs))


def standing(markdown: str) -> str:
    """Without what is struck out."""
    return one_line(_STRIKE.sub(lambda part: part[1] or "", markdown) if "~~" in markdown else markdown)


def has_strike(markdown: str) -> bool:
    return "~~" in markdown and standing(markdown) != one_line(markdown)


def is_struck_out(markdown: str) -> bool:
    """All of it, but for a remark such as "no longer true". Other words are what it says now."""
    if not has_strike(markdown):
        return False
    rest, remarks = _EPITAPH.subn(" ", plain(standing(markdown)))
    return not (re.search(r"\w", rest) if remarks else rest)


def unstruck(markdown: str) -> str:
    return one_line(_STRIKE.sub(lambda part: part[1] or part[2], markdown))


def struck(markdown: str) -> str:
    return f"~~{unstruck(markdown).removeprefix('~~').removesuffix('~~').strip()}~~"
