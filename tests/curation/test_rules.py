"""What a person does to rules: pin them, move them to a project, and have cues written."""

import json
import re

import pytest
from click.testing import CliRunner

from memflush import InputError
from memflush.frontends.cli import main
from memflush.notes.cues import parse_cues
from tests.builders import Transcript
from tests.desk import item, outage

RULES = [f"Never ship crate {number}." for number in range(30)]


def run(desk, *arguments):
    return CliRunner().invoke(main, [*arguments, "--config", str(desk.config)])


def cue_writer(prompt):
    ids = re.findall(r"^(\w+) constraint: ", prompt, re.MULTILINE)
    return json.dumps({"cues": [{"id": id_, "when": ["load the van"]} for id_ in [*ids, "madeup00"]]})


def stored_cues(desk):
    return parse_cues((desk.workspace / "memory/.memflush-cues.jsonl").read_text().splitlines())


@pytest.fixture
def rule(desk):
    return desk.memory.remember("Use tabs.", "preference").id


def test_a_pin_stands_in_the_note_and_can_be_taken_back(desk, rule):
    assert "pinned" in run(desk, "pin", rule).output
    assert [entry.item.pinned for entry in desk.entries()] == [True]
    assert run(desk, "edit", rule, "Use hard tabs.").exit_code == run(desk, "unpin", rule).exit_code == 0
    assert [entry.item.pinned for entry in desk.entries()] == [False]
    assert "is not pinned" in run(desk, "unpin", rule).output

    run(desk, "undo")
    assert [(entry.item.text, entry.item.pinned) for entry in desk.entries()] == [("Use hard tabs.", True)]


def test_a_person_corrects_the_project(desk, rule):
    for project, text in [
        ("Heron", "Use tabs. Project: Heron."),
        ("Ibis", "Use tabs. Project: Ibis."),
        ("", "Use tabs."),
    ]:
        assert json.loads(run(desk, "edit", rule, "--project", project, "--json").output)
        assert desk.texts() == [text]
    assert run(desk, "edit", rule).exit_code == 2


def test_cues_are_paid_for_once_and_survive_a_failure(desk):
    desk.model.says(*(item(text, kind="constraint") for text in RULES), item("It rains.", kind="fact"))
    desk.replay(Transcript().turn(" ".join([*RULES, "It rains."])))
    curator = desk.memory.curator
    assert (curator.estimate_cues().items, curator.estimate_cues().calls) == (30, 2)

    desk.model.script = lambda prompt: cue_writer(prompt) if "crate 0." in prompt else outage(prompt)
    partly = curator.add_cues()
    assert (partly.added, partly.left, bool(partly.error)) == (25, 5, True)

    desk.model.script = cue_writer
    assert curator.add_cues().added == 5
    assert "crate 0." not in desk.model.prompts[-1]
    assert set(stored_cues(desk)) == {
        each.item.id for each in desk.entries() if each.item.kind == "constraint"
    }


def test_the_command_shows_the_cost_and_sends_nothing_unasked(desk, rule):
    unasked, agreed = run(desk, "cues"), run(desk, "cues", "--yes")

    assert "For 1 item, that takes 1 call" in unasked.output
    assert (unasked.exit_code, agreed.exit_code) == (2, 2)
    assert "Send /memflush cues" in agreed.output
    with pytest.raises(InputError, match="`local` is not"):
        desk.memory.curator.add_cues(model="local")
