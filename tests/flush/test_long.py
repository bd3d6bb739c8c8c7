"""A long message keeps its progress, and a huge paste costs one call."""

import json
from collections import Counter

import pytest

from memflush.flush import digest, writer
from memflush.journal.ledger import Ledger
from memflush.models.chat.host import HostError
from tests.builders import Transcript
from tests.desk import DECISION, every_decision, item, outage

STEPS = [f"We decided on step {number}." for number in range(16)]
SPEC = " ".join(f"{step} {'Filler words. ' * 100}" for step in STEPS)
LOG = "The worker served a request.\n" * 5_000
PASTE = f"We decided to read the log.\n{LOG}The zeppelin is moored.\n{LOG}We decided on two workers."


class Killed(BaseException):
    """Nothing catches it, as nothing catches SIGKILL."""


def kill(*_):
    raise Killed


def wrong_key(prompt):
    raise HostError("401 invalid key")


def answer(desk, fault=None, at="step 9."):
    """Script the model to fail on some words. The counter holds how often it read each decision."""
    read = Counter()

    def script(prompt):
        conversation = prompt.rpartition("<conversation>")[2]
        if fault and at in conversation:
            fault(prompt)
        read.update(DECISION.findall(conversation))
        return every_decision(prompt)

    desk.model.script = script
    return read


def headways(desk):
    return desk.store.journal.db.rows("SELECT name FROM meta WHERE name GLOB 'pieces of *'")


def forget(desk, words):
    curator = desk.memory.curator
    curator.forget(curator.erasure(phrase=words))


@pytest.fixture
def half_done(desk):
    """What the model had read of the spec when the process was killed."""
    desk.configure(maxInputTokens=1_000)
    read = answer(desk, kill)
    with pytest.raises(Killed):
        desk.replay(Transcript().user(SPEC))
    desk.restart()
    assert 0 < len(desk.texts()) < len(STEPS)
    assert desk.store.ledger.count_pending() == 1
    return read


@pytest.mark.parametrize("budget", [600, 1_000, 24_000])
def test_after_a_kill_no_finished_piece_is_sent_again_whatever_the_budget(desk, half_done, budget):
    desk.configure(maxInputTokens=budget)
    read = answer(desk)

    assert desk.replay(Transcript().turn(SPEC)).pending_messages == 0
    assert half_done + read == Counter(STEPS)
    assert (desk.texts(), headways(desk)) == (STEPS, [])


@pytest.mark.parametrize("fault", [wrong_key, outage])
def test_after_a_failure_only_what_is_left_is_sent(desk, fault):
    desk.configure(maxInputTokens=1_000)
    before = answer(desk, fault)
    assert desk.replay(Transcript().user(SPEC)).pending_messages == 1
    after = answer(desk)

    assert desk.replay(Transcript().user(SPEC)).pending_messages == 0
    assert before + after == Counter(STEPS)
    assert sorted(desk.texts()) == sorted(STEPS)


def test_a_piece_that_was_killed_while_it_was_written_is_not_sent_again(desk, monkeypatch):
    desk.configure(maxInputTokens=1_000)
    read = answer(desk)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Ledger, "finish", kill)
        desk.replay(Transcript().user(SPEC))
    desk.restart()
    desk.replay(Transcript().user(SPEC))

    assert (read, desk.texts()) == (Counter(STEPS), STEPS)


def test_a_plan_without_headway_is_carried_out(desk, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(writer, "append_block", kill)
        desk.replay(Transcript().turn(STEPS[0]))
    ((_, saved),) = desk.store.ledger.unfinished()
    as_released = {key: json.loads(saved)[key] for key in ("blocks", "settles", "held")}
    desk.store.journal.db.execute("UPDATE flushes SET plan = ?", [json.dumps(as_released)])

    assert desk.memory.flush(model="host").pending_messages == 0
    assert (desk.texts(), len(desk.model.prompts)) == (STEPS[:1], 1)


def test_a_message_is_flushed_though_its_last_piece_held_nothing(desk):
    desk.configure(maxInputTokens=1_000)
    desk.replay(Transcript().user(f"{STEPS[0]} {'Filler words. ' * 1_000}"))

    assert desk.store.ledger.count_by_state()["flushed"] == 1


def test_a_half_done_message_that_lost_words_is_read_anew_and_nothing_is_written_twice(desk, half_done):
    forget(desk, "Filler")
    answer(desk)
    desk.model.prompts.clear()

    assert desk.memory.flush(model="host").pending_messages == 0
    assert desk.texts() == STEPS
    assert "Filler" not in "".join(desk.model.prompts)


def test_words_that_are_forgotten_during_a_flush_are_not_sent_with_a_later_piece(desk):
    desk.configure(maxInputTokens=1_000)

    def script(prompt):
        if len(desk.model.prompts) == 1:
            forget(desk, "zeppelin")
        return every_decision(prompt)

    desk.model.script = script
    desk.replay(Transcript().user(f"{SPEC} The zeppelin is moored."))

    assert desk.memory.flush(model="host").pending_messages == 0
    assert desk.texts() == STEPS
    assert "zeppelin" not in "".join(desk.model.prompts)


def test_a_paste_is_shown_by_its_ends_and_stays_searchable_whole(desk):
    assert desk.replay(Transcript().turn(PASTE)).pending_messages == 0

    (prompt,) = desk.model.prompts
    assert "characters of a long paste are left out" in prompt
    assert "zeppelin" not in prompt
    assert desk.texts() == ["We decided to read the log.", "We decided on two workers."]
    assert "The zeppelin is moored." in desk.memory.search("zeppelin")[0].text


def test_a_reply_is_checked_against_what_the_model_saw(desk):
    desk.model.says(item("The zeppelin is moored.", kind="fact"))
    (result,) = desk.replay(Transcript().turn(PASTE)).flushes

    assert (len(result.rejected), desk.texts()) == (1, [])


def test_a_paste_that_lost_words_is_still_flushed(desk):
    answer(desk, wrong_key, at="log")
    desk.replay(Transcript().turn(PASTE))
    forget(desk, "zeppelin")
    answer(desk)

    assert (desk.memory.flush(model="host").pending_messages, len(desk.texts())) == (0, 2)


def test_the_longest_message_that_is_no_paste_goes_whole(desk):
    desk.replay(Transcript().turn(f"{LOG}{STEPS[0]}\n{LOG}"[: digest.LONGEST_WHOLE]))

    assert desk.texts() == STEPS[:1]
