import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memflush.language.phrases import asks_to_remember, is_small_talk, plain


@pytest.mark.parametrize(
    "text",
    [
        "Remember this: the gate opens at six.",
        "ok and please remember that I'm vegan",
        "Can you remember that the port is 8265?",
        "The port is 8265. Don’t forget!",
        "the port is 8265, keep that in mind",
        "记住：小周对海鲜过敏",
        "帮我记一下，周五交房租",
        "別忘了週五交房租",
        "Запомни: сверлить можно до шести",
        "имей в виду, я не ем мясо",
        "Nhớ giúp mình: thứ ba giao hạt",
        "ghi nho la thu ba giao hat",
        unicodedata.normalize("NFD", "Hãy nhớ là mình ăn chay"),
    ],
)
def test_a_request_to_remember(text):
    assert asks_to_remember(text)


@pytest.mark.parametrize(
    "text",
    [
        "Do you remember the port?",
        "I can't remember that.",
        "remember when we went to Lisbon",
        "remember that café we found",
        "Remember it's twelve euros, so bring cash",
        "remember, they're closed on Mondays",
        "The remember-me box is broken",
        "我记住了",
        "你记住了吗",
        "Ты помнишь, какой порт?",
        "я запомнил",
        "Bạn có nhớ cổng nào không?",
        "Mình nhớ nhà quá",
    ],
)
def test_talk_of_remembering_is_no_request(text):
    assert not asks_to_remember(text)


def test_a_request_counts_around_a_long_paste_but_not_inside_it():
    paste, request = "a line of the log\n" * 500, "Remember this.\n"
    assert asks_to_remember(request + paste + paste)
    assert asks_to_remember(paste + paste + request)
    assert not asks_to_remember(paste + request + paste)


@pytest.mark.parametrize(
    "text",
    [
        *("", "👍", "Thaaanks so much!!", "hahaha ok", "You're welcome! Anything else?"),
        *("好的，谢谢你", "Спасибо большое, пока", "Cảm ơn bạn nhiều nhé", "cam on nha"),
    ],
)
def test_small_talk(text):
    assert is_small_talk(text)


@pytest.mark.parametrize(
    "text", ["ok, Postgres", "thanks, 8265", "ok do that", "好的，周五交", "да, в пятницу", "ok, thứ ba nhé"]
)
def test_one_word_of_content_is_no_small_talk(text):
    assert not is_small_talk(text)


@given(st.text(st.characters(max_codepoint=0x2000)))
def test_plain_text_keeps_every_offset(text):
    assert len(plain(text)) == len(text)
