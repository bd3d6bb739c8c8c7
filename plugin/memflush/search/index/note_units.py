"""Any Markdown file to units: one for each item, list entry, paragraph, table row or turn of a dialogue."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from markdown_it import MarkdownIt

from memflush.language import language_of
from memflush.notes.format import WORDING, parse_day, parse_note
from memflush.notes.item import Item, Kind, Replacement
from memflush.notes.layout import chat_of_note
from memflush.notes.promoted import Sectioned
from memflush.notes.relation import Relation
from memflush.notes.strikes import is_struck_out, standing
from memflush.redaction import redact
from memflush.search.units import Unit, passages
from memflush.transcripts import read_dump

# Blocks only. Inline markup stays as written, or `__init__.py` would lose its underscores.
_MARKDOWN = MarkdownIt("commonmark", {"maxNesting": 100}).disable(
    ["inline", "html_block", "reference", "lheading", "code"]
)
_FRONT_MATTER = re.compile(r"---\n(?P<fields>\w[\w -]*:.*?\n)(?:---|\.\.\.)(?=\n|\Z)", re.DOTALL)
_UNCOMMENTED = r"(?:(?!<!--|-->).)*"
# An item's line that was commented out has its marker inside.
_CODE_OR_COMMENT = re.compile(
    rf"(`[^`\n]+`)|<!--{_UNCOMMENTED}(?:<!--[^<>\n]*--> \^{_UNCOMMENTED})*-->", re.DOTALL
)
_BLOCK_ID = re.compile(r" \^[a-z0-9]+$")
_LABEL = re.compile(r"\**([^\W\d_][\w.'-]{0,24}(?: [\w.'-]{1,24}){0,2})\**(?::\**(?:\s|$)|：)")
_ROLES = {"user", "assistant"}
_WRAPPED_WIDTH = 60
_LONGEST_HEADING = 120


@dataclass(frozen=True)
class _Block:
    line: int
    text: str
    level: int = 0
    """Of a heading; 0 for other text."""
    label: str = ""
    """What stands before a colon at the start of a line, and may be a speaker."""
    is_turn: bool = False
    """Whether it is known to be one, and to be all that its speaker said."""


class _Contents(NamedTuple):
    units: list[Unit]
    """In order."""
    items: dict[int, Item]
    """By line, as the relations are."""
    relations: dict[int, list[Relation]]
    disowned: list[Item]
    """Those that a person has dropped, or whose promoted copy they have struck out."""
    replacements: list[Replacement]


def read_note(text: str, path: str, modified: date) -> _Contents:
    """What the index holds of a file, without secrets."""
    place = PurePosixPath(path)
    day = parse_day(place.name) or parse_day(path) or _front_matter_day(text)
    note = parse_note(text, day or modified, chat_of_note(place))
    items = {line: replace(item, text=redact(item.text)) for line, item in note.items.items()}
    blank = Unit("", path, 0, day, chat=chat_of_note(place))
    units = list(_prose_units(_without_comments("\n".join(note.lines)), blank))
    for line, item in items.items():
        units += _item_units(item, path, line)
    relations = {
        line: [Relation(*map(redact, relation)) for relation in listed]
        for line, listed in note.relations.items()
        if items[line] == note.items[line]  # a secret is known by the words around it, which a relation lacks
    }
    struck = Sectioned.of(text.split("\n")).struck if "~~" in text else []
    disowned = [*note.dropped.values(), *(Item(id_, Kind.FACT, "", modified) for id_ in struck)]
    return _Contents(sorted(units, key=lambda unit: unit.line), items, relations, disowned, note.replacements)


def _item_units(item: Item, path: str, line: int) -> list[Unit]:
    section = WORDING[language_of(item.text)].section(item.kind)
    return [
        Unit(
            text,
            path,
            line,
            item.day,
            section,
            item.speaker,
            item.chat,
            item.agent,
            item.id,
            item.message or None,
        )
        for _, text in passages(item.text)
    ]


def _prose_units(text: str, blank: Unit) -> Iterator[Unit]:
    dump = read_dump(text)
    prose = list(_blocks(redact(dump.rest)))
    speakers = _speakers(prose)
    turns = [
        _Block(turn.line, f"{turn.speaker}: {redact(turn.text)}", label=turn.speaker, is_turn=True)
        for turn in dump.turns
    ]
    blocks = sorted([*prose, *turns], key=lambda block: block.line)
    headings: list[_Block] = []
    speaker = ""
    for block, following in pairwise([*blocks, None]):
        assert block is not None
        if block.level:
            headings = [*(above for above in headings if above.level < block.level), block]
            speaker = ""
            if not _is_passage(block, following):
                continue
        elif block.label in speakers:
            speaker = block.label
        titles = [heading.text[:_LONGEST_HEADING] for heading in headings]
        day = blank.day or parse_day(" ".join(reversed(titles)))
        said_by = block.label if block.is_turn else speaker
        for offset, passage in passages(block.text):
            if any(character.isalnum() for character in passage):
                line = block.line + offset
                yield replace(
                    blank, text=passage, line=line, day=day, heading=" › ".join(titles), speaker=said_by
                )


def _is_passage(heading: _Block, following: _Block | None) -> bool:
    """A heading is found through the text under it, unless it has none or is a text itself."""
    is_empty = following is None or 0 < following.level <= heading.level
    is_only_a_date = not any(character.isalpha() for character in heading.text)
    return (is_empty and not is_only_a_date) or len(heading.text) > _LONGEST_HEADING


def _speakers(blocks: list[_Block]) -> set[str]:
    """Labels that keep taking turns. "Port: 8080" has a label, and no speaker."""
    labels = [block.label for block in blocks if block.label]
    turns = Counter(label for label, following in pairwise([*labels, ""]) if label != following)
    return {label for label, count in turns.items() if count > 1 or label.casefold() in _ROLES}


def _blocks(text: str) -> Iterator[_Block]:
    if front := _FRONT_MATTER.match(text):
        yield _Block(2, front["fields"])
        text = "\n" * front[0].count("\n") + text[front.end() :]
    for opening, token in pairwise([None, *_MARKDOWN.parse(text)]):
        if not token or not token.map:
            continue
        line = token.map[0] + 1
        if token.type == "fence":
            yield _Block(line + 1, token.content)
        elif token.type == "inline" and opening and opening.type == "heading_open":
            yield _Block(line, token.content, level=len(opening.markup))
        elif token.type == "inline":
            yield from _statements(token.content, line, in_list=token.level > 1)


def _statements(paragraph: str, first_line: int, *, in_list: bool) -> Iterator[_Block]:
    """People put one thought on a line and no blank line between; only wrapped lines belong together."""
    lines = [_BLOCK_ID.sub("", line.strip()) for line in paragraph.split("\n")]
    lines = ["" if is_struck_out(line) else standing(line) if "~~" in line else line for line in lines]
    starts = [n for n in range(len(lines)) if n == 0 or not _continues(lines[n - 1], lines[n])]
    for start, end in pairwise([*starts, len(lines)]):
        label = None if in_list else _LABEL.match(lines[start])
        yield _Block(first_line + start, "\n".join(lines[start:end]), label=label[1] if label else "")


def _continues(previous: str, line: str) -> bool:
    if _LABEL.match(line) or previous.endswith(tuple(".!?|。！？")):
        return False
    return len(previous) >= _WRAPPED_WIDTH


def _without_comments(text: str) -> str:
    return _CODE_OR_COMMENT.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)


def _front_matter_day(text: str) -> date | None:
    front = _FRONT_MATTER.match(text)
    field = front and re.search(r"^(?:date|created):.*", front["fields"], re.MULTILINE)
    return parse_day(field[0]) if field else None
