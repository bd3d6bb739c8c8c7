"""Rewind, fork and switch of branch."""

import shutil
from dataclasses import replace

import pytest

from memflush.audience import OWNER
from memflush.journal import context
from memflush.memory import Memory
from memflush.notes.item import Status
from memflush.transcripts.openclaw import host_store
from tests.builders import Branched, Transcript
from tests.desk import every_decision

TEA, JAM, HONEY = "We decided on tea.", "We decided on jam.", "We decided on honey."


@pytest.fixture
def desk(desk):
    desk.close()
    reopen(desk)
    return desk


def reopen(desk):
    """As a program does, since it is `Memory` that makes the notes follow a rewind."""
    settings = desk.store.settings
    never_idle = replace(settings, flush=replace(settings.flush, idle_minutes=0))
    desk.memory = Memory.of(never_idle, host=desk.model)


@pytest.fixture
def first():
    return Transcript().turn(TEA).turn(JAM)


@pytest.fixture
def second(first):
    return Branched.rewound(first, "s2", JAM).turn(HONEY)


@pytest.fixture
def third(first, second):
    return Branched(second, "s3", first.records[-1]["id"])


def flush(desk, *transcripts):
    desk.watch(*transcripts)
    return desk.memory.flush(model="host/any")


def live(desk):
    return sorted(entry.item.text for entry in desk.entries() if entry.status is Status.LIVE)


def item_id(desk, text):
    return next(item.id for item in desk.memory.curator.audit().items if item.text == text)


def is_found(desk, word):
    return any(word in hit.text for hit in desk.memory.search(word))


def lose_journal(desk):
    desk.close()
    shutil.rmtree(desk.store.folder)
    reopen(desk)


def test_what_was_taken_back_is_neither_flushed_nor_found(desk, first, second):
    desk.watch(first)
    assert is_found(desk, "jam")
    desk.watch(second.compaction())

    assert live(desk) == [HONEY, TEA]
    assert [prompt.count(TEA) for prompt in desk.model.prompts] == [1]
    assert JAM not in desk.model.prompts[0]
    assert not is_found(desk, "jam")


def test_a_written_item_is_dropped_and_a_switch_back_restores_it(desk, first, second, third):
    flush(desk, first)
    flush(desk, second)
    assert live(desk) == [HONEY, TEA]
    assert [item.text for item in desk.memory.curator.audit().items if item.status is Status.DROPPED] == [JAM]

    flush(desk, third)
    assert live(desk) == [JAM, TEA]
    assert len(desk.model.prompts) == 2
    assert not is_found(desk, "honey")
    assert desk.store.index.counts().messages == 4


def test_an_earlier_flush_still_shows_what_it_read_and_forget_reaches_what_was_taken_back(
    desk, first, second
):
    flush(desk, first)
    flush(desk, second)
    curator = desk.memory.curator
    assert TEA in [excerpt.before for excerpt in curator.range_of(1).excerpts]

    curator.forget(curator.erasure(phrase="on jam"))
    assert not desk.holds("on jam")


def test_a_switch_back_makes_pending_what_was_never_flushed(desk, first, second, third):
    desk.watch(first)
    desk.watch(second)
    desk.watch(third.compaction())

    assert live(desk) == [JAM, TEA]


def test_a_persons_verdict_outranks_the_rewind(desk, first, second, third):
    flush(desk, first)
    flush(desk, second)
    jam, honey = item_id(desk, JAM), item_id(desk, HONEY)
    desk.memory.curator.undo(jam)
    lose_journal(desk)
    flush(desk)
    assert live(desk) == [HONEY, JAM, TEA]

    desk.memory.curator.judge(honey, "keep")
    desk.memory.curator.judge(jam, "drop")
    flush(desk, third)
    assert live(desk) == [HONEY, TEA]


def test_a_decision_that_is_made_again_after_the_rewind_is_saved(desk, first):
    flush(desk, first)
    flush(desk, Branched.rewound(first, "s2", JAM).turn(JAM))

    assert live(desk) == [JAM, TEA]


def test_an_item_stays_if_another_conversation_repeated_it(desk, first, second):
    flush(desk, first)
    flush(desk, Transcript("other", "agent:main:other").turn(JAM))
    flush(desk, second)

    assert live(desk) == [HONEY, JAM, TEA]


def test_a_rewind_while_the_model_reads(desk, first, second):
    def rewinding(prompt):
        desk.host.save(second)
        desk.store.intake.read_news()
        return every_decision(prompt)

    desk.model.script = rewinding
    flush(desk, first)
    flush(desk)

    assert live(desk) == [HONEY, TEA]


@pytest.mark.parametrize("newest_first", [False, True])
def test_a_new_journal_learns_the_branch_in_any_order(desk, first, second, third, newest_first):
    flush(desk, first)
    flush(desk, second)
    lose_journal(desk)
    desk.host.save(third)
    if newest_first:
        desk.store.intake.read_session("main", third.id)
    flush(desk)

    assert live(desk) == [JAM, TEA]
    assert not is_found(desk, "honey")


def test_a_compaction_that_was_rewound_gives_no_handoff(desk, first):
    desk.watch(first.compaction())
    assert JAM in desk.store.recaller.standing.handoff("s1", OWNER).text
    desk.watch(Branched.rewound(first, "s2", JAM))

    assert context.cycle_of(desk.store.journal, "s2").began_with is None


def test_a_fork_takes_nothing_back_and_holds_what_it_shares(desk, first):
    fork = Transcript("fork", "agent:main:dashboard:1", first.at)
    fork.records += first.records[1:3]
    desk.watch(first)
    desk.watch(fork.turn(HONEY).compaction())
    assert live(desk) == [HONEY, JAM, TEA]

    flush(desk, Branched.rewound(fork, "fork2", TEA))
    assert live(desk) == [JAM, TEA]
    flush(desk, Branched.rewound(first, "s2", TEA))
    assert live(desk) == []


def test_a_replay_looks_ahead_and_follows_a_file_that_grows(desk):
    chat = Transcript().turn(TEA).turn(JAM).compaction()
    for number in range(120):
        chat.turn(f"Step {number}.")
    chat.user(HONEY).records[-1]["parentId"] = chat.records[2]["id"]
    desk.replay(chat.assistant())
    assert live(desk) == [HONEY, TEA]
    assert not any(JAM in prompt for prompt in desk.model.prompts)

    desk.replay(chat.add("leaf", targetId=chat.records[4]["id"]))
    assert live(desk) == [JAM, TEA]


def unanswered(chat):
    return chat.user(JAM).add("leaf", targetId=chat.records[2]["id"])


def copied(chat):
    chat.user(JAM, timestamp=1772355600000).assistant()
    question, reply = chat.records[-2:]
    chat.add("message", message=question["message"], parentId=question["parentId"], appendMode="side")
    chat.add("message", message=reply["message"], appendMode="side")
    return chat.add("leaf", targetId=chat.records[-1]["id"])


def second_writer(chat):
    chat.turn(JAM).assistant("Sent.").records[-1]["parentId"] = chat.records[2]["id"]
    return chat


def unknown_target(chat):
    return chat.turn(JAM).add("leaf", targetId="nowhere")


def across_a_reset(chat):
    return chat.turn(JAM).reset().add("leaf", targetId=None).add("leaf", targetId=chat.records[2]["id"])


@pytest.mark.parametrize("branch", [unanswered, copied, second_writer, unknown_target, across_a_reset])
def test_a_branch_that_is_not_the_users_loses_nothing(desk, branch):
    desk.replay(branch(Transcript().turn(TEA)).turn(HONEY))

    assert live(desk) == [HONEY, JAM, TEA]
    assert desk.store.ledger.count_by_state()["skipped"] == 0


def test_a_turn_after_a_rewind_reads_only_what_is_new(desk, first, monkeypatch):
    rewound = Branched.rewound(first, "s2", JAM)
    desk.watch(first, rewound)
    read, line = set(), host_store._line
    monkeypatch.setattr(host_store, "_line", lambda row: read.add(row["seq"]) or line(row))
    desk.watch(rewound.turn(HONEY))

    assert read == {6, 7}
