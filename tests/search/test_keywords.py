"""What is found with no key and no model file."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memflush.audience import OWNER
from memflush.language.dates import day_terms, periods_in
from memflush.tokens import count_tokens
from tests.builders import Transcript
from tests.search.shelf import found, write

FILLER = "- The cat sleeps on the sofa.\n- 明天要下雨。\n- Завтра будет дождь.\n- Trời sắp mưa.\n"
WEDNESDAY = date(2026, 3, 11)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("We are deploying the services tonight.", "deployed service"),
        ("She bought a kayak.", "what did she buy?"),
        ("今天玩成语接龙游戏", "成语接龙"),
        ("今天玩成语接龙游戏", "成语"),
        ("今日は成語しりとりをした", "しりとり"),
        ("Мы выбрали резервные копии по ночам.", "резервная копия"),
        ("Договор ушёл Ивану Петрову.", "Иван Петров"),
        ("Меню ресторана обновили.", "ресторан"),
        ("Ёлку ставим в зале.", "елка"),
        ("Đặt tiệc ở nhà hàng Sen.", "nhà hàng"),
        ("Đặt tiệc ở nhà hàng Sen.", "dat tiec"),
        ("The fix is in src/billing/tax.py now.", "tax.py"),
        ("Set maxRetryCount to three.", "retry count"),
        ("The parser is written in C++.", "c++"),
        ("To be or not to be.", "to be"),
    ],
)
def test_a_passage_is_found_by_other_forms_of_its_words(desk, text, query):
    write(desk, "memory/topics.md", f"{FILLER}- {text}\n")
    assert found(desk, query)[0] == text


@pytest.mark.parametrize(
    ("wanted", "others"),
    [("DEC-0054", ["DEC-0055", "DEC 54", "0054 DEC"]), ("src/a.py", ["src/b.py", "lib/a.py", "a py src"])],
)
def test_an_identifier_beats_its_look_alikes(desk, wanted, others):
    write(desk, "MEMORY.md", "".join(f"- See {name}\n" for name in [others[0], wanted, *others[1:]]))
    assert found(desk, wanted)[0] == f"See {wanted}"


def test_accents_that_are_typed_count(desk):
    write(desk, "memory/a.md", "- cái bàn\n")
    write(desk, "memory/b.md", "- cái bán\n")
    assert [found(desk, word)[0] for word in ("bàn", "bán")] == ["cái bàn", "cái bán"]


def test_the_syllables_of_a_vietnamese_word_count_more_together(desk):
    write(desk, "memory/2026-01-01.md", "- Đặt nhà hàng Sen.\n")
    write(desk, "memory/2026-01-02.md", "- Giao hàng tận nhà.\n")
    assert found(desk, "nhà hàng")[0] == "Đặt nhà hàng Sen."


def test_no_query_is_read_as_syntax(desk):
    write(desk, "MEMORY.md", "- The kayak is red.\n")

    @given(st.text() | st.sampled_from(['"', "NEAR(", "* OR", "terms:", "\ud83d", "\0", "x" * 50_000]))
    def is_found_beside(noise):
        assert found(desk, f"kayak {noise}") == ["The kayak is red."]

    is_found_beside()


def test_a_hit_is_the_match_and_says_where_it_stands(desk):
    write(desk, "memory/2026-02-26-home-server.md", f"# Home\n\n{FILLER}\n## Photo app\n\n- It uses 8265.\n")
    hit = desk.memory.search("photo app")[0]

    assert (hit.text, hit.heading, hit.date) == ("It uses 8265.", "Home › Photo app", "2026-02-26")
    assert (hit.path, hit.line) == ("memory/2026-02-26-home-server.md", 10)
    assert hit.score == pytest.approx(hit.parts.total)


def test_an_answer_is_found_by_the_words_of_its_question(desk):
    write(desk, "memory/chat.md", "user: Which port does Immich use?\nassistant: 8265.\n")
    assert "assistant: 8265." in found(desk, "Immich port")


def test_no_passage_is_long_and_a_budget_cuts_to_the_match(desk):
    write(desk, "memory/long.md", "Nothing much happened then. " * 2_000 + "The safe's code is 4471. " * 1)

    assert count_tokens(found(desk, "safe code")[0]) <= 400
    (cut,) = found(desk, "safe code", max_tokens=12)
    assert "4471" in cut
    assert count_tokens(cut) <= 12


def test_age_breaks_ties_and_buries_nothing(desk):
    write(desk, "memory/2019-01-01.md", "- The boiler code is 4471.\n\n# Other\n- The gate is green.\n")
    write(desk, "memory/2026-01-01.md", "- The boiler is noisy.\n\n# Other\n- The gate is black.\n")

    assert found(desk, "boiler code")[0] == "The boiler code is 4471."
    assert found(desk, "gate") == ["The gate is black.", "The gate is green."]


@pytest.mark.parametrize(
    ("phrase", "day"),
    [
        ("yesterday", "2026-03-10"),
        ("hôm qua", "2026-03-10"),
        ("昨天", "2026-03-10"),
        ("last week", "2026-03-04"),
        ("на прошлой неделе", "2026-03-04"),
        ("in January", "2026-01-20"),
        ("two months ago", "2026-01-20"),
        ("on 4 March 2026", "2026-03-04"),
    ],
)
def test_a_date_in_the_question_picks_the_day(desk, phrase, day):
    for each in ("2026-01-20", "2026-03-04", "2026-03-10", "2026-03-11"):
        write(desk, f"memory/{each}.md", "- Pasta for lunch.\n")
    desk.store.index.refresh()
    assert desk.store.searcher.by_keywords(f"pasta {phrase}", OWNER, limit=1, today=WEDNESDAY)[0].date == day


@pytest.mark.parametrize("text", ["we may march on", "DEC-0054", "port 2026"])
def test_what_only_looks_like_a_date_is_none(text):
    assert periods_in(text, WEDNESDAY) == []


def test_last_week_runs_from_monday_to_sunday():
    (period,) = periods_in("last week", WEDNESDAY)
    assert [day for day in range(1, 12) if period.terms & {*day_terms(date(2026, 3, day))}] == [*range(2, 9)]


def test_filler_beside_a_match_is_no_hit_unless_it_answers(desk):
    desk.host.save(Transcript().turn("The kayak is red.", "Understood.").turn("Is the kayak dry?", "Yes."))
    texts = [hit.text for hit in desk.memory.search("kayak")]

    assert sorted(texts) == ["Is the kayak dry?", "The kayak is red.", "Yes."]
    assert desk.memory.search("understood")[0].text == "Understood."
