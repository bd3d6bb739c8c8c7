"""The docs name every command and option, and what they point to is there."""

import re
from pathlib import Path

import click
import pytest

from memflush.frontends.cli import main
from memflush.notes.links import links_in

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMON = {"--workspace", "--config", "--agent", "--json"}


def commands(group=main, prefix=""):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{prefix}{name} ")
        else:
            yield pytest.param(prefix + name, command, id=prefix + name)


@pytest.mark.parametrize(("name", "command"), list(commands()))
def test_each_command_has_help_the_common_options_and_its_row(name, command):
    options = [parameter for parameter in command.params if isinstance(parameter, click.Option)]
    (row,) = re.findall(rf"^\| `{name}\b[^`]*`", (ROOT / "docs/commands.md").read_text("utf-8"), re.MULTILINE)

    assert command.help
    assert all(option.help for option in options)
    assert set(re.findall(r"--[\w-]+", row)) | COMMON == {max(option.opts, key=len) for option in options}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_arrive(page):
    for link in links_in(page.read_text("utf-8")):
        target = page.parent / link.target if link.target else page
        assert target.exists(), link
        if link.anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text("utf-8"), re.MULTILINE)
            assert link.anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ], link


def test_the_readme_lists_every_page():
    linked = {link.target for link in links_in(PAGES[0].read_text("utf-8"))}

    assert {f"docs/{page.name}" for page in PAGES[1:]} <= linked


def test_each_promise_names_a_test_that_exists():
    named = re.findall(r"`([\w/]+\.py)::(\w+)`", (ROOT / "docs/promises.md").read_text("utf-8"))

    assert len(named) > 30
    assert [
        name for file, name in named if f"def {name}(" not in (ROOT / "tests" / file).read_text("utf-8")
    ] == []


def test_the_readme_shows_lines_of_the_real_note(desk):
    desk.memory.replay(ROOT / "fixtures/transcripts/launch.jsonl", model="local")
    (shown,) = re.findall(r"```markdown\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)

    assert len(shown.splitlines()) > 5
    assert set(shown.splitlines()) <= set(desk.notes().splitlines())
