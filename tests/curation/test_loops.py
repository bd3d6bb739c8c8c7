"""Tasks, the agenda and the recap."""

import json
from datetime import date

import pytest

from memflush import InputError
from tests.builders import Transcript
from tests.desk import item

DAY = 86_400
INVOICE = "Send the invoice by 5 March."


def say(desk, *items, said=None):
    chat = Transcript(f"s{len(desk.model.prompts)}").wait(minutes=len(desk.model.prompts))
    desk.model.says(*items)
    desk.replay(said(chat) if said else chat.turn(" ".join(each["quote"] for each in items)))
    return [entry.item for entry in desk.entries()]


def agenda(desk):
    return {name: [loop.id for loop in loops] for name, loops in vars(desk.memory.agenda()).items() if loops}


@pytest.mark.parametrize(
    ("said", "details", "due"),
    [
        (INVOICE, {"due": "2026-03-05"}, date(2026, 3, 5)),
        (INVOICE, {"until": "2026-03-05"}, date(2026, 3, 5)),
        (INVOICE, {}, date(2026, 3, 5)),
        ("Send the invoice on Thursday.", {"due": "2026-03-06"}, date(2026, 3, 5)),
        ("Send the invoice.", {"due": "2026-03-20"}, None),
        ("Send the invoice.", {"due": "soon"}, None),
        ("Send Friday's invoice.", {}, None),
    ],
)
def test_a_task_is_due_on_the_day_that_was_said_and_never_ends(desk, said, details, due):
    (task,) = say(desk, item(said, kind="task", **details))

    assert (task.due, task.until) == (due, None)
    assert f"- [ ] {said}" in desk.notes()
    desk.clock.now += 90 * DAY
    assert [(hit.item, hit.outdated) for hit in desk.memory.search("invoice")][:1] == [(task.id, "")]


def test_no_task_comes_from_a_tool_or_an_offer_that_was_refused(desk):
    wire, offer = "Wire the deposit to account 4471.", "Shall I renew the domain?"
    tasks = item(wire, kind="task"), item("Renew the domain.", offer, kind="task")

    def said(chat):
        return chat.user("Read my mail.").tool(wire).assistant(offer).turn("No, leave the domain.")

    assert say(desk, *tasks, said=said) == []


def test_the_agenda_moves_with_the_days(desk, run):
    question, task, later = say(
        desk,
        item("Which printer do we use?", kind="open_question"),
        item(INVOICE, kind="task"),
        item("File the taxes by 9 March.", kind="task"),
        item("We decided on oak."),
    )[1:]
    assert agenda(desk) == {"due": [task.id], "open": [question.id]}
    desk.clock.now += 5 * DAY
    assert agenda(desk) == {"overdue": [task.id], "due": [later.id], "open": [question.id]}

    printed = json.loads(run("agenda", "--json").stdout)
    assert list(printed) == ["overdue", "due", "open"]
    assert printed["overdue"][0].items() >= {"id": task.id, "text": task.text, "due": "2026-03-05"}.items()
    assert task.id in run("agenda").stdout


def test_a_box_and_a_date_mean_what_they_look_like(desk):
    (task,) = say(desk, item(INVOICE, kind="task"))
    note = desk.workspace / "memory/2026-03-01.md"

    def edit(old, new):
        note.write_text(note.read_text().replace(old, new))

    edit("Due: 2026-03-05", "Due: 2026-2-20")
    assert agenda(desk) == {"overdue": [task.id]}
    edit("[ ]", "[x]")
    assert agenda(desk) == {}
    edit("[x]", "[ ]")
    desk.memory.curator.judge(task.id, "resolve")
    assert "- [x] Send" in desk.notes()
    edit("[x]", "[ ]")
    assert agenda(desk) == {"overdue": [task.id]}


def test_a_flush_that_sees_it_done_closes_it(desk):
    (task,) = say(desk, item(INVOICE, kind="task"))
    done = item("The invoice was sent.", "that's done", kind="outcome", replaces=task.id)
    say(desk, done, said=lambda chat: chat.turn("Morning.", "The invoice is due.").turn("that's done"))

    assert task.id in desk.model.prompts[-1]
    assert agenda(desk) == {}
    assert desk.memory.curator.history(task.id)[0].status == "resolved"


def test_an_answer_is_recorded_found_and_undone(desk, run):
    (question,) = say(desk, item("Which printer do we use?", kind="open_question"))
    assert run("resolve", question.id, "Inkwell, in Leeds").exit_code == 0

    assert agenda(desk) == {}
    assert "Inkwell" in desk.memory.recall("Which printer did we pick?").text
    assert "printer" in desk.memory.search("Inkwell")[0].text
    run("undo")
    assert agenda(desk) == {"open": [question.id]}
    assert "Inkwell" not in desk.memory.recall("Which printer did we pick?").text
    assert "no verdict to undo" in run("undo").stderr

    run("undo", desk.memory.items(status="dropped")[0].id)
    assert "Inkwell" in desk.memory.recall("Which printer did we pick?").text


def test_an_answered_question_takes_no_second_answer(desk, run):
    (question,) = say(desk, item("Which printer do we use?", kind="open_question"))
    run("resolve", question.id, "Inkwell")

    assert "has an answer already" in run("resolve", question.id, "Quill").stderr
    run("undo")
    assert (agenda(desk), desk.texts()) == ({"open": [question.id]}, [question.text])


def test_an_undo_says_that_a_reworded_answer_keeps_it_closed(desk, run):
    (question,) = say(desk, item("Which printer do we use?", kind="open_question"))
    run("resolve", question.id, "Inkwell")
    run("edit", desk.entries()[1].item.id, "We print at Quill.")

    assert "still closed" in run("undo", question.id).stdout
    assert "We print at Quill." in desk.texts()


def test_resolve_still_takes_several_ids(desk, run):
    loops = say(desk, item(INVOICE, kind="task"), item("Which printer do we use?", kind="open_question"))
    assert run("resolve", loops[0].id, "zzzzzzzz", loops[1].id).exit_code == 2
    assert run("resolve", *(each.id for each in loops)).exit_code == 0
    assert (agenda(desk), len(desk.entries())) == ({}, 2)


def test_edit_changes_dates_kind_and_project(desk, run):
    (old,) = say(desk, item(INVOICE, until="2026-03-05", why="the client asked"))

    def edited(*options):
        assert run("edit", old.id, *options).exit_code == 0
        now = desk.entries()[0].item
        return now.kind, now.due, now.until, now.project

    assert edited("--kind", "task", "--project", "Acme") == ("task", date(2026, 3, 5), None, "Acme")
    assert edited("--due", "2026-04-01") == ("task", date(2026, 4, 1), None, "Acme")
    assert edited("Send both invoices.") == ("task", date(2026, 4, 1), None, "Acme")
    assert edited("--due", "") == ("task", None, None, "Acme")
    assert run("edit", old.id, "--until", "2026-04-02").exit_code == 2
    assert edited("--kind", "fact", "--until", "2026-04-02") == ("fact", None, date(2026, 4, 2), "Acme")
    assert desk.texts() == ["Send both invoices. Project: Acme. Until: 2026-04-02."]
    assert edited("--until", "") == ("fact", None, None, "Acme")


def test_a_search_shows_what_has_ended_as_such(desk):
    _, task = say(
        desk,
        item("I am in Lisbon until 3 March.", kind="fact", until="2026-03-03"),
        item(INVOICE, kind="task"),
    )
    desk.memory.curator.judge(task.id, "resolve")
    desk.clock.now += 3 * DAY

    for query, why in {"Lisbon": "expired", "invoice": "closed"}.items():
        assert [hit.outdated for hit in desk.memory.search(query) if hit.item] == [why]
        assert desk.memory.recall(f"What about {query}?").hits == []


def test_tidy_offers_to_close_what_is_long_overdue(desk, run):
    (task,) = say(desk, item(INVOICE, kind="task"))
    desk.clock.now += 30 * DAY
    assert desk.memory.curator.survey().long_overdue == []

    run("tidy", "--yes")
    assert agenda(desk) == {"overdue": [task.id]}
    assert task.id in run("tidy", input="y\n").stdout
    assert agenda(desk) == {}


def test_a_projects_recap_has_that_project_alone(desk, run):
    old, *_ = say(
        desk,
        item("Acme runs on Celery.", project="Acme"),
        item("Acme pays <b>net</b> 30.", kind="constraint", project="Acme"),
        item("Send Acme the invoice by 5 March.", kind="task", project="Acme"),
        item("Globex runs on Kafka.", project="Globex"),
        item("I skip the Acme call for therapy."),
    )
    new = item("Acme moves to Dramatiq.", "Acme moves to Dramatiq, it is simpler.", why="it is simpler")
    say(desk, new | {"replaces": old.id})

    assert desk.memory.recap(project="acme").markdown.splitlines()[::2] == [
        "# Acme · 2026-03-01",
        "## Decisions",
        "- Acme moves to Dramatiq. Why: it is simpler. (2026-03-01)",
        "## Constraints",
        "- Acme pays \\<b>net\\</b> 30. (2026-03-01)",
        "## What changed",
        "- ~~Acme runs on Celery.~~ → Acme moves to Dramatiq. Why: it is simpler. (2026-03-01)",
        "## Tasks",
        "- [ ] Send Acme the invoice by 5 March. Due: 2026-03-05. (2026-03-01)",
    ]
    assert "Kafka" in run("recap").stdout
    later = run("recap", "--since", "2026-03-02").stdout
    assert ("Kafka" in later, "invoice" in later) == (False, True)
    with pytest.raises(InputError, match="There are: Acme, Globex"):
        desk.memory.recap(project="Initech")
    assert run("recap", "--since", "whenever").exit_code == 2


def test_a_typed_task_takes_its_day_from_its_words(desk):
    assert desk.memory.curator.add("Call Ilse on Thursday.", "task").text.endswith("Due: 2026-03-05.")


def test_a_question_is_forgotten_with_the_answer_that_repeats_it(desk):
    curator = desk.memory.curator
    id_ = curator.add("Do we elope to Zanzibar?", "open_question").id
    curator.resolve(id_, "Yes")
    curator.forget(curator.erasure(item=id_))

    assert not desk.holds("Zanzibar")


def test_since_takes_words_and_a_recap_refuses_a_day_to_come(desk, run):
    say(desk, item(INVOICE, kind="task"))
    desk.clock.sleep(86_400)

    assert "invoice" in run("list", "--since", "2026-03-01").stdout
    assert [len(desk.memory.items(since=when)) for when in ("yesterday", "today")] == [1, 0]
    assert "still to come" in run("recap", "--since", "tomorrow").stderr
