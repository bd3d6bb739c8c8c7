"""Numbers, days and names are read by value. The samples are model-written."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memflush.language.values import days_in, mentions_in, names_in, numbers_in, values_in

TUESDAY = date(2026, 3, 3)


@pytest.mark.parametrize(
    ("number", "spellings"),
    [
        (35_000, "35k; £35,000.; 35 000 руб; 35.000đ; thirty-five thousand; 三万五; 3.5万; 35к; 35 nghìn"),
        (2_400, "twenty-four hundred; 2.4k; 两千四; две тысячи четыреста; hai nghìn tư"),
        (2_500_000, "2tr5; hai triệu rưỡi; 2,5 млн; 2.5m; 二百五十万"),
        (105, "一百零五; a hundred and five; сто пять; một trăm lẻ năm"),
        (12, "十二个; mười hai người; 12-month; двенадцать"),
    ],
)
def test_a_number_in_any_spelling(number, spellings):
    assert [text for text in spellings.split("; ") if numbers_in(text) != {number}] == []


@pytest.mark.parametrize(
    "text", ["S3 and k8s", "the old one", "一律不用", "năm nay", "on 2026-03-24", "thứ 6"]
)
def test_what_only_looks_like_a_number(text):
    assert numbers_in(text) == set()


@pytest.mark.parametrize(
    ("day", "phrases"),
    [
        (
            6,
            "friday; 6 March; the 6th; 6/3; in 3 days; 周五来; 3月6号; в пятницу; thứ 6",
        ),
        (5, "the day after tomorrow; 封口机后天到; послезавтра; ngày kia"),
        (31, "end of the month; 月底; в конце месяца; cuối tháng; from March"),
    ],
)
def test_a_day_in_any_phrase(day, phrases):
    for phrase in phrases.split("; "):
        days = days_in(phrase, TUESDAY)
        assert (phrase, date(2026, 3, day) in days, date(2026, 3, 4) in days) == (phrase, True, False)


def test_a_clock_time_is_its_hour_on_either_clock():
    (claim,) = mentions_in("at 15:00", TUESDAY)

    assert all(claim.readings & values_in(said, TUESDAY) for said in ("3pm", "下午三点", "в 3 дня", "15h"))
    assert not claim.readings & values_in("4pm", TUESDAY)


def test_names_are_told_from_the_start_of_a_sentence():
    assert names_in("Flour comes from Millbrook on Friday.") == {"Millbrook"}
    assert names_in("we open soon. Priya will manage") == {"Priya"}
    assert names_in("以后小周管进货，阿玲管排班") == {"小周", "阿玲"}


@given(
    st.lists(
        st.sampled_from([*"0123456789.,:/- 月日万十零²٣İ", "k", "may", " years", "tr", "9" * 40]), max_size=30
    )
)
def test_whatever_a_text_claims_it_also_supports(parts):
    text = "".join(parts)

    assert all(mention.readings & values_in(text, TUESDAY) for mention in mentions_in(text, TUESDAY))
