"""Which of a transcript's records the user has taken back, by a rewind or a switch of branch.

The host leaves branches too: it cuts off a message that got no reply, withdraws a reply, and copies a
stretch in order to shorten a tool's result. So being off the active path is not enough. A turn is taken
back only if it was answered, and no copy of it is on the path.
"""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field

from memflush.transcripts.source import Json

_TAIL = 64


@dataclass(frozen=True)
class Branching:
    moves: int = 0
    """How often the conversation went on from another place than its end."""
    taken_back: Set[str] = frozenset()
    """The ids of the records."""


@dataclass
class Tail:
    """The last ids of the turn in hand. To go on from one of them leaves every turn where it is."""

    ids: list[str] = field(default_factory=list)

    def is_left_by(self, record: Json) -> bool:
        """Takes in the next record."""
        is_leaf = record.get("type") == "leaf"
        origin = _text(record, "targetId" if is_leaf else "parentId")
        leaves = (is_leaf or (bool(origin) and _may_branch(record))) and origin not in self.ids
        if leaves or _role(record) == "user":
            self.ids = [origin] if is_leaf else []
        self.ids = [*self.ids[-_TAIL:], _text(record, "id")]
        return leaves


@dataclass(eq=False)
class _Node:
    id: str
    parent: "_Node | None" = field(repr=False)
    question: "_Node | None" = field(repr=False)
    """The user's message that began its turn."""
    sent: object
    """The time inside a message, which the host's copy of it keeps."""
    was_active: bool = False
    was_answered: bool = False


def branching_of(records: Iterable[Json]) -> Branching:
    nodes: dict[str, _Node] = {}
    reachable: dict[str, _Node | None] = {}
    tip: _Node | None = None
    moves = 0
    for record in records:
        kind, id = record.get("type"), _text(record, "id")
        if kind in ("session", "reset"):
            reachable = {}  # the host follows no pointer to before a reset
        if kind == "session" or not id or id in nodes:
            continue
        if kind == "leaf":
            moves += 1
            if record.get("targetId", "") is None and not _has_reset(reachable, tip):
                tip = None
            tip = reachable[id] = reachable.get(_text(record, "targetId"), tip)
        else:
            is_aside = record.get("appendMode") == "side"
            parent = reachable.get(_text(record, "parentId"), tip) if is_aside or _may_branch(record) else tip
            node = nodes[id] = reachable[id] = _node(record, parent)
            if not is_aside:
                moves, tip = moves + (parent is not tip), node
        for node in _path_to(tip):
            if node.was_active:
                break
            node.was_active = True
    return Branching(moves, _taken_back(nodes.values(), set(_path_to(tip))))


def _taken_back(nodes: Iterable[_Node], path: Set[_Node]) -> set[str]:
    standing = {node.sent for node in path if node.question is node} - {None}
    return {
        node.id
        for node in nodes
        if (asked := node.question)
        and asked.was_active
        and asked.was_answered
        and asked not in path
        and asked.sent not in standing
    }


def _node(record: Json, parent: _Node | None) -> _Node:
    role = _role(record)
    sent = record["message"].get("timestamp") if role else None
    node = _Node(record["id"], parent, parent and parent.question, sent if isinstance(sent, int) else None)
    if role == "user":
        node.question = node
    elif role == "assistant":
        # Several messages in a row get one reply.
        asked = node.question
        while asked and not asked.was_answered:
            asked.was_answered = True
            asked = asked.parent and asked.parent.question
    return node


def _has_reset(reachable: dict[str, _Node | None], tip: _Node | None) -> bool:
    return any(node.id not in reachable for node in _path_to(tip))


def _path_to(node: _Node | None) -> Iterator[_Node]:
    while node:
        yield node
        node = node.parent


def _may_branch(record: Json) -> bool:
    """Any other record with an earlier parent comes from a second writer, which had not seen the end."""
    return _role(record) == "user" or record.get("type") == "branch_summary"


def _role(record: Json) -> object:
    body = record.get("message")
    return body.get("role") if isinstance(body, dict) else None


def _text(record: Json, name: str) -> str:
    value = record.get(name)
    return value if isinstance(value, str) else ""
