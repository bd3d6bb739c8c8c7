"""A recall that is only tried: what the gate and the selector do with a prompt. It counts for no item."""

from dataclasses import dataclass
from enum import StrEnum

from memflush.recall.trace import Brief
from memflush.search.hit import Hit
from memflush.store import Store


class Fate(StrEnum):
    GIVEN = "given"
    CROWDED_OUT = "crowded_out"
    """It passed, but better ones filled the brief."""
    REFUSED = "refused"
    UNREAD = "unread"
    """The selector had enough, or ran out of time."""


@dataclass(frozen=True)
class Contender:
    hit: Hit
    margin: float | None
    """By how much it passed the selector (0 or more) or failed."""
    fate: Fate


@dataclass(frozen=True)
class Trial:
    cue: str
    """Why the gate opened or stayed shut."""
    query: str
    """Empty if it stayed shut."""
    selector: str
    contenders: list[Contender]
    brief: str
    notices: list[str]
    timed_out: bool
    milliseconds: int


def trial(store: Store, prompt: str) -> Trial:
    return explain(store.recall_for_owner(prompt, is_trial=True))


def explain(brief: Brief) -> Trial:
    trace = brief.trace
    given = {_place(hit) for hit in brief.hits}
    margins = {_place(verdict.found.hit): verdict.margin for verdict in trace.verdicts}
    margins |= {_place(rule.found.hit): rule.found.hit.score for rule in trace.rules}

    def contender(hit: Hit) -> Contender:
        margin = margins.get(_place(hit))
        if _place(hit) in given:
            return Contender(hit, margin, Fate.GIVEN)
        if margin is None:
            return Contender(hit, margin, Fate.UNREAD)
        return Contender(hit, margin, Fate.CROWDED_OUT if margin >= 0 else Fate.REFUSED)

    contenders = [contender(hit) for hit in trace.candidates]
    return Trial(
        cue=trace.gate.cue,
        query=trace.gate.query,
        selector=trace.judge,
        contenders=sorted(contenders, key=lambda each: (list(Fate).index(each.fate), -(each.margin or 0))),
        brief=brief.text,
        notices=trace.notices,
        timed_out=trace.timed_out,
        milliseconds=trace.milliseconds,
    )


def _place(hit: Hit) -> tuple[str, str]:
    """A long message gives several hits with one reference."""
    return hit.reference, hit.text
