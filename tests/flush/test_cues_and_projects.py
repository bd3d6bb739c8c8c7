"""An item's cues and its project, from the model's reply to the files."""

import pytest

from memflush.notes.cues import parse_cues
from memflush.notes.format import with_project
from memflush.notes.item import project_in
from tests.builders import Transcript
from tests.desk import item

NO_NUTS = "No peanuts in the office."
CUES = ["order the snacks", "book a team lunch"]


def stored_cues(desk, folder="memory"):
    path = desk.workspace / folder / ".memflush-cues.jsonl"
    return list(parse_cues(path.read_text("utf-8").splitlines()).values())


def say(desk, chat, text, *items):
    desk.model.says(*items)
    desk.replay(chat.turn(text))


@pytest.mark.parametrize("when", [CUES, "\n".join(CUES), [*CUES, 7, "", CUES[0]]])
def test_cues_are_kept_beside_the_notes_and_not_in_them(desk, when):
    say(desk, Transcript(), NO_NUTS, item(NO_NUTS, kind="constraint", when=when))

    assert stored_cues(desk) == [CUES]
    assert "snacks" not in desk.notes()
    assert desk.memory.search("snacks") == []


@pytest.mark.parametrize("way", ["item", "phrase"])
def test_forgetting_takes_the_cues_too(desk, way):
    say(desk, Transcript(), NO_NUTS, item(NO_NUTS, kind="constraint", when=CUES))
    named = {"item": desk.entries()[0].item.id, "phrase": "Team Lunch"}[way]
    desk.memory.curator.forget(desk.memory.curator.erasure(**{way: named}))

    assert not desk.holds("team lunch")


def test_a_project_is_shown_with_its_item_and_offered_to_the_next_flush(desk):
    chat = Transcript()
    say(desk, chat, "In Kestrel, use tabs.", item("Use tabs.", "use tabs", project="Kestrel"))
    say(desk, chat, "And there, tabs are 8 wide.", item("Tabs are 8 wide.", project="kestrel"))

    assert desk.texts() == ["Use tabs. Project: Kestrel.", "Tabs are 8 wide. Project: Kestrel."]
    assert "<projects>\nKestrel\n</projects>" in desk.model.prompts[-1]
    assert "decision: Use tabs.\n  project: Kestrel\n" in desk.model.prompts[-1]


def test_a_project_that_nobody_named_is_left_out(desk):
    say(desk, Transcript(), "Use tabs.", item("Use tabs.", project="General"))

    assert desk.texts() == ["Use tabs."]


def test_one_project_neither_replaces_nor_repeats_anothers_rule(desk):
    chat = Transcript()
    say(desk, chat, "In Kestrel, use tabs.", item("Use tabs.", "use tabs", project="Kestrel"))
    old = desk.entries()[0].item.id
    say(desk, chat, "For Osprey use spaces, not tabs.", item("Use spaces.", project="Osprey", replaces=old))
    say(desk, chat, "Heron should use tabs.", item("Use tabs.", "Heron should use tabs", project="Heron"))

    assert [(each.item.project, each.status) for each in desk.entries()] == [
        (name, "live") for name in ("Kestrel", "Osprey", "Heron")
    ]


def test_a_correction_stays_in_its_project(desk):
    chat = Transcript()
    say(desk, chat, "In Kestrel, use tabs.", item("Use tabs.", "use tabs", project="Kestrel"))
    say(desk, chat, "No more tabs. Use spaces.", item("Use spaces.", replaces=desk.entries()[0].item.id))

    assert [(each.item.project, each.status) for each in desk.entries()] == [
        ("Kestrel", "replaced"),
        ("Kestrel", "live"),
    ]


@pytest.mark.parametrize(
    "text", ["Use tabs", "Use tabs. Project: Old. From: Bo.", "缩进用制表符。", "Отступы — табы."]
)
@pytest.mark.parametrize(
    ("name", "read"), [("next.js app", "next.js app"), ("Acme Inc. shop", "Acme Inc shop"), ("", "")]
)
def test_a_project_reads_back(text, name, read):
    assert project_in(with_project(text, name)) == read
