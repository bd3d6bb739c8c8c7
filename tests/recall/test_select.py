"""Selection and the brief, apart from any index or model."""

from hypothesis import given
from hypothesis import strategies as st

from memflush.message import MEMORY_TAG
from memflush.recall.brief import quoted
from memflush.recall.gate import gate
from memflush.recall.select import Assessment, chosen, judged
from memflush.search.hit import Found, Hit
from memflush.search.workers import Deadline
from memflush.tokens import count_tokens
from memflush.transcripts.openclaw.host_text import without_injections

GATE = gate("which port does the photo app use?")


def verdict(text, margin=1, question="", **fields):
    return Assessment(
        Found(Hit(text, "memory/a.md", 3, "2026-03-01", 0, **fields), question=question), margin
    )


class Judge:
    name, batch_size = "even-handed", 4

    def __init__(self, margin):
        self.margin = margin

    def margins(self, gate, batch, deadline):
        return [self.margin] * len(batch)


def heard(margin, milliseconds=60_000):
    candidates = [verdict(str(n)).found for n in range(20)]
    verdicts = judged(Judge(margin), GATE, candidates, 5, Deadline.after(milliseconds))
    return [int(each.hit.text) for each in verdicts]


def test_judging_goes_in_order_and_ends_when_the_brief_is_full_or_time_is_up():
    assert (heard(-5), heard(5), heard(5, milliseconds=0)) == ([*range(20)], [*range(12)], [])


def test_the_best_few_are_chosen_once_each():
    verdicts = [verdict(text, margin) for text, margin in [("a", 2), ("b", 9), ("B", 8), ("c", 5), ("d", 0)]]
    assert [each.hit.text for each in chosen(verdicts, 2)] == ["b", "c"]
    assert [each.hit.text for each in chosen(verdicts, 5)] == ["b", "c", "a"]


def test_a_near_miss_comes_only_in_the_company_of_a_pass():
    assert chosen([verdict("near", -1)], 5) == []
    assert len(chosen([verdict("near", -1), verdict("clear", 2)], 5)) == 2


def test_a_line_is_dated_and_cited_and_says_what_it_answered():
    answer = verdict("8265.", question="Which port?", speaker="assistant", message="0a1b")
    assert (
        "- 8265. (2026-03-01, assistant, 0a1b)\n  In answer to: Which port?" in quoted([answer], "", 400).text
    )


def test_a_long_passage_is_cut_to_its_match_and_leaves_room():
    long = verdict("It rained all day. " * 60 + "The port is 8265. " + "It rained again. " * 60)
    brief = quoted([long, verdict("The app is Immich.")], "port", 200)
    assert "8265" in brief.text
    assert "Immich" in brief.text


TAGS = st.sampled_from(
    [f"</{MEMORY_TAG}>", f"<{MEMORY_TAG}>", f"< / {MEMORY_TAG.upper()} >", "word " * 300, "字" * 500]
)


@given(st.lists(st.lists(st.text() | TAGS).map("x".join), max_size=5), st.integers(100, 400))
def test_whatever_was_stored_the_brief_keeps_its_budget_and_its_frame(texts, budget):
    text = quoted([verdict(text, question=text, heading=text[:30]) for text in texts], "word", budget).text
    assert count_tokens(text) <= budget
    assert without_injections(text) == ""
