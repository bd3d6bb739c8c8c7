"""From a model's reply to the disk, exactly once: plan in the ledger, notes, receipt, done.

Every step can be repeated, so after a crash the next writer simply does the saved plan again.
"""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, time, tzinfo
from functools import cache, partial
from pathlib import Path

import orjson
from filelock import FileLock

from memflush.audience import Viewer
from memflush.config.settings import Settings
from memflush.errors import MemflushError
from memflush.flush import digest
from memflush.flush.checks import Checked, Precedents, check
from memflush.flush.prompt import Material
from memflush.flush.reply import Reply
from memflush.journal.ledger import Headway, Ledger
from memflush.journal.receipts import Receipts
from memflush.journal.records import Attempt, Disposition, Finding, Outcome, Reason
from memflush.message import Message
from memflush.models.chat.choice import LOCAL
from memflush.notes.cues import store_cues
from memflush.notes.format import Block, items_marked
from memflush.notes.item import Item, Kind
from memflush.notes.layout import archived_note, cue_file, daily_note, inbox_note
from memflush.notes.relation import Relation
from memflush.notes.write import append_block, require_legible
from memflush.search.index import Index
from memflush.text import decode

_SIMILAR_NOTES = 12
_TITLES = {
    Reason.THRESHOLD: "before compaction",
    Reason.BYTES: "long transcript",
    Reason.COMPACTION: "at compaction",
    Reason.RESET: "session reset",
    Reason.IDLE: "after a pause",
    Reason.REMEMBER: "asked to remember",
    Reason.MANUAL: "on request",
    Reason.END: "end of transcript",
}


@dataclass(frozen=True)
class WritePlan:
    blocks: Sequence[Block]
    settles: Sequence[str]
    """The keys of the messages that are done once the blocks are written."""
    held: bool = False
    """Whether the blocks go to the inbox, to wait for a person."""
    headway: Headway | None = None
    """If the blocks are from a piece of a message: how far it has got once they are written."""


def own_chat(chat: str, agent: str) -> Viewer:
    """A flush builds only on its own chat, so that nothing passes from one chat's notes to another's."""
    return Viewer(frozenset([chat]), agent)


class Writer:
    def __init__(
        self, settings: Settings, ledger: Ledger, receipts: Receipts, index: Index, lock: Path
    ) -> None:
        self._settings = settings
        self._ledger = ledger
        self._receipts = receipts
        self._index = index
        self._lock = FileLock(lock)

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        """Hold the workspace's write lock, with every earlier plan carried out."""
        with self._lock:
            for flush, saved in self._ledger.unfinished():
                self._carry_out(flush, _load(saved))
            yield

    def ensure_writable(self) -> None:
        """Fail before a model is paid for a reply that could not be written."""
        existing = next(
            p for p in [self._settings.workspace, *self._settings.workspace.parents] if p.exists()
        )
        if not os.access(existing, os.W_OK):
            raise MemflushError(f"Cannot write the notes: {existing} is read-only.")

    def ensure_not_forgotten(self, material: Material) -> None:
        """A flush holds its messages for minutes, in which a person may have them forgotten."""
        self._receipts.catch_up()
        is_under_way = not all(debt.is_paid for debt in self._receipts.debts())
        if is_under_way or any(map(self._was_forgotten_meanwhile, [*material.earlier, *material.messages])):
            raise MemflushError("A message was forgotten during its flush, so its range is set aside.")

    def write(
        self,
        attempt: Attempt,
        reply: Reply,
        material: Material,
        settles: Sequence[str],
        *,
        approved: bool = False,
        headway: Headway | None = None,
    ) -> Checked:
        held = self._settings.curation.hold_for_review and not approved
        with self.exclusive():
            # Under the lock, so that two processes cannot both find the same item new.
            checked = self.check(reply, material)
            title = _TITLES[attempt.reason]
            if attempt.model == LOCAL:
                title += " · picked by the local extractor, not a model"
            plan = WritePlan(_blocks(checked, material, title, self._settings.zone), settles, held, headway)
            self.commit(attempt, checked.findings, plan)
        return checked

    def commit(self, attempt: Attempt, findings: Sequence[Finding], plan: WritePlan) -> None:
        """Write blocks that are checked already. The caller has held the lock since it checked them."""
        for block in plan.blocks:
            require_legible(block)  # first, since every later write would wait for a plan that cannot be done
        self._carry_out(
            self._ledger.begin(attempt, findings, orjson.dumps(plan, default=list).decode()), plan
        )

    def check(self, reply: Reply, material: Material) -> Checked:
        """What `write` would make of a reply."""
        material = replace(material, messages=digest.abridged(material.messages))
        self.ensure_not_forgotten(material)
        viewer = own_chat(material.messages[0].chat, material.messages[0].agent)
        precedents = Precedents(
            similar_notes=lambda text: self._index.similar_notes(text, viewer, _SIMILAR_NOTES),
            written_from=cache(partial(self._written_from, cache(self._notes_of))),
        )
        self._index.refresh_notes()
        return check(reply, material, precedents, self._settings.zone)

    def was_taken_out(self, message: Message) -> bool:
        """Whether a person has dropped, deleted or reworded an item that was written from the message."""
        day = message.at.astimezone(self._settings.zone).date()
        notes = self._notes_of(message.chat, day)
        noted = items_marked(notes, [message.key], day, message.chat, dropped=False)
        as_written = {(item.id, item.text) for item in noted}
        return any((old.id, old.text) not in as_written for old in self._ledger.written_from(message.key))

    def _was_forgotten_meanwhile(self, message: Message) -> bool:
        if not self._receipts.is_forgotten(message.key):
            return False
        left = digest.abridge(self._ledger.text_of(message.key))
        return any(stretch not in left for stretch in message.text.split(digest.GAP))

    def _written_from(self, notes_of: Callable[[str, date], str], message: Message) -> list[Finding]:
        """From the ledger, and from the markers in the day's notes, which outlive it."""
        day = message.at.astimezone(self._settings.zone).date()
        marked = {
            item.id: Finding(Disposition.WRITTEN, item.kind, item.text, "", item.message, item.id)
            for item in items_marked(notes_of(message.chat, day), [message.key], day, message.chat)
        }
        return list((marked | {old.id: old for old in self._ledger.written_from(message.key)}).values())

    def _notes_of(self, chat: str, day: date) -> str:
        paths = (
            place(self._settings.workspace, chat, day) for place in (archived_note, inbox_note, daily_note)
        )
        return "\n".join(decode(path.read_bytes()) for path in paths if path.is_file())

    def _carry_out(self, flush: int, plan: WritePlan) -> None:
        gave_items = plan.blocks or (plan.headway and self._ledger.written_from(plan.headway.message))
        try:
            for block in plan.blocks:
                first = block.items[0]
                place = inbox_note if plan.held else daily_note
                store_cues(cue_file(self._settings.workspace, first.chat), block.cues)
                append_block(place(self._settings.workspace, first.chat, first.day), block)
            self._receipts.settle("flushed" if gave_items else "empty", plan.settles)
        except OSError as error:
            raise MemflushError(f"Cannot write the notes: {error}") from error
        self._receipts.catch_up()
        self._ledger.finish(
            flush, Outcome.WRITTEN if plan.blocks else Outcome.NO_FLUSH, plan.settles, plan.headway
        )


def _blocks(checked: Checked, material: Material, title: str, zone: tzinfo) -> list[Block]:
    """One block a day. Its time is that of the conversation, so a repeated flush gives the same bytes."""
    moments = [message.at.astimezone(zone) for message in [*material.earlier, *material.messages]]
    items = checked.items
    replaced = {item.replaces for item in items}
    replaced_days = {old.id: old.day for old in material.known if old.id in replaced}
    return [
        Block(
            at=max(moment for moment in moments if moment.date() == day).time(),
            title=title,
            items=tuple(item for item in items if item.day == day),
            replaced_days=replaced_days,
            relations=checked.relations,
            cues={item.id: checked.cues[item.id] for item in items if item.day == day},
        )
        for day in sorted({item.day for item in items})
    ]


def _load(saved: str) -> WritePlan:
    plan = orjson.loads(saved)
    blocks = [
        Block(
            at=time.fromisoformat(block["at"]),
            title=block["title"],
            items=tuple(
                Item(
                    **item
                    | {
                        "kind": Kind(item["kind"]),
                        "day": date.fromisoformat(item["day"]),
                        "until": item["until"] and date.fromisoformat(item["until"]),
                    }
                )
                for item in block["items"]
            ),
            replaced_days={old: date.fromisoformat(day) for old, day in block["replaced_days"].items()},
            relations={id_: [Relation(*r) for r in listed] for id_, listed in block["relations"].items()},
            cues=block.get("cues", {}),
        )
        for block in plan["blocks"]
    ]
    headway = plan.get("headway")
    return WritePlan(blocks, plan["settles"], plan["held"], headway and Headway(**headway))
