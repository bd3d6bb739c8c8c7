"""A config being changed: the edits so far, why each was made, and the result."""

from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Literal

from memflush.config.tree import Key, Tree, has, list_at, lookup


@dataclass(frozen=True)
class Edit:
    action: Literal["put", "drop", "add", "discard"]
    """`add` and `discard` act on one item of the list at the key."""
    key: Key
    value: Any = None


@dataclass
class Draft:
    tree: dict[str, Any]
    """With includes merged, and `${VAR}` as written, so that no secret can be copied into a file."""
    edits: list[Edit] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)
    """The reasons for the edits, as sentences for the user."""
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, config: Tree) -> "Draft":
        return cls(deepcopy(dict(config)))

    def put(self, key: Key, value: Any, why: str) -> None:
        if lookup(self.tree, key, ...) == value:
            return
        parent = self.tree
        for name in key[:-1]:
            if not isinstance(parent.get(name), dict):
                parent[name] = {}
            parent = parent[name]
        parent[key[-1]] = deepcopy(value)
        self._record(Edit("put", key, value), why)

    def put_if_missing(self, key: Key, value: Any, why: str) -> None:
        if not has(self.tree, key):
            self.put(key, value, why)

    def drop(self, key: Key, why: str) -> None:
        if has(self.tree, key):
            del lookup(self.tree, key[:-1])[key[-1]]
            self._record(Edit("drop", key), why)

    def add(self, key: Key, item: str, why: str) -> None:
        if not isinstance(lookup(self.tree, key), list):
            self.put(key, [item], why)
        elif item not in list_at(self.tree, key):
            list_at(self.tree, key).append(item)
            self._record(Edit("add", key, item), why)

    def discard(self, key: Key, item: str, why: str) -> None:
        items = list_at(self.tree, key)
        if item in items:
            items[:] = [other for other in items if other != item]
            self._record(Edit("discard", key, item), why)

    def _record(self, edit: Edit, why: str) -> None:
        self.edits.append(edit)
        if why not in self.changes:
            self.changes.append(why)
