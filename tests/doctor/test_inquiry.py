"""`memflush doctor "some fact"`: each test breaks one link, and reads what the command says."""

import json
import re
import shlex
from datetime import timedelta

import pytest

from memflush.audience import PRIVATE
from memflush.recall.gate import gate
from memflush.recall.recaller import Recaller
from memflush.recall.trace import Brief, Trace
from memflush.search.index.indexer import MAX_NOTE_BYTES
from tests.builders import START, HostStore, Transcript
from tests.desk import item, outage
from tests.models.vendors import OpenAI

DECISION = "We decided to back up the photos nightly with restic."
FACT = "photos are backed up with restic"
LINKS = [
    "said",
    "stored",
    "flushed",
    "accepted",
    "written",
    "in paths",
    "indexed",
    "gate",
    "gathered",
    "selected",
]


def talk(**session):
    return Transcript(**session).turn(DECISION)


@pytest.fixture
def clinic(clinic):
    """With notes alone searched, a fact is recalled only if every link holds."""
    clinic.configure("memorySearch.experimental.sessionMemory", False)
    return clinic


@pytest.fixture
def saved(clinic, desk):
    """The item, and the path of its note."""
    desk.watch(talk().compaction())
    (entry,) = desk.entries()
    return entry.item.id, desk.workspace / entry.path


def mend(clinic, advice, *more):
    """Runs the first command that the doctor names."""
    assert clinic.run(*shlex.split(re.search("`memflush (.+?)`", advice)[1]), *more).exit_code == 0


def test_a_fact_that_is_remembered_passes_every_link_and_is_not_counted_as_recalled(clinic, desk, saved):
    notes = desk.notes()

    assert [(check["name"], check["level"]) for check in clinic.checks(FACT)] == [(n, "ok") for n in LINKS]
    assert desk.store.index.recalls() == {}
    assert desk.notes() == notes


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        (DECISION, "which tool makes the nightly photo backup? restic?"),
        (DECISION, "nigthly restic bakcup of photos"),
        ("Мы решили делать резервные копии фотографий каждую ночь.", "резервная копия фотографии ночью"),
        ("我们决定每天晚上用restic备份照片。", "照片晚上备份"),
        ("Mình chốt sao lưu ảnh mỗi đêm bằng restic.", "sao luu anh bang restic"),
    ],
)
def test_the_words_need_not_be_exact(clinic, desk, said, asked):
    desk.watch(Transcript().turn("The kayak is red.").turn(said).turn("The cat sleeps at night."))
    assert said in clinic.says("ok", "said", asked)


def test_a_message_leads_to_its_item_though_that_has_fewer_of_the_words(clinic, desk):
    desk.watch(Transcript().turn("Now the database. We decided on Postgres.").compaction())
    assert "We decided on Postgres." in clinic.says("ok", "written", "the database is postgres")


def test_never_said(clinic, desk, saved):
    assert "says anything like it" in clinic.says("fault", "said", "the photos hang in the kitchen")


def test_a_fact_needs_words(clinic):
    result = clinic.run("doctor", "?!")
    assert (result.exit_code, "in a few words" in result.stderr) == (2, True)


def test_asking_the_agent_is_not_saying_it(clinic, desk):
    clinic.configure("memorySearch.experimental.sessionMemory", True)
    desk.watch(Transcript().turn("Which port does the photo app use?", "I do not know."))
    assert clinic.faults("which port does the photo app use") == ["said"]


def test_the_agents_echo_does_not_hide_the_note(clinic, desk, saved):
    desk.watch(
        Transcript("s2").turn("Well?", "I do not know whether the old photos are backed up with restic.")
    )
    assert clinic.faults("old photos are backed up with restic") == []


def test_history(clinic, desk):
    desk.watch(talk(at=START - timedelta(days=3)))
    advice = clinic.says("fault", "flushed", FACT)

    assert "It is history" in advice
    mend(clinic, advice, "--yes", "--model", "local")
    assert clinic.faults(FACT) == []


def test_off_the_record_is_named_but_neither_shown_nor_stored(clinic, desk):
    desk.store.receipts.set_recording("agent:main:main", PRIVATE, False, START.timestamp())
    transcript = talk()
    desk.watch(transcript)

    assert "off the record" in clinic.says("fault", "stored", FACT)
    assert "nightly" not in clinic.run("doctor", FACT).output
    assert not desk.holds("nightly")
    desk.host.delete(transcript, archive=False)
    assert "and so not seen: 2 messages" in clinic.says("fault", "said", FACT)


def test_an_excluded_chat(clinic, desk):
    desk.watch(talk(key="agent:main:hook:mail"))

    assert "excludeChats" in clinic.says("fault", "stored", FACT)
    assert not desk.holds("nightly")


@pytest.mark.parametrize("by_phrase", [False, True])
def test_forgotten(clinic, desk, saved, by_phrase):
    clinic.run("forget", *(["--phrase", "photos nightly with restic"] if by_phrase else [saved[0]]), "--yes")

    assert "removed with `memflush forget`" in clinic.says("fault", "stored", FACT)
    assert not desk.holds("nightly")


def test_a_message_that_was_too_old_to_keep(clinic, desk):
    clinic.configure("keepTranscriptDays", 7)
    desk.watch(talk(at=START - timedelta(days=30)))
    assert "keepTranscriptDays" in clinic.says("fault", "stored", FACT)


def test_an_automated_run(clinic, desk):
    desk.watch(talk(key="agent:main:cron:job"))
    assert "never flushed or searched: automated run" in clinic.says("fault", "flushed", FACT)


def test_pending(clinic, desk):
    desk.watch(talk())
    advice = clinic.says("fault", "flushed", FACT)

    assert "no flush has reached it" in advice
    mend(clinic, advice, "--model", "local")
    assert clinic.faults(FACT) == []


def test_what_is_recalled_from_the_conversation_gets_only_advice(clinic, desk):
    clinic.configure("memorySearch.experimental.sessionMemory", True)
    desk.watch(talk())

    assert "recalled all the same" in clinic.says("advice", "flushed", FACT)
    assert clinic.faults(FACT) == []


def test_a_flush_that_fails(clinic, desk):
    desk.model.script = outage
    desk.watch(talk().compaction())
    assert "out of order" in clinic.says("fault", "flushed", FACT)

    desk.store.ledger.mark_stubborn([m for m in desk.store.reports.all_messages() if m.role == "user"])
    assert "fails on this message" in clinic.says("fault", "flushed", FACT)


def test_no_flush(clinic, desk):
    desk.model.says()
    desk.watch(talk().compaction())
    advice = clinic.says("fault", "flushed", FACT)

    assert "judged it NO_FLUSH" in advice
    mend(clinic, advice, "--model", "local")
    assert clinic.faults(FACT) == []


def test_passed_over_by_the_model(clinic, desk):
    desk.model.says(item("The kayak is red."))
    desk.watch(talk().turn("The kayak is red.").compaction())
    assert "made no item of it" in clinic.says("fault", "flushed", FACT)


def test_rejected(clinic, desk):
    desk.model.says(item(offer := "I could have the photos backed up with restic.", kind="preference"))
    desk.watch(Transcript().user("The disk is full.").assistant(offer).user("What time is it?").compaction())
    assert "was rejected: the assistant said this" in clinic.says("fault", "accepted", FACT)


def test_a_repeat_of_a_note_that_is_gone(clinic, desk):
    note = desk.workspace / "MEMORY.md"
    note.write_text(DECISION)
    desk.store.index.refresh_notes()
    desk.watch(talk().compaction())
    assert "At MEMORY.md:1" in clinic.says("ok", "written", FACT)

    note.unlink()
    assert "left out as a repeat" in clinic.says("fault", "accepted", FACT)


def test_held(clinic, desk):
    clinic.configure("review.hold", True)
    desk.watch(talk().compaction())
    advice = clinic.says("fault", "written", FACT)

    assert "held for review" in advice
    mend(clinic, advice)
    assert clinic.faults(FACT) == []


def test_dropped(clinic, saved):
    clinic.run("drop", saved[0])
    advice = clinic.says("fault", "written", FACT)

    assert "It was dropped" in advice
    mend(clinic, advice)
    assert clinic.faults(FACT) == []


def test_edited(clinic, saved):
    clinic.run("edit", saved[0], "Copy everything with borg.")
    assert "now reads “Copy everything with borg.”" in clinic.says("fault", "written", FACT)


def test_deleted_in_an_editor(clinic, saved):
    saved[1].write_text("# 2026-03-01\n")
    assert "deleted from the notes" in clinic.says("fault", "written", FACT)


def test_replaced(clinic, desk, saved):
    change = "We decided to back up the photos nightly with borg."
    desk.model.says(item(change, replaces=saved[0]))
    desk.watch(Transcript("s2", at=START + timedelta(hours=1)).turn(change).compaction())

    assert f"replaced by item {desk.entries()[-1].item.id}" in clinic.says("fault", "written", FACT)
    assert clinic.faults("photos are backed up with borg") == []


def test_a_closed_question(clinic, desk):
    question = "Can the UPS signal a shutdown over USB?"
    desk.model.says(item(question, kind="open_question"))
    desk.watch(Transcript().turn(question).compaction())
    clinic.run("resolve", desk.entries()[0].item.id)

    assert "question was closed" in clinic.says("fault", "written", "UPS shutdown signal")


def test_expired(clinic, desk):
    said = DECISION.replace(".", " until 9 March.")
    desk.model.says(item(said, until="2020-03-09"))
    desk.store.receipts.set_watching(True, 0)
    desk.watch(Transcript(at=START.replace(year=2020)).turn(said).compaction())

    assert "expired after 2020-03-09" in clinic.says("fault", "written", FACT)


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("projects/nas.md", 'Add "projects/nas.md" to memorySearch.paths'),
        ("memory/nas.txt", "only Markdown is"),
        ("DREAMS.md", "dreaming are never searched"),
    ],
)
def test_a_file_that_is_not_searched(clinic, desk, path, message):
    file = desk.workspace / path
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"# NAS\n\nIt hums.\n\n{DECISION}\n")

    assert f"At {path}:5" in clinic.says("ok", "written", FACT)
    assert message in clinic.says("fault", "in paths", FACT)
    clinic.configure("memorySearch.paths", [path])
    assert (clinic.faults(FACT) == []) == ("Add" in message)


def test_a_note_that_is_not_indexed(clinic, desk):
    (desk.workspace / "MEMORY.md").write_text(f"{DECISION}\n\n" + "filler text\n" * (MAX_NOTE_BYTES // 12))
    assert "Split the file" in clinic.says("fault", "indexed", FACT)


def test_recall_is_off(clinic, saved):
    clinic.configure("recall.enabled", False)
    assert "Recall is turned off" in clinic.says("fault", "gate", FACT)


def test_the_gate_stays_shut(clinic, desk):
    (desk.workspace / "MEMORY.md").write_text("Mai starts each call with good morning.")
    assert "it is small talk" in clinic.says("fault", "gate", "good morning")


def test_not_gathered(clinic, saved):
    assert "does not find it" in clinic.says("fault", "gathered", "nigthly resitc")


def test_said_to_another_agent(clinic, desk):
    shared = {"workspace": str(desk.workspace)}
    clinic.set("agents.entries", {"main": shared, "ops": shared})
    desk.restart()
    HostStore(desk.state_dir, "ops").save(talk(key="agent:ops:main").compaction())
    desk.watch()

    assert "memory of agent ops" in clinic.says("fault", "gathered", FACT)
    assert clinic.faults(FACT, "--agent", "ops") == []


def scoring(score):
    return OpenAI.says(json.dumps({"scores": [{"id": n, "score": score} for n in range(10)]}))


def test_the_selector_turns_it_down(clinic, saved, server):
    server.always(scoring(1))
    clinic.configure("recall.selector", "openai/judge")
    assert "openai/judge, judged it of no use" in clinic.says("fault", "selected", FACT)


def test_the_selector_is_too_slow(clinic, saved, server):
    server.always(lambda handler: server.closing.wait())
    clinic.configure("recall", {"selector": "openai/judge", "deadlineMs": 50})
    assert "Raise recall.deadlineMs" in clinic.checks(FACT)[-1]["fix"]


def test_the_deadline_passes_before_the_search_ends(clinic, saved, monkeypatch):
    late = Brief("", (), Trace(gate(FACT), timed_out=True))
    monkeypatch.setattr(Recaller, "recall", lambda *_, **__: late)

    assert "Raise recall.deadlineMs" in clinic.says("fault", "gathered", FACT)


def test_crowded_out(clinic, desk, server):
    server.always(scoring(3))
    clinic.configure("recall", {"selector": "openai/judge", "maxHits": 1, "deadlineMs": 30_000})
    (desk.workspace / "MEMORY.md").write_text("The kayak has a padlock and a paddle.")
    (desk.workspace / "USER.md").write_text("Kayak, shed.")

    assert "no room in the brief" in clinic.says("fault", "selected", "kayak padlcok padlde shed")


def test_what_recall_finds_in_other_words_is_followed_too(clinic, saved, server):
    server.always(scoring(3))
    clinic.configure("recall.selector", "openai/judge")
    fact = "our pictures get saved through restic"

    assert "No passage has enough of these words" in clinic.says("advice", "words", fact)
    assert DECISION in clinic.says("ok", "written", fact)
