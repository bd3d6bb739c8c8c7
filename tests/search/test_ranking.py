"""All candidates are scored in one set of arrays, and none may gain from the rows that lie beside it."""

from datetime import date

from hypothesis import given, settings
from hypothesis import strategies as st

from memflush.language.terms import terms_of
from memflush.search.query import parse_query
from memflush.search.ranking.bm25 import Statistics, rank
from memflush.search.ranking.fusion import Mix, fuse
from memflush.search.ranking.pool import Pool
from memflush.search.units import Candidate, Unit

TODAY = date(2026, 3, 1)
STATISTICS = Statistics(1_000, 3, {"red": 20, "kayak": 5})


def scores(query, *units):
    pool = Pool(Candidate.of(id_, unit, *terms_of(unit.text)) for id_, unit in enumerate(units))
    return {each.candidate.id: each.score for each in rank(parse_query(query, TODAY), pool, STATISTICS)}


def turn(text, line, path="a.md", **fields):
    return Unit(text, path, line, speaker="Mai", **fields)


def test_an_empty_pool_or_query_ranks_nothing():
    assert scores("red kayak") == scores("", turn("A red kayak.", 1)) == {}


def test_a_phrase_does_not_run_from_one_passage_into_the_next():
    found = scores("red kayak", turn("It is red", 1), turn("kayak for sale", 2), turn("a red kayak", 9))
    assert [id_ for id_, score in found.items() if score.phrases] == [2]


def test_a_neighbour_is_in_the_same_file_under_the_same_heading_and_at_most_two_places_away():
    match, other = turn("Which kayak?", 5), "The old one."
    apart = [turn(other, 8), turn(other, 4, heading="Bikes"), turn(other, 6, "b.md")]
    found = scores("kayak", match, turn(other, 6), turn(other, 3), *apart)

    assert sorted(found) == [0, 1, 2]


def test_of_a_very_long_query_the_words_that_occur_still_count():
    unknown = "".join(map(chr, range(0x4E00, 0x4E00 + 3_000)))
    assert list(scores(f"{unknown} kayak", turn("A canoe.", 1), turn("A kayak.", 9))) == [1]


passages = st.tuples(
    st.lists(st.sampled_from(["red", "kayak", "oar", "?"]), max_size=4).map(" ".join),
    st.sampled_from(["a.md", "b.md"]),
    st.sampled_from([None, date(2025, 1, 1), TODAY]),
    st.sampled_from([None, -0.1, 0.2]),
)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(passages, max_size=8))
def test_the_order_is_that_of_the_scores_however_the_candidates_come(rows):
    candidates = [
        Candidate.of(id_, turn(text, id_, path, day=day), *terms_of(text))
        for id_, (text, path, day, _) in enumerate(rows)
    ]
    closeness = {id_: row[-1] for id_, row in enumerate(rows) if row[-1] is not None}
    query = parse_query("red kayak", TODAY)
    forwards, backwards = (
        list(fuse(rank(query, Pool(each), STATISTICS), closeness, Mix(0.5, 0.5)))
        for each in (candidates, reversed(candidates))
    )

    assert forwards == backwards == sorted(forwards, key=lambda each: each.standing, reverse=True)
    assert all(0 < each.score.total < 1.000001 for each in forwards)
