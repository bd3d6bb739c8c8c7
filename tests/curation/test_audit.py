"""Listing what was saved, and flushing a range again."""

import json
import shutil
from datetime import date

import pytest

from memflush.curation import preview
from memflush.curation.audit import Scope
from memflush.flush.extractors import extractor_named
from tests.builders import Transcript
from tests.desk import every_decision, item


@pytest.fixture
def week(desk):
    def script(prompt):
        extra = [item("Is the roof sound?", kind="open_question"), item("The user owns a yacht.")]
        return every_decision(prompt) + (extra if "roof" in prompt.rpartition("<conversation>")[2] else [])

    desk.model.script = script
    desk.watch(
        Transcript()
        .turn("Well. We decided on oak. Is the roof sound?")
        .compaction()
        .turn("Hm, a wet day.")
        .reset()
    )
    desk.watch(Transcript("s2", "agent:main:work").wait(days=1).turn("We decided on elm.").reset())


def test_the_audit_accounts_for_items_rejections_empty_ranges_compactions_and_tokens(run, week):
    audit = json.loads(run("audit", "--json").stdout)

    assert [(entry["text"], entry["quote"], entry["status"]) for entry in audit["items"]] == [
        ("We decided on oak.", "We decided on oak", "live"),
        ("Is the roof sound?", "Is the roof sound", "live"),
        ("We decided on elm.", "We decided on elm", "live"),
    ]
    assert [(no["text"], no["reason"]) for no in audit["rejected"]] == [
        ("The user owns a yacht.", "no message says this")
    ]
    assert [flush["status"] for flush in audit["flushes"]] == ["written", "no_flush", "written"]
    assert [(c["kind"], c["messages"], c["flushes"]) for c in audit["compactions"][:2]] == [
        ("compaction", {"flushed": 2}, [1]),
        ("reset", {"empty": 2}, [2]),
    ]
    assert audit["input_tokens"] == sum(flush["input_tokens"] for flush in audit["flushes"]) > 0
    assert all(
        part in run("audit").stdout
        for part in ("owner: “We decided on oak”", "NO_FLUSH", "yacht", "2 flushed, by #1")
    )


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        (["--day", "2026-03-02"], ["We decided on elm."]),
        (["--since", "2026-03-03"], []),
        (["--session", "agent:main:work"], ["We decided on elm."]),
        (["--kind", "open_question"], ["Is the roof sound?"]),
    ],
)
def test_it_narrows_by_day_session_or_kind(run, week, option, expected):
    assert [
        entry["text"] for entry in json.loads(run("audit", "--json", *option).stdout)["items"]
    ] == expected


def test_a_day_and_a_first_day_together_are_refused(run, week):
    result = run("audit", "--day", "2026-03-02", "--since", "2026-03-01")
    assert (result.exit_code, "--day or --since" in result.stderr) == (2, True)


def test_questions_lists_only_what_is_open(run, week):
    (question,) = json.loads(run("questions", "--json").stdout)
    run("resolve", question["id"])

    assert run("questions").stdout == "No question is open.\n"


def test_with_a_new_journal_an_item_still_stands_beside_its_message(desk, week):
    shutil.rmtree(desk.store.folder)
    desk.watch()

    assert "We decided on oak." in desk.memory.curator.audit().items[0].quote


def test_flushing_again_adds_only_what_is_new_and_respects_the_editor(desk):
    desk.replay(
        Transcript().turn("We decided on oak. We decided on elm. We decided on ash. The shed is green.")
    )
    note = desk.workspace / "memory" / "2026-03-01.md"
    kept = [line for line in note.read_text().splitlines(keepends=True) if "elm" not in line]
    note.write_text("".join(kept).replace("ash", "birch"))
    desk.model.says(
        item("Oak was chosen.", "We decided on oak", "fact"),
        item("Elm it is.", "decided on elm"),
        item("We decided on ash."),
        item("The shed is green.", kind="fact"),
    )
    desk.memory.curator.reflush([1], model="host", prompt="Keep colours.")

    assert "Keep colours." in desk.model.systems[-1]
    assert desk.texts() == ["We decided on oak.", "We decided on birch.", "The shed is green."]


def test_a_day_judged_no_flush_can_be_flushed_again(desk):
    desk.model.says()
    desk.replay(Transcript().turn("We decided on oak.").wait(days=1).turn("We decided on elm."))
    desk.model.script = every_decision
    desk.memory.curator.reflush(scope=Scope(date(2026, 3, 2), date(2026, 3, 2)))

    assert desk.texts() == ["We decided on elm."]


@pytest.mark.parametrize(
    "arguments", [["reflush"], ["reflush", 99], ["audit", "--session", "nobody"], ["drop", "zzzz"]]
)
def test_naming_what_is_not_there_is_exit_2(run, week, arguments):
    assert run(*arguments).exit_code == 2


def test_a_preview_writes_nothing_and_only_the_chosen_items_are_saved(desk):
    chat = Transcript().turn("We decided on oak. We decided on elm.")
    desk.watch(chat)
    flusher = desk.store.runner.flusher(extractor_named("host", desk.store.settings, desk.store.meter.model))
    shown = preview.preview(desk.store, flusher, "s1", "private")

    assert [finding.text for finding in shown.findings] == ["We decided on oak.", "We decided on elm."]
    assert (desk.notes(), desk.store.ledger.count_pending()) == ("", 2)
    preview.save(desk.store, shown, [2])
    desk.watch(chat.reset())
    assert desk.texts() == ["We decided on elm."]
