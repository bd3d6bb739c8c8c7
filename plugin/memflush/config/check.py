"""Checks settings against schemas/config.schema.json, and says what is wrong in plain words."""

import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

from memflush.config.tree import Key, Tree, dotted, lookup
from memflush.resources import schema
from memflush.text import shorten

_TYPES = {
    "array": "a list",
    "boolean": "true or false",
    "integer": "a whole number",
    "number": "a number",
    "object": "an object",
    "string": "text",
}
_BOUNDS = {"minimum": "{} or more", "exclusiveMinimum": "more than {}", "maximum": "at most {}"}
_LOGIN = re.compile(r"(?<=://).*(?=@)|(?<=password=).*")


@dataclass(frozen=True)
class BadSetting:
    key: Key
    complaint: str

    def __str__(self) -> str:
        return f"{dotted(self.key)} {self.complaint}"


def config_schema() -> Tree:
    """The schema with each `$ref` replaced by what it names."""
    whole = schema("config")

    def inline(node: Any) -> Any:
        if not isinstance(node, dict):
            return node
        if "$ref" in node:
            return inline(lookup(whole, tuple(node["$ref"].split("/")[1:])))
        return {name: inline(value) for name, value in node.items() if name != "$defs"}

    inlined: Tree = inline(whole)
    return inlined


def problems_in(value: object, *, setting: Key, at: Key) -> Iterator[BadSetting]:
    """What is wrong with a value of the `setting` (or, for `()`, of our entry) that was found `at` a key."""
    from jsonschema import Draft202012Validator

    rules = config_schema()
    for name in setting:
        rules = rules["properties"][name]
    for error in Draft202012Validator(rules).iter_errors(_finite(value)):
        where = (*at, *map(str, error.absolute_path))
        broken: Any = error.schema
        found: Any = error.instance
        if error.validator == "additionalProperties":
            unknown = [name for name in found if name not in broken["properties"]]
            yield from (BadSetting((*where, name), _advice(name, broken)) for name in unknown)
        else:
            shown = shorten(_LOGIN.sub("…", json.dumps(found, ensure_ascii=False, default=str)), 60)
            yield BadSetting(where, f"is {shown}, but must be {_allowed(broken)}.")


def _finite(value: Any) -> Any:
    """JSON5 has NaN and Infinity, which would pass any range. As null they are refused."""
    if isinstance(value, dict):
        return {name: _finite(item) for name, item in value.items()}
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _advice(name: str, rules: Tree) -> str:
    if close := get_close_matches(name, rules["properties"], n=1):
        return f"is not a setting. Did you mean {close[0]}?"
    if elsewhere := next((at for at in setting_keys(config_schema()) if at[-1] == name), None):
        return f"is not a setting here. Did you mean {dotted(elsewhere)}?"
    return f"is not a setting. The settings here are {', '.join(rules['properties'])}."


def setting_keys(rules: Tree, at: Key = ()) -> Iterator[Key]:
    """Every key that a schema names, sections included."""
    for name, inner in rules.get("properties", {}).items():
        yield (*at, name)
        yield from setting_keys(inner, (*at, name))


def _allowed(rules: Tree) -> str:
    if "enum" in rules:
        return f"one of {_quoted(rules['enum'])}"
    types = rules["type"] if isinstance(rules["type"], list) else [rules["type"]]
    return ", or ".join(_allowed_of_type(name, rules) for name in types)


def _allowed_of_type(name: str, rules: Tree) -> str:
    if name == "string" and "examples" in rules:
        return f"text such as {_quoted(rules['examples'])}"
    if name == "string" and rules.get("minLength"):
        return "text that is not empty"
    bounds = [phrase.format(rules[bound]) for bound, phrase in _BOUNDS.items() if bound in rules]
    return f"{_TYPES[name]} ({', '.join(bounds)})" if bounds else _TYPES[name]


def _quoted(choices: list[str]) -> str:
    return ", ".join(f'"{choice}"' for choice in choices)
