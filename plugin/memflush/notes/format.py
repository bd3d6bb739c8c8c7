"""The format of a daily note: rendering a flush as a block, and reading the blocks back."""

import base64
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, time
from itertools import pairwise

from memflush.language import LANGUAGES, language_of
from memflush.notes.item import BEFORE_A_DETAIL, PROJECT, Item, Kind, Mark, Replacement
from memflush.notes.layout import distance_from_home
from memflush.notes.line import ItemLine, parse_fields, render_fields
from memflush.notes.markdown import escape
from memflush.notes.promoted import PromotedLine
from memflush.notes.relation import Relation, relations_in, render_relations
from memflush.notes.wrapping import entries_by_line, revealed, unwrapped
from memflush.text import fingerprint, one_line

VERSION = 1
"""Of a block of items. A block of replacements is version 2."""

_ID_LENGTH = 8
_BLOCK = re.compile(r"#{1,6} .*<!-- memflush:\d+(?P<fields>[^<>]*)-->\s*")
_REPLACEMENTS = "## Replacements <!-- memflush:2 -->"
_REPLACEMENT = re.compile(r"<!-- replacement old=(?P<old>[a-z0-9]+) new=(?P<new>[a-z0-9]+) -->")
_COPIES = re.compile(r"<!-- (?:openclaw:dreaming:\S*?|memflush:promoted:)(start|end) -->")
_CONFLICT = re.compile(r"(?:<{7}|\|{7}|>{7}) .*|={7}")
_HALF_A_MARKER = re.compile(
    rf"- .* <(?:!-{{0,2}}|!-- [a-z_]*|!-- (?:{'|'.join(Kind)}) [^<>]*(?:> ?|> \^[a-z0-9]{{0,7}})?)?"
)
_CUT_SHORT = " <!-- memflush:2 cut short -->"
_LONGEST_PROJECT = 60

WORDING = {language.code: language.wording for language in LANGUAGES}
_LABELS = "|".join(label for w in WORDING.values() for label in (w.why, w.until, w.due, w.project, w.by))
_DETAIL = re.compile(f"{BEFORE_A_DETAIL}(?:{_LABELS})")


def statement_in(text: str) -> str:
    """An item's text up to its reason, end date, project or source."""
    return _DETAIL.split(text, 1)[0]


def compose(
    text: str,
    *,
    why: str = "",
    owner: str = "",
    until: date | None = None,
    due: date | None = None,
    project: str = "",
    by: str = "",
) -> str:
    """An item's text followed by those details that it does not state itself."""
    wording = WORDING[language_of(text)]
    details = [(wording.why, why), (wording.owner, owner), (wording.until, str(until or ""))]
    added = [label + detail for label, detail in details if detail.casefold() not in text.casefold()]
    read_back = [(wording.due, str(due or "")), (wording.project, project), (wording.by, by)]
    added += [label + detail for label, detail in read_back if detail]
    if not added:
        return text
    return " ".join(part if part[-1] in ".!?。！？…" else part + wording.full_stop for part in [text, *added])


def with_project(text: str, project: str) -> str:
    """The text with this project in place of its own, or with none."""
    return compose(PROJECT.sub("", text), project=project_name(project))


def project_name(name: str) -> str:
    """As it can be read back from a text: short, and with no end of a sentence in it."""
    return one_line(re.sub(r"[.。](?= |$)", " ", one_line(name)[:_LONGEST_PROJECT]))


@dataclass(frozen=True)
class Block:
    """The items of one flush that were said on one day in one chat."""

    at: time
    title: str
    items: tuple[Item, ...]
    replaced_days: Mapping[str, date]
    """The day of each item that one of these replaces, for the link to it."""
    lines: Mapping[str, str] = field(default_factory=dict)
    """By id, the lines of items that are written already, and move here as they are."""
    relations: Mapping[str, Sequence[Relation]] = field(default_factory=dict)
    """By id."""
    cues: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By id. They stand in a file of their own."""


@dataclass(frozen=True)
class Note:
    items: dict[int, Item]
    """By line number, from 1."""
    lines: list[str]
    """The rest, line for line. Items, our headings and copies of memories are blanked out."""
    dropped: dict[int, Item]
    """By a verdict, which leaves no text, or struck out by hand."""
    entries: dict[int, str]
    """Of both, as they stand in the file."""
    marks: dict[int, Mark]
    relations: dict[int, tuple[Relation, ...]]
    """Of the items that have some, and whose text is as it was written."""
    replacements: list[Replacement]


def item_id(message_key: str, text: str) -> str:
    """The same for the same finding, so that writing it again can be recognised."""
    return base64.b32encode(bytes.fromhex(fingerprint(message_key, text, size=5))).decode().lower()


def was_reworded(id_: str, message_key: str, text: str) -> bool:
    """An id comes from the text as it was first written, so this sees an edit made in any editor."""
    return id_ != item_id(message_key, text)


def foremost(copies: Sequence[tuple[str, Item]]) -> tuple[int, Item]:
    """Of the lines of one id, each with its path: which one speaks for all, and the item that it makes.

    A person's wording comes before ours. Only the original line knows when and where it was said.
    """
    places = sorted(range(len(copies)), key=lambda at: distance_from_home(copies[at][0], copies[at][1].day))
    items = [item for _, item in copies]
    chosen = max(places, key=lambda at: was_reworded(items[at].id, items[at].message, items[at].text))
    original = items[places[0]]
    return chosen, replace(items[chosen], day=original.day, agent=original.agent, session=original.session)


def render_block(block: Block) -> list[str]:
    first = block.items[0]
    fields = render_fields(agent=first.agent, session=first.session, items=len(block.items))
    lines = [f"## {block.at:%H:%M} · {block.title} <!-- memflush:{VERSION}{fields} -->"]
    wording = WORDING[language_of(" ".join(item.text for item in block.items))]
    for kind in Kind:
        if items := [item for item in block.items if item.kind is kind]:
            lines += ["", f"### {wording.section(kind)}"]
            for item in items:
                replaced_day = block.replaced_days.get(item.replaces or "")
                relations = block.relations.get(item.id, ())
                lines.append(block.lines.get(item.id) or render_item(item, replaced_day, relations))
    return lines


def render_item(item: Item, replaced_day: date | None = None, relations: Sequence[Relation] = ()) -> str:
    label = WORDING[language_of(item.text)].replaces
    link = f" {label}[[{replaced_day}#^{item.replaces}]]" if replaced_day else ""
    speaker = item.speaker if item.speaker != "owner" else None
    marker = render_fields(m=item.message, by=speaker, until=item.until, replaces=item.replaces)
    marker += render_relations(relations, item.text)
    box = " " if item.kind is Kind.TASK else ""
    return str(ItemLine(item.id, item.kind, escape(item.text), marker, link, box=box))


def restyle(entry: str, mark: Mark, text: str | None = None, **changed: str) -> str:
    """An item's line with a verdict, and maybe a new text, `kind` or fields."""
    if not (line := ItemLine.of(entry)):
        raise ValueError("the line is no item")
    return str(line.judged(mark, text, **changed))


def with_replacements(lines: list[str], pairs: Iterable[tuple[Item, Item]]) -> list[str]:
    """A note with a line at its end for each old item and its successor. It holds none of their words."""
    added = [
        f"- [[{new.day}#^{new.id}]] {WORDING[language_of(new.text)].replaces}[[{old.day}#^{old.id}]]"
        f" <!-- replacement old={old.id} new={new.id} -->"
        for old, new in pairs
    ]
    added = [line for line in added if line not in lines]
    is_open = bool(lines and _REPLACEMENT.search(lines[-1]))
    return [*lines, *([] if is_open or not added else ["", _REPLACEMENTS, ""]), *added]


def closing_of_stub(text: str) -> str:
    """For an item's line that was cut short, and whose rest went with the journal.

    Once a block follows, it would pass for a person's own line, and the item for a repeat of that.
    """
    return _CUT_SHORT if _HALF_A_MARKER.fullmatch(text.rpartition("\n")[2]) else ""


def parse_note(text: str, day: date, chat: str, wanted: Callable[[int, str], object] | None = None) -> Note:
    """Split any Markdown file into our items and everything else.

    Parsing items is the cost of it, so `wanted` can choose among them, by line number and entry.
    """
    lines = text.split("\n")
    for index in _copied_lines(lines):
        lines[index] = ""
    note = Note({}, lines, {}, {}, {}, {}, [])
    block: dict[str, str] = {}
    missing, has_conflict = 0, "<<<<<<< " in text
    for number, entry in entries_by_line(lines).items():
        # In a block that lacks items, a last line with no line end is a write that was cut short.
        plain, rest, is_last = unwrapped(entry), "", number == len(lines)
        if heading := _BLOCK.fullmatch(plain):
            block = parse_fields(heading["fields"])
            missing = int(block["items"]) if block.get("items", "").isdecimal() else 0
        elif link := _REPLACEMENT.search(plain):
            note.replacements.append(Replacement(link["old"], link["new"]))
        elif entry.endswith(_CUT_SHORT):
            pass
        elif wanted and not wanted(number, entry):
            continue
        elif (line := ItemLine.of(plain)) and not (is_last and _is_cut_short(line)):
            _add(note, number, line, _item_of(line, day, chat, block))
            note.entries[number] = revealed(entry)
            missing, rest = missing - 1, line.remark and line.bullet + line.remark
        elif not (missing > 0 and (plain.startswith("### ") or is_last)) and not (
            has_conflict and _CONFLICT.fullmatch(plain)
        ):
            continue
        wraps = entry.count("\n")
        lines[number - 1 : number + wraps] = [rest, *[""] * wraps]
    return note


def items_marked(
    text: str, signs: Iterable[str], day: date, chat: str, *, dropped: bool = True
) -> list[Item]:
    """The items whose lines hold one of these ids or keys. It parses no other item."""
    sought = re.compile("|".join(map(re.escape, signs)))
    if not sought.search(text):
        return []
    note = parse_note(text, day, chat, lambda number, entry: sought.search(entry))
    return list((note.items | note.dropped if dropped else note.items).values())


def places_of(item_id: str, entries: list[str]) -> list[int]:
    """Where the item stands among a note's entries."""
    copied = set(_copied_lines(entries))
    lines = ((at, ItemLine.of(entry)) for at, entry in enumerate(entries) if item_id in entry)
    return [at for at, line in lines if line and line.id == item_id and at not in copied]


def marked_in(entry: str) -> ItemLine | None:
    """Also a line that has lost its bullet. It is no item then, but has the item's words."""
    return ItemLine.of(f"- {unwrapped(entry)}")


def ids_in(entry: str) -> list[str]:
    """Of the item whose line or promoted copy it is, or of the two that it says replace each other."""
    if link := _REPLACEMENT.search(unwrapped(entry)):
        return [link["old"], link["new"]]
    line = marked_in(entry) or PromotedLine.of(entry)
    return [line.id] if line else []


def _is_cut_short(line: ItemLine) -> bool:
    return len(line.id) < _ID_LENGTH or line.afterword == "\ufffd"


def _add(note: Note, number: int, line: ItemLine, item: Item) -> None:
    (note.dropped if line.mark is Mark.DROPPED else note.items)[number] = item
    if line.mark:
        note.marks[number] = line.mark
    if line.mark is not Mark.DROPPED and (listed := relations_in(line.marker, item.text)):
        note.relations[number] = listed


def _item_of(line: ItemLine, day: date, chat: str, block: Mapping[str, str]) -> Item:
    fields = line.fields
    return Item(
        id=line.id,
        kind=line.kind,
        text=line.text,
        day=day,
        message=fields.get("m", ""),
        speaker=fields.get("by", "owner"),
        agent=block.get("agent", "main"),
        chat=chat,
        session=block.get("session", ""),
        until=parse_day(fields.get("until", "")),
        replaces=fields.get("replaces"),
        resolved=line.mark is Mark.RESOLVED,
        approved=line.mark in (Mark.KEPT, Mark.EDITED),
        pinned="pin" in fields,
        despite=fields.get("despite", ""),
    )


def parse_day(text: str) -> date | None:
    """The first valid YYYY-MM-DD in a text, such as a file name."""
    for match in re.finditer(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)", text):
        try:
            return date.fromisoformat(match[0])
        except ValueError:
            continue
    return None


def _copied_lines(lines: list[str]) -> Iterator[int]:
    """The host's dreaming blocks and our promoted lines. Both repeat what a daily note says."""
    start = None
    for index, line in enumerate(lines):
        if marker := _COPIES.search(line):
            if marker[1] == "start":
                start = index
            elif start is not None:
                is_ours = "memflush:" in marker[0]
                numbered = entries_by_line(lines[start + 1 : index])
                for number, following in pairwise([*numbered, index - start]):
                    # A line that the user has added to our section is their own note.
                    if not is_ours or PromotedLine.of(numbered[number]):
                        yield from range(start + number, start + following)
                yield from (start, index)
                start = None
