import json

import json5
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memflush.setup.openclaw.json5_text import drop, put

names = st.sampled_from(["a", "b", "c-d", "//", 'q"', "ключ"])
scalars = st.none() | st.booleans() | st.integers(-9, 9) | st.text("ab,}/*\\'\"\n", max_size=4)
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(names, inner), max_leaves=6
)
objects = st.dictionaries(names, values)
indents = st.sampled_from([None, 2, "\t"])


@given(objects, names, values, indents)
def test_plain_json_stays_plain_json(tree, name, value, indent):
    text = json.dumps(tree, indent=indent)
    assert json.loads(put(text, (name,), value)) == tree | {name: value}
    assert json.loads(drop(text, (name,))) == {key: item for key, item in tree.items() if key != name}


@given(objects, values, indents)
def test_dropping_what_was_put_gives_the_same_text(tree, value, indent):
    text = json.dumps(tree, indent=indent)
    assert drop(put(text, ("new", "deep"), value), ("new",)) == text


@settings(deadline=None)
@given(
    objects, names, values, st.booleans(), st.sampled_from([" // note, }\n", " /* note */\n", "/* note */"])
)
def test_no_edit_loses_a_comment(tree, name, value, trailing_commas, comment):
    text = json5.dumps(tree, indent=2, trailing_commas=trailing_commas).replace("\n", comment)
    added, dropped = put(text, (name,), value), drop(text, (name,))
    assert json5.loads(added) == tree | {name: value}
    assert json5.loads(dropped) == {key: item for key, item in tree.items() if key != name}
    assert added.count("note") == dropped.count("note") == text.count("note")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("{\n    a: 1, // one\n}", "{\n    a: 1, // one\n    b: {\n        c: 2\n    },\n}"),
        ('{\r\n\t"a": 1\r\n}', '{\r\n\t"a": 1,\r\n\t"b": {\r\n\t\t"c": 2\r\n\t}\r\n}'),
        ("{ a: 1 }", "{ a: 1, b: { c: 2 } }"),
        ("{ 'b': { \\u0063: 1 } }", "{ 'b': { \\u0063: 2 } }"),
    ],
)
def test_an_edit_follows_the_style_of_the_file(text, expected):
    assert put(text, ("b", "c"), 2) == expected


def test_a_key_that_is_named_twice_is_dropped_twice():
    assert json5.loads(drop("{a: 1, b: 2, a: 3}", ("a",))) == {"b": 2}


def test_lists_are_edited_by_index():
    assert put("{a: ['x']}", ("a", "1"), "y") == "{a: ['x', \"y\"]}"
    assert drop("{a: [1, 2, 3]}", ("a", "0")) == "{a: [2, 3]}"
