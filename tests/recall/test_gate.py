import pytest

from memflush.recall.gate import Signal, gate

BEFORE = "Tell me about the photo app."


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "👍",
        "thank you so much!",
        "ok go on",
        "wow, that's hilarious",
        "how's your day going?",
        "[Tue 2026-03-03 11:26 EST] thanks!",
        "好的，继续",
        "супер, давай дальше",
        "ừ làm tiếp đi",
        "Read HEARTBEAT.md if it exists.",
    ],
)
def test_it_stays_shut_for_what_needs_no_memory(prompt):
    assert not gate(prompt, BEFORE).is_open


@pytest.mark.parametrize(
    "prompt",
    [
        "remember?",
        "what did we do?",
        "same as before",
        "上次怎么说的",
        "помнишь?",
        "hôm qua mình nói gì",
        "hom truoc",
    ],
)
def test_it_opens_whenever_the_user_refers_to_the_past(prompt):
    assert (gate(prompt).cue, gate(prompt).query) == (Signal.PAST, prompt)


@pytest.mark.parametrize(
    "prompt", ["which port?", "and why is that?", "is it backed up?", "端口呢", "а порт?"]
)
def test_a_short_follow_up_borrows_its_subject(prompt):
    assert (gate(prompt, BEFORE).cue, gate(prompt, BEFORE).query) == (Signal.FOLLOW_UP, f"{BEFORE} {prompt}")


@pytest.mark.parametrize("prompt", ["what is my job?", "what's the plan for tomorrow?", "где моя работа?"])
def test_a_question_in_everyday_words_is_no_small_talk(prompt):
    assert gate(prompt).is_open


@pytest.mark.parametrize(
    "prompt",
    [
        "happy friday!",
        "Thanks, and merry Christmas!",
        "have a great Monday",
        "С пятницей!",
        "спасибо, хороших выходных",
        "周五快乐！",
        "祝你新年快乐",
        "Chúc mừng năm mới!",
        "chuc ban cuoi tuan vui ve",
    ],
)
def test_a_wish_is_small_talk(prompt):
    assert gate(prompt, BEFORE).cue is Signal.SMALL_TALK


@pytest.mark.parametrize(
    "prompt",
    [
        "Friday works",
        "are you happy with Friday?",
        "happy birthday, Anna!",
        "Happy Friday! Is the backup done?",
        "что с пятницей?",
        "周五可以",
        "thứ sáu nhé",
    ],
)
def test_a_day_outside_a_wish_is_a_subject_and_so_is_what_follows_one(prompt):
    assert gate(prompt).is_open


def test_a_new_subject_borrows_nothing_and_small_talk_lends_nothing():
    assert gate("when is my dentist appointment?", BEFORE).query == "when is my dentist appointment?"
    assert gate("which port?", "thanks!").query == "which port?"


def test_a_long_paste_keeps_the_question_at_either_end():
    query = gate("Why does restic fail? " + "log line " * 50_000 + "Is the disk full?").query
    assert query.startswith("Why does restic fail?")
    assert query.endswith("Is the disk full?")
    assert len(query) < 1_000
