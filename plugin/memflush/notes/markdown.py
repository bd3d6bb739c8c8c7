"""Plain text to inline Markdown and back, so that what was said can never act as markup."""

import html
import re

from memflush.text import clean, one_line

_PUNCTUATION = r"[!-/:-@\[-`{-~]"
# A code span reads better than its escaped form, and is kept unless it could fool a line-based reader.
_HARMLESS_CODE = r"(?<!`)`(?:(?!&#)[^`<\[\\%])+`(?!`)"
_MARKUP = "|".join(
    [
        r"[`*\[]",
        rf"\\(?={_PUNCTUATION}|$)",
        r"<(?=[A-Za-z/!?]|[^\s<>]*@)",
        r"(?<=<)!",  # the host finds its markers by searching for the bare characters
        r"(?<![^\W_])_|_(?![^\W_])",
        r"&(?=#?\w+;)",
        r"(?<=%)%|~(?=~)|(?<=~)~",
        r"(?<!\S)[#^]",
        r"^[>+=~-]",
    ]
)
_TO_ESCAPE = re.compile(f"({_HARMLESS_CODE})|{_MARKUP}")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?=\s|$)")
_ESCAPED = re.compile(rf"\\({_PUNCTUATION})|&#\d{{1,7}};")


def escape(text: str) -> str:
    """One line of Markdown that renders as the text."""
    escaped = _TO_ESCAPE.sub(lambda match: match[1] or "\\" + match[0], one_line(clean(text)))
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)


def percent_encoded(value: str) -> str:
    """For a marker: nothing is left that could end a field or the comment. Letters stay readable."""
    return re.sub(
        r"[^\w-]|-(?=-)", lambda match: "".join(f"%{byte:02X}" for byte in match[0].encode()), value
    )


def unescape(markdown: str) -> str:
    return _ESCAPED.sub(lambda match: match[1] or clean(html.unescape(match[0])), markdown)
