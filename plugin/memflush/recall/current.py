"""Of what a search has found, the part that may be given unasked."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date

from memflush.language.terms import all_terms, subject_terms
from memflush.message import Role
from memflush.search.hit import Found, Hit
from memflush.search.index.retractions import Retractions, as_of


def still_holding(candidates: Iterable[Found], query: str, retractions: Retractions) -> Iterator[Found]:
    """A turn loses the sentences that no longer hold, and stays if the rest has to do with the query."""
    asked = subject_terms(query).keys()
    for found in candidates:
        hit, left = found.hit, retractions.remainder(found.hit)
        if found.start and (left.why or retractions.remainder(found.start).why):
            continue  # the link between the two may be what has gone
        question = retractions.remainder(replace(hit, text=found.question, speaker=Role.ASSISTANT))
        if not (left.why or question.why):
            yield found
        elif kept := asked & all_terms(left.text):
            yield replace(
                found,
                hit=replace(hit, text=left.text),
                coverage=found.coverage * len(kept) / len(asked & all_terms(hit.text)),
                question=question.text,
                is_outdated=found.is_outdated and not left.why,
            )


def dated(found: Found, today: date) -> Found:
    def as_of_today(hit: Hit) -> Hit:
        return replace(hit, text=as_of(hit.text, hit.day_said, today))

    return replace(found, hit=as_of_today(found.hit), start=found.start and as_of_today(found.start))
