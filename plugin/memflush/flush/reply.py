"""From a model's reply to proposals. Anything that is neither items nor NO_FLUSH is a failure."""

import re
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any

from memflush.models.chat.json_reply import Garbled, json_values, without_thinking
from memflush.models.proposal import Proposal
from memflush.notes.format import parse_day, project_name
from memflush.notes.item import Kind
from memflush.notes.relation import Relation
from memflush.redaction import redact
from memflush.resources import schema
from memflush.text import clean, one_line, shorten

if TYPE_CHECKING:
    from jsonschema.protocols import Validator


_NO_FLUSH = re.compile(r"[\W_]*(?:(?:json|text|plaintext)\W+)?no[\W_]*(?:flush|reply)[\W_]*", re.IGNORECASE)
_SAYS_NO_FLUSH = re.compile(
    r"\A[*`\"']*NO\\?_FLUSH[*`\"']* *(?:$|[-.:(—–])|(?:^|[.:!] |。)[*`\"']*NO\\?_FLUSH\W*\Z", re.MULTILINE
)
_BELIES_NO_FLUSH = re.compile(
    r"\{|^ *(?:[-*•]|\d+[.)]) \S|\b(?:can['’]?t|cannot|unable to|won['’]t) (?:help|assist|comply|process)",
    re.MULTILINE,
)
"""Findings in another form, or a refusal."""
_MOST_CUES = 5
_LONGEST_CUE = 200
_NOTHING = {"", "-", "none", "null", "n/a", "unknown", "not specified"}


@dataclass(frozen=True)
class Malformed:
    """An item that breaks the schema."""

    text: str
    problem: str


@dataclass(frozen=True)
class Reply:
    proposals: tuple[Proposal, ...] = ()
    malformed: tuple[Malformed, ...] = ()


def parse_reply(text: str) -> Reply:
    """Raises ValueError, with the reason, if the reply cannot be used."""
    text = without_thinking(text)
    if _NO_FLUSH.fullmatch(text):
        return Reply()
    lists = [items for value in json_values(text) if (items := _items_in(value, text)) is not None]
    if not lists:
        if _SAYS_NO_FLUSH.search(text) and not _BELIES_NO_FLUSH.search(text):
            return Reply()
        raise ValueError("the reply is neither a list of items nor NO_FLUSH")

    items = [_normalised(item) for items in lists for item in items]
    problems: dict[int, str] = {}
    for error in _validator().iter_errors({"items": items}):
        if len(error.path) < 2:
            raise ValueError(f"the reply has {len(items)} items, which is more than the schema allows")
        problem = f"`{error.path[-1]}` is empty" if error.validator == "pattern" else error.message
        problems.setdefault(int(error.path[1]), shorten(problem, 200))
    if problems and len(problems) == len(items):
        raise ValueError(f"no item follows the schema: {problems[0]}")
    return Reply(
        tuple(_proposal(item) for number, item in enumerate(items) if number not in problems),
        tuple(Malformed(shorten(str(items[number]), 500), problem) for number, problem in problems.items()),
    )


def _items_in(value: Any, reply: str) -> list[Any] | None:
    if isinstance(value, Garbled):
        # Taking only the readable part would mark the range as done, and lose the rest.
        if "quote" in value.text.lower():
            raise ValueError("the reply's JSON is broken")
        return None
    if isinstance(value, list):
        # An empty list within prose, or within an error message, is no verdict.
        return value if value or re.fullmatch(r"(?:```\w*)?\s*\[\s*\]\s*(?:```)?", reply) else None
    if isinstance(value.get("flush"), dict):  # the schema's name, taken for a key
        return _items_in(value["flush"], reply)
    items = value.get("items")
    if isinstance(items, dict):
        return [items]
    if isinstance(items, list):
        return [item for item in items if not _is_no_flush(item)]
    verdict = value.get("items") or value.get("result") or value.get("status")
    if _is_no_flush(verdict) or value == {"no_flush": True}:
        return []
    return [value] if "kind" in value else None


def _is_no_flush(value: Any) -> bool:
    return isinstance(value, str) and _NO_FLUSH.fullmatch(value) is not None


def _normalised(item: Any) -> Any:
    if not isinstance(item, dict):
        return item
    # A detail of the wrong type must not cost the item.
    relations = _read_relations(item.get("relations"))
    lists = {"relations": relations, "when": read_cues(item.get("when"))}
    item = {name: value for name, value in item.items() if isinstance(value, str)} | lists
    if "kind" in item:
        kind = re.sub(r"[\s_-]*question", "_question", item["kind"].strip().lower()).removesuffix("s")
        item["kind"] = Kind.OPEN_QUESTION.value if kind == "_question" else kind
    return item


def read_cues(value: Any) -> list[str]:
    """From a list, or from one text with a cue on each line. What is unreadable is left out."""
    entries = (
        re.split(r"[;\n]", value) if isinstance(value, str) else value if isinstance(value, list) else []
    )
    cues = (one_line(redact(clean(entry))) for entry in entries if isinstance(entry, str))
    return list(dict.fromkeys(cue for cue in cues if 0 < len(cue) <= _LONGEST_CUE))[:_MOST_CUES]


def _proposal(item: dict[str, Any]) -> Proposal:
    def detail(name: str) -> str:
        value = one_line(item.get(name, ""))
        return "" if value.casefold() in _NOTHING else value

    kind, until, due = Kind(item["kind"]), parse_day(detail("until")), parse_day(detail("due"))
    if kind is Kind.TASK:  # a missed deadline must not make it vanish
        until, due = None, due or until
    return Proposal(
        kind=kind,
        text=one_line(item["text"]),
        quote=item["quote"],
        why=detail("why"),
        owner=detail("owner"),
        until=until,
        due=due,
        replaces=detail("replaces").strip("^[] ").lower(),
        relations=tuple(Relation(*map(str.strip, each.split("|"))) for each in item["relations"]),
        project=project_name(detail("project")),
        cues=tuple(item["when"]),
    )


@cache
def _validator() -> "Validator":
    from jsonschema import Draft202012Validator

    return Draft202012Validator(schema("flush"))


def _read_relations(value: Any) -> list[str]:
    """In the form that the schema asks for, from any that models use. What is unreadable is left out."""
    entries = re.split(r"[;\n]", value) if isinstance(value, str) else value
    triples = map(_parts, entries if isinstance(entries, list) else [entries])
    return [" | ".join(parts) for parts in triples if len(parts) == len(Relation._fields)]


def _parts(entry: Any) -> list[str]:
    if isinstance(entry, dict):
        ends = ("subject", "object")
        verbs = [part for name, part in entry.items() if name not in ends]
        entry = [entry["subject"], *verbs, entry["object"]] if entry.keys() >= {*ends} else [*entry.values()]
    if isinstance(entry, list) and all(isinstance(part, str) for part in entry):
        entry = "|".join(entry)
    return [one_line(clean(part)) for part in entry.split("|")] if isinstance(entry, str) else []
