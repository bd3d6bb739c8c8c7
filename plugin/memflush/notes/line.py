"""An item's line, as we write it and as people leave it. An edit means what it looks like."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self
from urllib.parse import unquote

from memflush.language import any_of
from memflush.notes.item import LOOPS, Kind, Mark
from memflush.notes.markdown import escape, percent_encoded, unescape
from memflush.notes.relation import FIELD
from memflush.notes.strikes import has_strike, is_struck_out, standing, struck, unstruck
from memflush.notes.wrapping import BULLET, unwrapped
from memflush.text import fingerprint, one_line

_LINE = re.compile(
    rf"(?P<struck>~~)?(?P<bullet>{BULLET})(?:\[(?P<box>[ xX])\] )?(?P<words>.*)"
    rf"<!-- (?P<kind>{'|'.join(Kind)})(?P<fields> [^<>]*)-->"
    r"(?P<between>[^<>^]*)\^(?P<id>[a-z0-9]+)(?P<after>.*)"
)
_LINK = re.compile(rf" (?:{any_of(lambda x: x.wording.replaces)})\[\[[^\[\]]*#\^[a-z0-9]+\]\]")
_DROPPED = "~~dropped~~"


@dataclass(frozen=True)
class ItemLine:
    id: str
    kind: Kind
    words: str
    """Markdown."""
    marker: str
    """The fields in its comment, as they are spelled there."""
    link: str = ""
    """To the item that it replaces."""
    bullet: str = "- "
    box: str = ""
    """What is between the brackets, if it has a box."""
    afterword: str = ""
    """What a person has typed behind the comment."""

    @classmethod
    def of(cls, entry: str) -> Self | None:
        if "-->" not in entry or not (parts := _LINE.match(unwrapped(entry))):
            return None
        link = _LINK.search(parts["words"])
        words = _LINK.sub("", parts["words"], 1).strip()
        after = one_line(parts["between"] + parts["after"])
        if after.endswith("~~") and after.count("~~") == 1 and (parts["struck"] or words.startswith("~~")):
            words, after = struck(f"{words} {after}"), ""  # the whole line was selected
        kind, marker = Kind(parts["kind"]), parts["fields"].rstrip()
        return cls(
            parts["id"],
            kind,
            words,
            marker,
            link[0] if link else "",
            parts["bullet"],
            parts["box"] or "",
            after,
        )

    def __str__(self) -> str:
        box = f"[{self.box}] " if self.box else ""
        return f"{self.bullet}{box}{self.wording}{self.link} <!-- {self.kind}{self.marker} --> ^{self.id}"

    @property
    def wording(self) -> str:
        """All its Markdown. Written anew, the id comes last again, where Obsidian looks for it."""
        return f"{self.words} {self.afterword}".strip()

    @property
    def seal(self) -> str:
        """Of its wording, however that is wrapped."""
        return fingerprint("".join(self.wording.split()))

    @cached_property
    def fields(self) -> dict[str, str]:
        return parse_fields(self.marker)

    @cached_property
    def mark(self) -> Mark | None:
        """A strike or a box counts for more than the marker, since it is what a person sees and sets."""
        verdict = next((mark for mark in Mark if mark == self.fields.get("verdict")), None)
        if verdict in (Mark.DROPPED, Mark.RESOLVED) and has_strike(self.words) and not self.box.isspace():
            return verdict
        if self.box.strip() and self.kind in LOOPS:
            return Mark.RESOLVED
        if is_struck_out(self.words) or not self.wording:
            return Mark.DROPPED
        return Mark.EDITED if verdict is Mark.DROPPED else Mark.KEPT if verdict is Mark.RESOLVED else verdict

    @property
    def text(self) -> str:
        """Plain. Of a line that a verdict has dropped, none is left."""
        if self.mark is Mark.DROPPED:
            return "" if _DROPPED in self.words else unescape(unstruck(self.words))
        return unescape(unstruck(self.wording) if self.mark is Mark.RESOLVED else standing(self.wording))

    @property
    def remark(self) -> str:
        """What a person has written beside the words of a dropped item."""
        return standing(self.wording) if self.mark is Mark.DROPPED else ""

    @property
    def is_bare(self) -> bool:
        """Whether a drop has left nothing but the marker."""
        return self.wording == _DROPPED

    def judged(self, mark: Mark, text: str | None = None, **changed: str) -> Self:
        """With a verdict, and maybe a new text, `kind` or fields. Its bullet and its id stay."""
        kind = Kind(changed.pop("kind", self.kind))
        marker = render_fields(**parse_fields(FIELD.sub("", self.marker)) | {"verdict": mark} | changed)
        if mark is Mark.DROPPED:
            return replace(self, kind=kind, marker=marker, box="", words=_DROPPED, link="", afterword="")
        if text is None:
            marker += "".join(relations[0] for relations in FIELD.finditer(self.marker))
        words, box = self.wording if text is None else escape(text), self.box if kind is self.kind else ""
        if self.mark is Mark.RESOLVED and text is None:
            words = unstruck(words)
        if kind is Kind.TASK or (box and kind in LOOPS):
            box = "x" if mark is Mark.RESOLVED else " "
        elif mark is Mark.RESOLVED:
            words = struck(words)
        return replace(self, kind=kind, marker=marker, box=box, words=words, afterword="")

    def reopened(self, before: Self) -> Self:
        """Without the strike or the tick that closed it."""
        return replace(self, words=unstruck(self.words), box=before.box)


def render_fields(**fields: object) -> str:
    return "".join(f" {name}={percent_encoded(str(value))}" for name, value in fields.items() if value)


def parse_fields(text: str) -> dict[str, str]:
    return {name: unquote(value) for name, value in re.findall(r"(\w+)=(\S+)", text)}
