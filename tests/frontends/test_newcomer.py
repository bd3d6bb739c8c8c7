"""The command line as a newcomer meets it: its help, its advice, `remember` and `list`."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from memflush.frontends.cli import main
from memflush.frontends.cli.groups import JOBS
from memflush.frontends.pasting import COMMAND
from tests.test_layout import MODULES, strings


@pytest.fixture
def run(tmp_path, monkeypatch):
    """In a workspace that is named by a relative path, which a shell would split."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        return CliRunner().invoke(main, [*arguments, "--workspace", "Mai's nötes"], catch_exceptions=False)

    return run


def paste(text):
    """Runs the first command that the text names, in a shell and in another folder."""
    line = re.search(r"`([^`]*memflush [^`]+)`", text)[1]
    return subprocess.run(
        line, shell=True, cwd=Path.home(), capture_output=True, text=True, check=True
    ).stdout


def is_whole(line):
    name, *arguments = shlex.split(line)
    try:
        main.commands[name].make_context(name, list(arguments))
    except click.UsageError:
        return False
    return not any(argument.isupper() for argument in arguments)


def test_every_command_has_one_group_and_six_everyday_ones_come_first():
    grouped = [name for job in JOBS for name in job.commands.split()]
    shown = re.findall(r"^  ([a-z]+)  ", CliRunner().invoke(main, ["--help"]).stdout, re.MULTILINE)

    assert sorted(grouped) == sorted(main.commands), "place it in frontends/cli/groups.py"
    assert shown == grouped
    assert len(JOBS[0].commands.split()) == 6


@pytest.mark.parametrize("job", JOBS, ids=lambda job: job.title)
def test_each_group_has_an_example_of_its_own(job):
    assert job.example.split()[0] in job.commands.split()
    assert is_whole(job.example)


def test_no_advice_has_a_blank_to_fill_in():
    """A value that the code fills in cuts the literal short, so such advice is tried where it is given."""
    advised = {line for tree in MODULES.values() for text in strings(tree) for line in COMMAND.findall(text)}

    assert len(advised) > 15
    assert [line for line in advised if not is_whole(line)] == []


def test_advice_reaches_the_same_workspace(run):
    saved = run("remember", "The", "gate", "sticks.").stdout
    item_id = saved.split()[0]

    assert "dropped" in paste(saved)
    refusal = run("keep", item_id, "--json")
    assert refusal.exit_code == 2 and json.loads(refusal.stdout)["error"] in refusal.stderr
    assert "Undid the drop" in paste(refusal.stderr)
    assert "Undid the drop" in paste(run("drop", item_id).stdout)
    run("drop", item_id)
    advice = run("doctor", "the gate sticks").stdout
    assert advice.count("--workspace") == 1 and "Undid the drop" in paste(advice)


def test_a_command_in_a_users_words_stays_as_they_wrote_it(run):
    words = 'Run `memflush search "it\'s"` every Monday.'
    run("remember", words)

    assert words in run("list").stdout and words in run("search", "Monday").stdout


def test_what_is_remembered_is_listed_by_kind(run):
    run("remember", "No peanuts.", "--kind", "constraint", "--project", "Bakery")
    run("remember", "Renew the lease.", "--kind", "task", "--due", "2031-05-01")
    gate = json.loads(run("remember", "The gate sticks.", "--json").stdout)["id"]
    assert "in memory already" in run("remember", "the gate sticks.").stdout
    run("drop", gate)

    def listed(*options):
        return re.sub(r"  \w+  [\d-]+  ", "- ", run("list", *options).stdout)

    assert listed() == (
        "Constraints\n- No peanuts. Project: Bakery.\n\n"
        "Tasks\n- Renew the lease. Due: 2031-05-01.\n\n2 items.\n"
    )
    assert "(dropped) The gate sticks." in listed("--status", "any", "--kind", "fact")
    assert "1 item." in listed("--project", "bakery", "--since", "2020-01-01")
    assert "No item matches" in listed("--until", "2020-01-01")
    assert "YYYY-MM-DD" in run("list", "--since", "May").stderr
