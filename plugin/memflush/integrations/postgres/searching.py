"""Finding teammates' passages. The database gathers them, and the rules of the built-in index rank them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from heapq import merge
from itertools import combinations, islice

from memflush.integrations.postgres.publishing import space_of
from memflush.integrations.postgres.rows import attributed, candidate_of, lexeme, vector_text
from memflush.integrations.postgres.server import Connection, value
from memflush.search.backend import BackendQuery
from memflush.search.hit import Found, Hit
from memflush.search.index.vectors import Meaning
from memflush.search.query import Query, parse_query
from memflush.search.ranking.bm25 import Statistics, coverage_of, rank
from memflush.search.ranking.fusion import Mix, fuse
from memflush.search.ranking.pool import Pool
from memflush.search.ranking.speakers import named_speakers

_MOST_TERMS = 48
_COMMON = 1_000
"""Counting stops here, so that a frequent word costs no more than a rare one."""
_MOST_SIFTED = 3_000
_BY_KEYWORDS = 60
_BY_MEANING = 40
_SAMPLE = 100
_WEAKEST = 0.25


def search(connection: Connection, source: str, question: BackendQuery, mix: Mix) -> list[Found]:
    """All but what `source` itself has published, which the built-in index knows better."""
    query = parse_query(question.text, question.today)
    frequencies = _frequencies(connection, query)
    units = value(connection, "SELECT coalesce(sum(passages), 0) FROM memflush.sources")
    statistics = Statistics(units, 1, frequencies)
    ids = _by_keywords(connection, source, query, statistics)
    closeness = _by_meaning(connection, source, question.meaning, ids) if question.meaning else {}
    rows = connection.execute(
        """SELECT id, member, text, heading, speaker, path, line, day FROM memflush.passages
           WHERE id = ANY(%s::bigint[]) AND (until IS NULL OR until >= %s)""",
        ([*ids, *closeness], question.today),
    ).fetchall()
    if not rows:
        return []

    pool, members = list(map(candidate_of, rows)), {row.id: row.member for row in rows}
    statistics = replace(statistics, mean_length=max(sum(each.length for each in pool) / len(pool), 1))
    coverage = coverage_of(query, statistics)
    by_keywords = rank(query, Pool(pool), statistics)
    named = named_speakers(query, by_keywords.pool)
    ranked = fuse(by_keywords, closeness, mix.given(by_keywords, coverage), named)
    return [
        Found(attributed(Hit.of(each.unit, entry.score), members[each.id]), coverage(each))
        for entry in islice(ranked, min(question.count, len(pool)))
        for each in [entry.candidate]
    ]


def interleaved(local: list[Found], team: list[Found]) -> list[Found]:
    """Each list is scored against its own best. How much of the query each holds sets them side by side."""

    def strength(found: list[Found]) -> float:
        return _WEAKEST + max(each.coverage for each in found)

    def scaled(found: Found, factor: float) -> Found:
        parts = found.hit.parts.scaled(factor)
        return replace(found, hit=replace(found.hit, parts=parts, score=round(parts.total, 6)))

    # Two gateways in one group note the same words.
    said = {each.hit.text.casefold() for each in local if not each.is_outdated}
    factor = strength(team) / strength(local) if local and team else 1
    news = [scaled(each, factor) for each in team if each.hit.text.casefold() not in said]
    return list(merge(local, news, key=lambda each: -each.hit.score))


def sieve(terms: Sequence[str], frequencies: Mapping[str, int]) -> str:
    """A `tsquery` for a bounded number of passages: any of the rarest terms, or two of the next."""
    rarest = sorted(terms, key=frequencies.__getitem__)
    alone: list[str] = []
    while rarest and frequencies[rarest[0]] < _COMMON:
        if sum(map(frequencies.__getitem__, [*alone, rarest[0]])) > 2 * _COMMON:
            break
        alone.append(rarest.pop(0))
    groups = [[term] for term in alone] + [list(pair) for pair in combinations(rarest[:4], 2)]
    return " | ".join(" & ".join(map(lexeme, group)) for group in groups or [rarest])


def _terms_of(query: Query) -> list[str]:
    """Those of which one makes a match. Of a long query, the question is at one end or the other."""
    words, half = query.keywords, _MOST_TERMS // 2
    days = [term for period in query.periods for term in sorted(period.terms)]
    return list(dict.fromkeys([*words[:half], *words[-half:], *days]))


def _frequencies(connection: Connection, query: Query) -> dict[str, int]:
    terms = list(dict.fromkeys([*_terms_of(query), *list(query.weights)[:_MOST_TERMS]]))
    rows = connection.execute(
        """SELECT term, memflush.frequency(lexeme::tsquery, %s)
           FROM unnest(%s::text[], %s::text[]) AS asked (term, lexeme)""",
        (_COMMON, terms, list(map(lexeme, terms))),
    )
    return {term: found for term, found in rows if found}


def _by_keywords(connection: Connection, source: str, query: Query, statistics: Statistics) -> list[int]:
    terms = [term for term in _terms_of(query) if term in statistics.frequencies]
    if not terms:
        return []
    worths = [query.weights.get(term, 1) * statistics.rarity(term) for term in terms]
    rows = connection.execute(
        """SELECT id FROM memflush.matches(%s::tsquery, %s::text[]::tsquery[], %s::real[], %s, %s)
           ORDER BY worth DESC, id DESC LIMIT %s""",
        (
            sieve(terms, statistics.frequencies),
            list(map(lexeme, terms)),
            worths,
            source,
            _MOST_SIFTED,
            _BY_KEYWORDS,
        ),
    )
    return [row.id for row in rows]


def _by_meaning(connection: Connection, source: str, meaning: Meaning, also: list[int]) -> dict[int, float]:
    """For the nearest passages and those in `also`, how far the cosine is above that of any passage."""
    width = len(meaning.vector)
    space = space_of(connection, meaning.model, width)
    if space is None:
        return {}
    # The width and the space are spelled out, as the space's index spells them.
    distance = f"embedding::halfvec({width:d}) <#> %(vector)s::halfvec({width:d})"
    in_space = f"memflush.vectors WHERE space = {space:d}"
    rows = connection.execute(
        f"""WITH usual AS (
                SELECT CASE WHEN count(*) > 1 THEN avg(distance) ELSE 0 END AS distance
                FROM (SELECT {distance} AS distance FROM {in_space} LIMIT {_SAMPLE}) AS sample
            ), found AS (
                (SELECT passage, {distance} AS distance FROM {in_space} AND (
                     SELECT (member, source) != (session_user, %(source)s)
                     FROM memflush.passages WHERE id = passage
                 ) ORDER BY distance LIMIT {_BY_MEANING})
                UNION SELECT passage, {distance} FROM {in_space} AND passage = ANY(%(also)s::bigint[])
            ) SELECT passage, usual.distance - found.distance FROM found, usual""",
        {"vector": vector_text(meaning.vector), "source": source, "also": also},
    )
    return dict(rows)
