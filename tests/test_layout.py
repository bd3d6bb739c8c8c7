"""The rules of docs/architecture.md that no import shows. `.importlinter` has the others."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "plugin/memflush"
MODULES = {
    path.relative_to(PACKAGE).as_posix(): ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py")
}
CODE = [
    path
    for folder in ("plugin", "tests", "benchmarks", "scripts")
    for path in (ROOT / folder).rglob("*")
    if path.suffix in (".py", ".js", ".mjs", ".css", ".sql")
]

SQL = re.compile(
    r"\b(?:SELECT|PRAGMA|WHERE|VACUUM|ORDER BY|INSERT (?:OR \w+ )?INTO|DELETE FROM|UPDATE \w+ SET"
    r"|CREATE (?:\w+ )?TABLE)\b"
)
NOT_ENGLISH = re.compile("[\u0400-\u04ff\u4e00-\u9fff\u1ea0-\u1ef9ăâđêôơưàáãèéìíĩòóõùúũý]", re.IGNORECASE)


def outside(*places):
    return {name: tree for name, tree in MODULES.items() if not name.startswith(places)}


def strings(tree):
    """The literals that the code uses, and so no docstring."""
    unused = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    constants = (node for node in ast.walk(tree) if isinstance(node, ast.Constant) and node not in unused)
    return [node.value for node in constants if isinstance(node.value, str)]


def holding(pattern, modules):
    return sorted(name for name, tree in modules.items() if any(map(pattern.search, strings(tree))))


def test_sql_stands_only_with_the_owner_of_a_database():
    owners = ("journal/", "search/index/", "database.py", "transcripts/openclaw/", "integrations/")

    assert holding(SQL, outside(*owners)) == ["models/rules/sentences.py"]  # which recognises a paste
    assert "journal/ledger.py" in holding(SQL, MODULES)


def test_only_the_journal_reaches_its_connection():
    reaching = [
        f"{name}:{node.lineno}"
        for name, tree in outside("journal/").items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Attribute) and node.attr == "db" and "journal" in ast.unparse(node.value)
    ]

    assert reaching == []


def test_no_function_takes_a_where_clause():
    def takes_one(function):
        parameters = "|".join(each.arg for each in ast.walk(function.args) if isinstance(each, ast.arg))
        return parameters and re.search(rf"\b(?:WHERE|AND) \(?\{{(?:{parameters})\}}", ast.unparse(function))

    functions = (
        (name, node)
        for name, tree in MODULES.items()
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef)
    )

    assert [f"{name}:{function.name}" for name, function in functions if takes_one(function)] == []


def test_a_language_is_one_file():
    assert holding(NOT_ENGLISH, outside("language/", "models/rules/")) == ["text.py"]  # the range of CJK
    assert "language/vietnamese.py" in holding(NOT_ENGLISH, MODULES)


def test_tuned_numbers_have_one_home():
    def is_time_limit(statement):
        return isinstance(statement, ast.Assign) and ast.unparse(statement.targets[0]).endswith(
            ("_SECONDS", "_MS")
        )

    floats = [
        f"{name}:{node.lineno}"
        for name, tree in MODULES.items()
        if name.startswith(("search/ranking/", "search/relations/", "recall/"))
        for statement in tree.body
        if not is_time_limit(statement)
        for node in ast.walk(statement)
        if isinstance(node, ast.Constant) and isinstance(node.value, float) and node.value not in (0, 1)
    ]

    assert floats == []


def test_a_public_class_name_has_one_meaning():
    classes = (node for tree in MODULES.values() for node in tree.body if isinstance(node, ast.ClassDef))
    uses = Counter(node.name for node in classes if not node.name.startswith("_"))

    assert [name for name, times in uses.items() if times > 1] == []


def test_no_file_is_a_giant():
    assert [path.name for path in CODE if path.read_bytes().count(b"\n") > 400] == []


@pytest.mark.parametrize("top", ["plugin", "tests"])
def test_no_folder_is_crowded(top):
    files = Counter(path.parent for path in CODE if path.is_relative_to(ROOT / top))

    assert [folder.name for folder, count in files.items() if count > 22] == []
