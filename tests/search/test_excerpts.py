"""A hit in a long message is the sentences that match."""

import pytest

from memflush.tokens import count_tokens
from tests.builders import Transcript

OWN = "My espresso machine is a Gaggia Classic from 2019."
ADVICE = "Descale the boiler with citric acid every eight weeks."


def wordy(*sentences, between=" "):
    padding = [f"Point {n} is one more thing that deserves some thought." for n in range(40)]
    return between.join(each for sentence in sentences for each in [*padding, sentence])


@pytest.mark.parametrize("between", [" ", "\n", "\n\n"])
def test_a_long_reply_gives_its_match_and_expand_gives_the_rest(desk, between):
    reply = wordy("Buy fresh beans.", "Grind them finely.", ADVICE, between=between)
    desk.watch(Transcript().turn(OWN, reply))
    hit = desk.memory.search("descale boiler")[0]

    assert ADVICE in hit.text
    assert count_tokens(hit.text) <= 100
    assert hit.is_excerpt
    assert " ".join(reply.split()) in desk.memory.expand(hit.reference).text
    assert f"assistant, excerpt, {hit.reference})" in desk.memory.recall("how to descale the boiler?").text


def test_a_long_reply_leaves_room_for_the_users_own_sentence(desk):
    echo = "Which espresso machine? The Gaggia is a fine espresso machine, as espresso machines go."
    desk.watch(Transcript().turn(OWN, wordy(echo)))
    hits = desk.memory.search("which espresso machine?", max_tokens=120)

    assert [hit.is_excerpt for hit in hits if hit.text == OWN] == [False]
    assert any(echo in hit.text for hit in hits)


def test_a_title_stays_with_the_long_paragraph_under_it(desk):
    desk.watch(Transcript().turn(OWN, f"## Maintenance\n\n{ADVICE} {wordy('That is all.')}"))
    assert ADVICE in desk.memory.search("maintenance")[0].text
