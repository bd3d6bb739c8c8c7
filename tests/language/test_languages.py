from datetime import date

import pytest

from memflush.language import LANGUAGES, language_of
from memflush.language.dates import periods_in
from memflush.language.words import DATE
from memflush.notes.item import Kind


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.code)
class TestEachLanguage:
    def test_its_tables_have_every_row(self, language):
        dates = language.dates
        assert len(dates.weekdays.split(", ")) == 7
        assert len(dates.months.split(", ")) == 12 or dates.numbered_date
        assert list(dates.spans) == ["day", "week", "month", "year"]

    def test_each_kind_of_item_has_a_heading_of_its_own(self, language):
        assert len({language.wording.section(kind) for kind in Kind}) == len(Kind)

    def test_it_is_told_by_its_own_words(self, language):
        assert language_of(language.wording.sections) == language.code


@pytest.mark.parametrize("day", ["Sept 5", "5th of September", "9月5日", "5 сентября", "ngày 5 tháng 9"])
def test_search_and_the_checks_read_the_same_day(day):
    assert DATE.fullmatch(day)
    assert [period.terms for period in periods_in(day, date(2026, 3, 11))] == [{"@0-9-5"}]
