"""Nested JSON values, of a shape that nothing has checked yet."""

from collections.abc import Iterator, Mapping
from typing import Any

Tree = Mapping[str, Any]
Key = tuple[str, ...]
"""The way to a value. An element of a list is named by its index, in digits."""


def key(dotted: str) -> Key:
    return tuple(dotted.split("."))


def dotted(key: Key) -> str:
    return ".".join(key)


def lookup(tree: object, key: Key, default: Any = None) -> Any:
    for name in key:
        if isinstance(tree, Mapping) and name in tree:
            tree = tree[name]
        elif isinstance(tree, list) and name.isdecimal() and int(name) < len(tree):
            tree = tree[int(name)]
        else:
            return default
    return tree


def has(tree: object, key: Key) -> bool:
    return lookup(tree, key, ...) is not ...


def object_at(tree: object, key: Key) -> Tree:
    found = lookup(tree, key)
    return found if isinstance(found, Mapping) else {}


def list_at(tree: object, key: Key) -> list[Any]:
    found = lookup(tree, key)
    return found if isinstance(found, list) else []


def text_at(tree: object, key: Key) -> str:
    found = lookup(tree, key)
    return found.strip() if isinstance(found, str) else ""


def merged(base: Any, over: Any) -> Any:
    """The host's rule for `$include`: objects merge, lists are joined, and otherwise `over` wins."""
    if isinstance(base, Mapping) and isinstance(over, Mapping):
        return {**base, **{name: merged(base.get(name), value) for name, value in over.items()}}
    if isinstance(base, list) and isinstance(over, list):
        return base + over
    return over


def leaves(tree: Tree, at: Key = ()) -> Iterator[tuple[Key, Any]]:
    """Every value that is not an object, with its key."""
    for name, value in tree.items():
        if isinstance(value, Mapping):
            yield from leaves(value, (*at, name))
        else:
            yield (*at, name), value
