"""A workspace with one item of every sort that an export must tell apart."""

from datetime import date, time

from memflush.notes.format import Block, item_id
from memflush.notes.item import Item, Kind
from memflush.notes.layout import daily_note
from memflush.notes.write import append_block

DAY = date(2026, 3, 1)
LIVE = {
    "Back up nightly with restic.": Kind.DECISION,
    "Никогда не выкатывать по пятницам.": Kind.CONSTRAINT,
    'Is "C++" & <b>C#</b> in [[scope]]?': Kind.OPEN_QUESTION,
    "The lease runs on. Until: 2999-01-01.": Kind.FACT,
    "The API listens on port 9090.": Kind.CORRECTION,
}


def write(desk, text, kind=Kind.FACT, day=DAY, **fields):
    item = Item(item_id("m", text), kind, text, day, message="m", **fields)
    block = Block(time(9), "on request", (item,), {item.replaces: DAY} if item.replaces else {})
    append_block(daily_note(desk.workspace, item.chat, day), block)
    return item.id


def fill(desk):
    """Returns the ids of the live items, by text."""
    old = write(desk, "The API listens on port 8080.")
    write(desk, "The office is shut. Until: 2026-03-02.", until=date(2026, 3, 2))
    write(desk, "Gus is allergic to nuts.", chat="telegram.group.-100", speaker="Gus")
    write(desk, "The other agent uses Vim.", agent="other")
    details = {Kind.CORRECTION: {"replaces": old}, Kind.FACT: {"until": date(2999, 1, 1)}}
    return {text: write(desk, text, kind, **details.get(kind, {})) for text, kind in LIVE.items()}


def change_the_backup(desk, ids):
    old = ids["Back up nightly with restic."]
    write(desk, "Back up hourly with borg.", Kind.DECISION, date(2026, 3, 5), replaces=old)
    return sorted({*LIVE, "Back up hourly with borg."} - {"Back up nightly with restic."})
