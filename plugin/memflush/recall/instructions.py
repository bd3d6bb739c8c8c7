"""The standing rules: a block that is fixed for a session, and the amendments that ride with each message.

A new, replaced or expired rule leaves the block as it is. One that a person drops, forgets or edits changes
it at once, at the price of the cache, since its old words are kept nowhere.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

from memflush.audience import PRIVATE, Viewer
from memflush.config.settings import RecallSettings
from memflush.journal import Journal, context
from memflush.message import BoundaryKind
from memflush.notes.format import was_reworded
from memflush.notes.item import Item
from memflush.recall.brief import enclosed
from memflush.recall.precedence import Precedence, RankedRule, for_session, not_in, ranked
from memflush.recall.snapshot import PromptLine, PromptSnapshot
from memflush.search.index import Index
from memflush.search.index.retractions import as_of
from memflush.search.units import IndexedItem
from memflush.text import one_line
from memflush.tokens import count_tokens

_LEAD = "The user's standing instructions. Follow them unasked; what the user says later overrides them."
_CHAT_LEAD = "This chat's standing instructions. Follow them here unasked; what is said later overrides them."
_AMENDMENT_LEAD = "Changes to the standing instructions. Follow these; the current message overrides them."
_MORE = "Not shown: {} more, which memflush_search finds."
_MOST_TRIED = 400


@dataclass(frozen=True)
class Section:
    """Lines in one frame."""

    lead: str = ""
    lines: Sequence[PromptLine] = ()
    more: int = 0
    """How many it owns up to lacking."""

    @property
    def text(self) -> str:
        closing = [_MORE.format(self.more)] if self.more else []
        return enclosed(self.lead, [*(line.text for line in self.lines), *closing])

    @property
    def marks(self) -> set[str]:
        return {line.mark for line in self.lines}


@dataclass(frozen=True)
class Instructions:
    block: Section = field(default_factory=Section)
    amendments: Section = field(default_factory=Section)
    unfitted: Sequence[Item] = ()
    """The rules that a new block has no room for."""


class StandingRules:
    def __init__(
        self, settings: RecallSettings, journal: Journal, index: Index, today: Callable[[], date]
    ) -> None:
        self._settings = settings
        self._journal = journal
        self._index = index
        self._today = today

    def given(self, viewer: Viewer, session: str | None, prompt: str, files: str) -> Instructions:
        """`files` is the text that the host loads anyway. With no session, the block is chosen afresh."""
        if not self._settings.standing_tokens:
            return Instructions()
        cycle = context.cycle_of(self._journal, session) if session else None
        snapshot = cycle and PromptSnapshot(self._journal, "rules", cycle, viewer)
        # Like the handoff, it waits for a compaction's flush. Asked first, so the notes have all of that.
        is_final = cycle and (
            cycle.began_with is not BoundaryKind.COMPACTION or context.has_landed(self._journal, cycle)
        )
        self._index.refresh_notes(glance=True)
        # What the owner laid down in a group is that group's rule, and none of their private sessions'.
        chats = frozenset([PRIVATE]) if viewer.chats is None else viewer.chats
        own = Viewer(chats, viewer.agent)
        entries = self._index.items(own)
        rules = not_in(files, ranked(entries, context.said_again(self._journal, own), self._today()))
        said = context.user_turns(self._journal, session, own) if session else []
        apt = for_session(rules, "\n".join([*said, prompt]))
        lead = _LEAD if PRIVATE in chats else _CHAT_LEAD
        if cycle and snapshot and snapshot.marks is not None:
            by_id = {entry.item.id: entry for entry in entries}
            standing = [by_id[mark] for mark in snapshot.marks if mark in by_id]
            block = Section(
                lead, [self._line(each.item, "chosen for this session") for each in standing], snapshot.more
            )
            known = {*snapshot.marks, *snapshot.unfitted}
            pinned = {rule.item.id for rule in apt if rule.precedence is Precedence.PINNED} - block.marks
            new = [rule for rule in apt if rule.item.id not in known or rule.item.id in pinned]
            return Instructions(block, self._amendments(standing, new, by_id, cycle))
        lines = [self._line(rule.item, rule.precedence) for rule in apt]
        block = _filled(lead, lines, len(rules), self._settings.standing_tokens)
        marks = block.marks
        unfitted = [rule.item for rule in apt if rule.item.id not in marks]
        if snapshot and is_final:
            snapshot.take(block.lines, self._today(), (item.id for item in unfitted), block.more)
        return Instructions(block, unfitted=unfitted)

    def _line(self, item: Item, reason: str) -> PromptLine:
        # With no date or id, which would take the room of every second rule.
        return PromptLine(item.id, one_line(f"- {as_of(item.text, item.day, self._today())}"), reason)

    def _amendments(
        self,
        standing: Sequence[IndexedItem],
        new: Iterable[RankedRule],
        by_id: Mapping[str, IndexedItem],
        cycle: context.Cycle,
    ) -> Section:
        ended = [entry for entry in standing if not entry.holds(self._today())]
        added = {rule.item.id: rule.item for rule in new}
        if not (ended or added):
            return Section()
        in_view = context.message_keys(self._journal, cycle.session, cycle.kept_from)

        def is_in_view(item: Item) -> bool:
            return item.message in in_view and not was_reworded(item.id, item.message, item.text)

        lines = []
        for entry in ended:
            latest = entry.latest(by_id.get).item
            if latest is entry.item or not is_in_view(latest):
                text = one_line(f"- No longer holds: {entry.item.text}")
                lines.append(PromptLine(entry.item.id, text, "withdrawn since the session began"))
        lines += [
            self._line(item, "new since the session began") for item in added.values() if not is_in_view(item)
        ]
        return _filled(_AMENDMENT_LEAD, lines, len(lines), self._settings.max_tokens)


def _filled(lead: str, offered: Sequence[PromptLine], total: int, max_tokens: int) -> Section:
    """Whole lines only, since half a rule can say the opposite, and the count of the rest of `total`."""
    if len(offered) == total <= _MOST_TRIED and count_tokens(Section(lead, offered).text) <= max_tokens:
        return Section(lead, offered)
    room = max_tokens - count_tokens(Section(lead, (), total).text)
    if room < 0:
        return Section()
    lines = []
    for line in offered[:_MOST_TRIED]:
        if (cost := count_tokens(f"{line.text}\n")) <= room:
            lines.append(line)
            room -= cost
    return Section(lead, lines, total - len(lines))
