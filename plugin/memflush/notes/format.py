"""The format of a daily note: rendering a flush as a block, and reading the blocks back."""

import base64
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from urllib.parse import unquote

from memflush.language import LANGUAGES, language_of
from memflush.notes.item import LOOPS, PROJECT, Item, Kind, Mark, Replacement
from memflush.notes.markdown import escape, percent_encoded, unescape
from memflush.notes.promoted import PROMOTED
from memflush.notes.relation import FIELD, Relation, relations_in, render_relations
from memflush.text import fingerprint, one_line

VERSION = 1
"""Of a block of items. A block of replacements is version 2."""

_ID_LENGTH = 8
_BLOCK = re.compile(r"#{1,6} .*<!-- memflush:\d+(?P<fields>[^<>]*)-->\s*")
_MARKER = re.compile(rf" <!-- (?P<kind>{'|'.join(Kind)})(?P<fields> [^<>]*)-->\s+\^(?P<id>[a-z0-9]+)\s*$")
_REPLACEMENTS = "## Replacements <!-- memflush:2 -->"
_REPLACEMENT = re.compile(r"<!-- replacement old=(?P<old>[a-z0-9]+) new=(?P<new>[a-z0-9]+) -->")
_BULLET = re.compile(r"(?P<dash>\s*[-*+] )(?:\[(?P<box>[ xX])\] )?")
_COPIES = re.compile(r"<!-- (?:openclaw:dreaming:\S*?|memflush:promoted:)(start|end) -->")
_LINK_TO_ITEM = re.compile(r"\[\[[^\[\]]*#\^[a-z0-9]+\]\]")
_STRUCK = re.compile(r"~~(.*)~~")
_LONGEST_PROJECT = 60

WORDING = {language.code: language.wording for language in LANGUAGES}
_LABELS = "|".join(label for w in WORDING.values() for label in (w.why, w.until, w.due, w.project, w.by))
_DETAIL = re.compile(rf"(?<=[.!?。！？…]) (?:{_LABELS})")
_REPLACES = re.compile(
    rf" (?:{'|'.join(wording.replaces for wording in WORDING.values())})\[\[[^\[\]]*#\^[a-z0-9]+\]\]$"
)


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
    """Their lines keep the marker, and none of the text."""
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


def render_block(block: Block) -> list[str]:
    first = block.items[0]
    fields = _render_fields(agent=first.agent, session=first.session, items=len(block.items))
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
    text = escape(item.text)
    if replaced_day:
        text += f" {WORDING[language_of(item.text)].replaces}[[{replaced_day}#^{item.replaces}]]"
    speaker = item.speaker if item.speaker != "owner" else None
    fields = _render_fields(m=item.message, by=speaker, until=item.until, replaces=item.replaces)
    fields += render_relations(relations, item.text)
    return f"- {_box(item.kind, is_ticked=False)}{text} <!-- {item.kind}{fields} --> ^{item.id}"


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


def parse_note(text: str, day: date, chat: str) -> Note:
    """Split any Markdown file into our items and everything else."""
    lines = text.split("\n")
    items: dict[int, Item] = {}
    marks: dict[int, Mark] = {}
    relations: dict[int, tuple[Relation, ...]] = {}
    block: dict[str, str] = {}
    replacements = []
    missing = 0
    for index in _copied_lines(lines):
        lines[index] = ""
    for index, line in enumerate(lines):
        if heading := _BLOCK.fullmatch(line):
            block = _parse_fields(heading["fields"])
            missing = int(block["items"]) if block.get("items", "").isdecimal() else 0
        elif (item := _parse_item(line, day, chat, block)) and not _is_torn(lines, index, item):
            items[index + 1] = item
            missing -= 1
            if mark := _mark_of(line):
                marks[index + 1] = mark
            if listed := relations_in(line.rpartition("<!--")[2], item.text):
                relations[index + 1] = listed
        elif link := _REPLACEMENT.search(line):
            replacements.append(Replacement(link["old"], link["new"]))
        elif not (missing > 0 and (line.startswith("### ") or _is_torn(lines, index))):
            continue
        lines[index] = ""
    dropped = {number: items.pop(number) for number, mark in marks.items() if mark is Mark.DROPPED}
    return Note(items, lines, dropped, marks, relations, replacements)


def items_marked(text: str, signs: Iterable[str], day: date, chat: str) -> list[Item]:
    """The items, even dropped ones, whose lines hold one of these ids or keys. It parses no other line."""
    wanted = re.compile("|".join(map(re.escape, signs)))
    if not wanted.search(text):
        return []
    note = parse_note("\n".join(line if wanted.search(line) else "" for line in text.split("\n")), day, chat)
    return list((note.items | note.dropped).values())


def own_id(line: str) -> str | None:
    """If it is an item's line."""
    marker = _MARKER.search(line) if "-->" in line else None
    return marker["id"] if marker else None


def ids_in(line: str) -> list[str]:
    """Of the item whose line or promoted copy it is, or of the two that it says replace each other."""
    if link := _REPLACEMENT.search(line):
        return [link["old"], link["new"]]
    copy = PROMOTED.search(line) if "#^" in line else None
    return [id_] if (id_ := own_id(line) or (copy and copy["seal"] and copy["id"])) else []


def restyle(line: str, mark: Mark, text: str | None = None, **changed: str) -> str:
    """An item's line with a verdict, and maybe a new text, `kind` or fields. Its bullet and its id stay."""
    bullet, marker = _BULLET.match(line), _MARKER.search(line)
    if not bullet or not marker:
        raise ValueError("the line is no item")
    shown, link = _split(line[bullet.end() : marker.start()])
    shown = shown if text is None else escape(text)
    kind = Kind(changed.pop("kind", marker["kind"]))
    box = _box(kind, is_ticked=mark is Mark.RESOLVED)
    if mark is Mark.DROPPED:
        box, shown, link = "", "~~dropped~~", ""
    elif mark is Mark.RESOLVED and not box:
        shown = f"~~{shown}~~"
    fields = _render_fields(**_parse_fields(FIELD.sub("", marker["fields"])) | {"verdict": mark} | changed)
    if text is None and mark is not Mark.DROPPED:
        fields += "".join(relations[0] for relations in FIELD.finditer(marker["fields"]))
    return f"{bullet['dash']}{box}{shown}{link} <!-- {kind}{fields} --> ^{marker['id']}"


def _box(kind: Kind, *, is_ticked: bool) -> str:
    return "" if kind is not Kind.TASK else "[x] " if is_ticked else "[ ] "


def _split(body: str) -> tuple[str, str]:
    """The Markdown of an item's text, and the link to what it replaces."""
    body = body.strip()
    link = _REPLACES.search(body)
    shown = body[: link.start()] if link else body
    struck = _STRUCK.fullmatch(shown)
    return struck[1] if struck else shown, link[0] if link else ""


def _mark_of(line: str) -> Mark | None:
    """A box says whether a task is done, whatever the marker says, since people tick it in an editor."""
    bullet, marker = _BULLET.match(line), _MARKER.search(line)
    verdict = _parse_fields(marker["fields"]).get("verdict") if marker else None
    if bullet and bullet["box"] and marker and marker["kind"] in LOOPS and verdict != Mark.DROPPED:
        if bullet["box"] != " ":
            return Mark.RESOLVED
        verdict = Mark.KEPT if verdict == Mark.RESOLVED else verdict
    return next((mark for mark in Mark if mark == verdict), None)


def _is_torn(lines: list[str], index: int, item: Item | None = None) -> bool:
    """In a block that lacks items, a last line with no line end is a write that was cut short."""
    return index == len(lines) - 1 and (item is None or len(item.id) < _ID_LENGTH)


def _parse_item(line: str, day: date, chat: str, block: Mapping[str, str]) -> Item | None:
    bullet = _BULLET.match(line)
    marker = _MARKER.search(line)
    if not bullet or not marker:
        return None
    fields = _parse_fields(marker["fields"])
    return Item(
        id=marker["id"],
        kind=Kind(marker["kind"]),
        text=unescape(_split(line[bullet.end() : marker.start()])[0]),
        day=day,
        message=fields.get("m", ""),
        speaker=fields.get("by", "owner"),
        agent=block.get("agent", "main"),
        chat=chat,
        session=block.get("session", ""),
        until=parse_day(fields.get("until", "")),
        replaces=fields.get("replaces"),
        resolved=_mark_of(line) is Mark.RESOLVED,
        approved=fields.get("verdict") in (Mark.KEPT, Mark.EDITED),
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
                inside = range(start + 1, index)
                is_ours = "memflush:" in marker[0]
                # A line that the user has added to our section is their own note.
                yield from (at for at in inside if not is_ours or _LINK_TO_ITEM.search(lines[at]))
                yield from (start, index)
                start = None


def _render_fields(**fields: object) -> str:
    return "".join(f" {name}={percent_encoded(str(value))}" for name, value in fields.items() if value)


def _parse_fields(text: str) -> dict[str, str]:
    return {name: unquote(value) for name, value in re.findall(r"(\w+)=(\S+)", text)}
