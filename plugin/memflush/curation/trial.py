"""A recall that is only tried: what the gate and the selector do with a prompt. It counts for no item."""

from dataclasses import dataclass
from enum import StrEnum

from memflush.audience import PRIVATE, viewer_in
from memflush.recall.context import BOOTSTRAP_LIMIT, context_for, loaded_by_host
from memflush.recall.trace import Brief
from memflush.search.hit import Hit
from memflush.store import Store
from memflush.tokens import count_tokens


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


@dataclass(frozen=True)
class BriefingLine:
    text: str
    reason: str
    tokens: int
    item: str | None
    message: str | None


@dataclass(frozen=True)
class Briefing:
    """What a new private session is given with a prompt."""

    budget: int
    tokens: int
    """Of the standing rules, with their frame."""
    rules: list[BriefingLine]
    unfitted: list[str]
    """The ids of the rules that the budget has no room for."""
    opening: list[BriefingLine]
    """The rest of what stands in the system prompt."""
    brief: list[BriefingLine]
    trial: Trial


def briefing(store: Store, prompt: str) -> Briefing:
    settings, recaller = store.settings, store.recaller
    if prompt:  # the rules alone need no model
        store.get_ready()
        recaller.warm_up()
    store.index.refresh_notes()
    viewer = viewer_in(PRIVATE, settings.agent)
    loaded = loaded_by_host(settings.workspace, prompt, BOOTSTRAP_LIMIT)
    block = recaller.standing.rules.given(viewer, None, prompt, loaded.text).block
    context = context_for(recaller, prompt, viewer, loaded, is_trial=True)
    messages = {hit.reference: hit.message for hit in context.brief.hits}
    parts: dict[str, list[BriefingLine]] = {"rules": [], "standing": [], "brief": []}
    for line in context.lines:
        name, is_item = line.reference, store.index.item(line.reference) is not None
        is_rule = line.part == "standing" and name in block.marks
        text = line.text.removeprefix("- ")
        parts["rules" if is_rule else line.part].append(
            BriefingLine(text, line.reason, line.tokens, name if is_item else None, messages.get(name))
        )
    return Briefing(
        budget=settings.recall.standing_tokens,
        tokens=count_tokens(block.text),
        rules=parts["rules"],
        unfitted=[item.id for item in context.unfitted],
        opening=parts["standing"],
        brief=parts["brief"],
        trial=explain(context.brief),
    )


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
