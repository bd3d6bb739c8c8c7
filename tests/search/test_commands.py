"""`search --explain`, `expand` and `eval`, through the real entry point."""

import json

import pytest
from click.testing import CliRunner

from memflush.frontends.cli import main
from tests.builders import Transcript
from tests.search.shelf import note, write


@pytest.fixture
def run(desk):
    note(desk, "k7m2qa", "Back up the photos nightly with restic to the drive in the attic.")
    write(desk, "MEMORY.md", "- The photo app listens on port 8265.\n")
    return lambda *arguments: CliRunner().invoke(
        main, [*map(str, arguments), "--config", str(desk.config)], catch_exceptions=False
    )


def test_explain_shows_the_parts_of_a_score(run):
    assert "= 1.00: words 0." in run("search", "restic", "--explain").stdout
    assert "words" not in run("search", "restic").stdout


def test_expand_takes_the_place_that_search_prints(desk, run):
    desk.host.save(Transcript().turn("Is the kayak red?", "It is crimson."))
    hit = json.loads(run("search", "crimson", "--json").stdout)[0]
    shown = run("expand", f"{hit['path']}:{hit['line']}").stdout

    assert "  Is the kayak red?" in shown
    assert "> It is crimson." in shown
    assert run("expand", "nothing").exit_code == 2


def test_a_hit_names_its_message_as_sessions_under_one_key_share_a_path(desk, run):
    desk.host.save(Transcript("s1").turn("Is the kayak red?", "It is crimson."))
    desk.host.save(Transcript("s2").turn("Is the oar blue?", "It is navy."))
    reference = run("search", "crimson").stdout.splitlines()[0].split()[-1]

    assert "> It is crimson." in run("expand", reference).stdout


def test_eval_sets_the_three_side_by_side(desk, run):
    questions = """[
      {question: "which port does the photo app use?", expect: 8265},
      {question: "who mends the boiler?", expect: ["Ana", "plumber"]},
      {question: "write a poem on a photo of Mars", expect: []},
    ]"""
    file = write(desk, "questions.json5", questions)
    results = json.loads(run("eval", file, "--json").stdout)

    assert [each["useful"] for each in results.values()] == [0.5, 0.5, 0.5]
    assert (results["keywords"]["junk_first"], results["selected"]["junk_first"]) == (1 / 3, 0)
    assert "Not recalled: who mends the boiler?" in run("eval", file).stdout


def test_a_draft_can_be_run_is_no_recall_and_overwrites_nothing(desk, run):
    file = desk.folder / "questions.json"
    assert run("eval", file, "--draft").exit_code == 0
    assert json.loads(run("eval", file, "--json").stdout)["selected"]["useful"] == 1
    assert desk.store.index.recalls() == {}
    assert run("eval", file, "--draft").exit_code == 2


@pytest.mark.parametrize(
    "text", ["", "{}", "[]", "[1]", '[{"question": "a"}]', '[{question: "a", expect: ""}]']
)
def test_a_bad_file_of_questions_is_named(desk, run, text):
    result = run("eval", write(desk, "bad.json", text))
    assert (result.exit_code, "bad.json" in result.stderr) == (2, True)
