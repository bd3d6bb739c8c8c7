"""Editor saves, verdicts, undos and flushes in any order: no text that a person typed is lost.

Every save types a word of its own. Only the person's own later save takes such a word out of the files, or
an edit or a drop of an item in which they were shown it. Undoing that verdict brings it back.
"""

import os
import random
import re
import textwrap
from collections import defaultdict
from itertools import count

import pytest

from memflush import InputError
from memflush.curation.items import Shelf
from tests.builders import Transcript
from tests.desk import item

STEPS = 70
TYPED = re.compile(r"typed\d+x")
LINE = re.compile(r"^- (?P<words>.*) (?P<ours><!--.*--> \^\w+|\[\[.*\]\] <!-- \w+ -->)(?P<after>.*)$", re.M)
ACTIONS = ["keep", "edit", "edit", "drop", "drop", "resolve", "promote", "promote", "pin"]


class Person:
    def __init__(self, desk, chance, monkeypatch):
        self.desk, self.chance, self.monkeypatch = desk, chance, monkeypatch
        self.curator, self.chat = desk.memory.curator, Transcript()
        self.numbers = count()
        self.shown = []
        self.owed = set()
        """The words that must be in the files."""
        self.given_up = defaultdict(dict)
        """By item and the number of a verdict on it: the words that it took out, and those it wrote."""
        self.typed_in_main = set()
        self.done = 0

    def word(self):
        return f"typed{next(self.numbers)}x"

    def files(self):
        return sorted(self.desk.workspace.rglob("*.md"))

    def on_disk(self):
        """Our own copy of a word in MEMORY.md does not count, as it only follows the note."""
        found = {file: set(TYPED.findall(file.read_text())) for file in self.files()}
        in_main = found.pop(self.desk.workspace / "MEMORY.md", set())
        return (in_main & self.typed_in_main).union(*found.values())

    def look(self):
        audit = self.curator.audit()
        self.shown = [*audit.items, *audit.held]

    def flush(self):
        number = next(self.numbers)
        text = f"Machine{number} of hall{number} needs part{number}."
        old = [each.id for each in self.shown if self.chance.random() < 0.1]
        kind = self.chance.choice(["decision", "constraint", "open_question"])
        self.desk.model.says(item(text, kind=kind, replaces=old[0] if old else None))
        self.desk.watch(self.chat.turn(text).compaction())

    def save(self):
        file = self.chance.choice(self.files())
        text, word, before = file.read_text(), self.word(), self.on_disk()
        if not (lines := list(LINE.finditer(text))):
            file.write_text(f"{text}\nMy note {word}.\n")
        else:
            line = self.chance.choice(lines)
            reworded = f"- {line['words']} {word} {line['ours']}{line['after']}"
            shapes = [
                reworded,
                f"- Now {word}. {line['ours']}",
                f"{line[0]} {word}",
                f"{line[0]}\n  Remark {word}.",
                textwrap.fill(reworded, 40, subsequent_indent="  ", break_long_words=False),
                f"- ~~{line['words']} {word}~~ {line['ours']}{line['after']}",
                f"<<<<<<< HEAD\n{reworded}\n=======\n- Or {self.word()}. {line['ours']}\n>>>>>>> laptop",
                f"- Mine {word}.",
            ]
            shape = self.chance.choice(shapes)
            file.write_text(text[: line.start()] + shape + text[line.end() :])
            if shape == shapes[-1]:  # no undo can bring back a line that the person has deleted
                for taken, _ in self.given_up[line["ours"].rpartition("^")[2]].values():
                    taken.clear()
        if file.name == "MEMORY.md":
            self.typed_in_main |= set(TYPED.findall(file.read_text())) - set(TYPED.findall(text))
        after = self.on_disk()
        self.owed = (self.owed | (after - before)) - (before - after)

    def copy(self):
        lines = [line[0] for file in self.files() for line in LINE.finditer(file.read_text())]
        if own := [line for line in lines if "--> ^" in line]:
            (self.desk.workspace / "memory").mkdir(exist_ok=True)
            with (self.desk.workspace / "memory" / "copies.md").open("a") as file:
                file.write(f"\n{self.chance.choice(own)}\n")

    def judge(self):
        """On what was shown, which may be long ago."""
        shown, action, word = self.chance.choice(self.shown), self.chance.choice(ACTIONS), self.word()
        log = self.desk.store.verdicts
        number, in_lines = log.number_of_last_on(shown.id), self.words_of(shown)
        was_made = self.attempt(lambda: self.curator.judge(shown.id, action, word, version=shown.version))
        if (latest := log.number_of_last_on(shown.id)) != number and action in ("edit", "drop"):
            taken = self.owed & in_lines[action]
            self.owed -= taken
            self.given_up[shown.id][latest] = taken, {word}
            self.owed |= {word} if was_made and action == "edit" else set()

    def words_of(self, shown):
        """Those that a drop may take, and those that an edit may."""
        placed = Shelf(self.desk.store).lookup(shown.id)
        copies = placed.copies if placed else ()
        seen = [copy for copy in copies if copy.item.text == shown.text]
        return {
            action: {word for copy in lines for word in TYPED.findall(copy.entry)}
            for action, lines in [("drop", copies), ("edit", seen)]
        }

    def undo(self):
        log = self.desk.store.verdicts
        item_id = self.chance.choice([None, self.chance.choice(self.shown).id])
        subject = item_id or (log.last() and log.last().item)
        number = log.number_of_last_on(subject)
        taken, written = self.given_up[subject].get(number, (set(), set()))
        if self.attempt(lambda: self.curator.undo(item_id)):
            self.owed = (self.owed - written) | taken
            self.given_up[subject].pop(number, None)

    def distill(self):
        self.attempt(lambda: self.curator.distill(apply=True))

    def attempt(self, work):
        """Now and then the editor saves in the very middle of it."""
        saves = [self.save] if self.chance.random() < 0.2 else []
        with self.monkeypatch.context() as patch:
            patch.setattr(os, "fsync", lambda descriptor: saves and saves.pop()())
            try:
                work()
            except InputError:
                return False
        self.done += 1
        return True


@pytest.mark.parametrize("seed", range(int(os.environ.get("SEEDS", 4))))
def test_no_typed_text_is_lost(desk, monkeypatch, seed):
    desk.configure(plugin={"review": {"hold": seed % 2 == 1}})
    person = Person(desk, random.Random(seed), monkeypatch)
    for step in (person.flush, person.flush, person.flush, person.look):
        step()
    steps = {person.save: 5, person.judge: 7, person.undo: 4, person.look: 4}
    steps |= {person.flush: 2, person.copy: 1, person.distill: 1}
    for number, step in enumerate(person.chance.choices(list(steps), list(steps.values()), k=STEPS)):
        step()
        assert person.owed - person.on_disk() == set(), f"after step {number}, {step.__name__}"
    assert person.owed
    assert person.done
