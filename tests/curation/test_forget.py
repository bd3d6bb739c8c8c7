"""What is forgotten leaves no bytes behind, and does not come back."""

import json
import re
import shutil

import pytest

from memflush.curation.verdicts import Action
from memflush.frontends.gateway import replies
from tests.builders import Transcript
from tests.desk import every_decision, item
from tests.search.shelf import write

SECRET = "We decided to elope to Zanzibar in June."


@pytest.fixture
def id_(desk):
    """The secret is in an item, its echo, a tool call, a promoted copy, an undo record and the index."""
    chat = Transcript().turn("We decided on oak.").user(SECRET).tool("booked", command="book Zanzibar")
    desk.watch(chat.assistant("Zanzibar it is!").turn("The gutter leaks.").reset())
    desk.watch(Transcript("s2", "agent:main:work").turn("We decided on elm.").reset())
    id_ = desk.entries()[1].item.id
    desk.memory.curator.judge(id_, Action.PROMOTE)
    assert desk.memory.recall("Where do we elope to in June?").text
    return id_


def has_no_trace(desk):
    return not any(desk.holds(spelling) for spelling in ("anzibar", "elope"))


@pytest.mark.parametrize("way", ["item", "session", "phrase"])
def test_no_byte_stays_and_the_host_does_not_bring_it_back(desk, run, id_, way):
    target = {"item": [id_], "session": ["--session", "agent:main:main"], "phrase": ["--phrase", "zanzibar"]}[
        way
    ]
    result = run("forget", *target, "--yes")  # while the desk has the databases open, as a gateway would

    assert "OpenClaw's transcript of the session agent:main:main" in result.stdout
    assert not desk.holds("anzibar")
    assert way == "phrase" or has_no_trace(desk)
    shutil.rmtree(desk.store.folder)
    desk.watch()
    desk.memory.index()
    assert not desk.holds("anzibar")
    assert way == "phrase" or has_no_trace(desk)
    assert desk.texts() == ["We decided on oak."] * (way != "session") + ["We decided on elm."]
    assert bool(desk.memory.search("gutter")) is (way != "session")


def test_it_shows_what_will_go_and_asks(desk, run, id_):
    declined = run("forget", id_, input="n\n")

    assert "memory/2026-03-01.md" in declined.stdout
    assert "Zanzibar it is!" in declined.stdout
    assert run("forget", id_).exit_code == 2
    assert SECRET in desk.notes()
    assert json.loads(run("forget", id_, "--yes", "--json").stdout)["items"] == [id_]


def test_a_phrase_is_cut_from_a_pending_message_and_the_rest_is_still_flushed(desk, run):
    chat = Transcript().turn("My riddle is about a blue  heron. We decided on oak.")
    desk.watch(chat)
    (desk.workspace / "USER.md").write_text("# Me\n\nThe hint: Blue\nHeron.\n\nI like tea.\n")
    run("forget", "--phrase", "blue heron", "--yes")
    desk.watch(chat.reset())

    assert not desk.holds("eron")
    assert "I like tea." in (desk.workspace / "USER.md").read_text()
    assert desk.texts() == ["We decided on oak."]
    assert "My riddle is about a [forgotten]." in desk.model.prompts[0]


def test_a_flush_that_is_under_way_does_not_write_it(desk):
    def forget_meanwhile(prompt):
        desk.model.script = every_decision
        desk.memory.curator.forget(desk.memory.curator.erasure(phrase=SECRET))
        return every_decision(prompt)

    desk.model.script = forget_meanwhile
    desk.watch(Transcript().turn(f"{SECRET} We decided on oak.").reset())
    desk.clock.sleep(60)
    desk.watch()

    assert has_no_trace(desk)
    assert desk.texts() == ["We decided on oak."]


def test_a_block_that_loses_its_last_item_loses_its_headings(desk, run):
    desk.watch(Transcript().turn("We decided on oak.").compaction())
    before = desk.notes()
    desk.watch(Transcript("s2", "agent:main:work").turn(SECRET).reset())
    run("forget", desk.entries()[1].item.id, "--yes")

    assert desk.notes() == before


@pytest.mark.parametrize(
    ("phrase", "line", "left"),
    [
        ("O'Brien", "- Call O’Brien about the roof.", "- Call [forgotten] about the roof."),
        ("Ann Lee", "Lunch with **Ann** Lee, then the bank.", "Lunch with **[forgotten], then the bank."),
        ("Ann", "Annual planning with Ann.", "Annual planning with [forgotten]."),
        ("пётр", "Звонил Петр из банка.", "Звонил [forgotten] из банка."),
        ("张伟", "明天和张伟开会。", "明天和[forgotten]开会。"),
        ("Nguyễn An", "Gặp Nguye\u0302\u0303n\u00a0An lúc 9h.", "Gặp [forgotten] lúc 9h."),
        ("a_b-c", "The key a\\_b‑c is old.", "The key [forgotten] is old."),
        ("Ann Lee", "- Ann Lee.", None),
        ("Ann Lee", r'"To:\nAnn Lee\n4 Elm Road"', r'"To:\n[forgotten]\n4 Elm Road"'),
        ("Ann Lee", "Ann Lee met Joann Leeds.", "[forgotten] met Joann Leeds."),
    ],
)
def test_a_phrase_is_matched_as_read_and_the_line_keeps_the_rest(desk, run, phrase, line, left):
    note = write(desk, "USER.md", f"# Me\n{line}\nI like tea.\n")
    run("forget", "--phrase", phrase, "--yes")

    assert note.read_text("utf-8").splitlines() == ["# Me", *filter(None, [left]), "I like tea."]


def test_an_id_takes_its_own_item_and_only_mentions_those_alike(desk, run):
    texts = ["Use Redis for the cache.", "Never use Redis for the cache of payment data."]
    desk.model.says(*map(item, texts))
    desk.replay(Transcript().turn(texts[0]).turn(texts[1]).turn("Never use Redis for the cache."))
    result = run("forget", desk.entries()[0].item.id, "--yes").stdout

    assert desk.texts() == texts[1:]
    assert desk.memory.curator.audit().items[0].quote == texts[1].rstrip(".")
    assert texts[1] in result.partition("Alike, and left as they are")[2]
    assert "Never use Redis for the cache." in [hit.text for hit in desk.memory.search("Redis")]


def test_a_project_goes_with_its_messages_and_its_file_and_others_stay_whole(desk, run):
    desk.model.says(
        item("The fee is 9,000 euros.", project="Kestrel Labs"),
        item("Invoices go out on Mondays.", project="Osprey"),
    )
    chat = Transcript().turn(
        "For Kestrel Labs the fee is 9,000 euros. For Osprey invoices go out on Mondays."
    )
    desk.replay(chat)
    topic = write(desk, "memory/projects/kestrel-labs.md", "Their CFO is Bo.\n")

    preview = run("forget", "--project", "kestrel labs", "--dry-run").stdout
    assert "In all: 1 item, 1 message, 1 file." in preview
    assert "Mondays" in preview.partition("Shared with items that stay")[2]
    run("forget", "--project", "kestrel labs", "--yes")

    assert not (topic.exists() or desk.holds("9,000") or desk.holds("estrel") or desk.holds("CFO"))
    (left,) = desk.memory.curator.audit().items
    assert "invoices go out on Mondays" in left.quote


def test_ids_and_phrases_can_be_repeated(desk, run, id_):
    run("forget", id_, desk.entries()[0].item.id, "--phrase", "gutter", "--phrase", "on elm", "--yes")
    assert (desk.texts(), desk.holds("gutter")) == ([], False)


def test_with_no_match_it_says_so(desk, run, id_):
    run("forget", id_, "--yes")
    for target in ([id_], ["--phrase", "Zanzibar"], ["--project", "Nobody"]):
        result = run("forget", *target, "--yes")
        assert (result.exit_code, "Forgotten" in result.stdout) == (0, False)
        assert "No note or message has this" in result.stdout


def test_others_copies_are_listed_and_a_draft_of_ours_goes(desk, run, id_):
    names = [
        "memory/2026-03-01.md.orig",
        "memory/2026-03-01 (conflicted copy).md",
        "memory/.2026-03-01.md.memflush",
    ]
    for name in names:
        write(desk, name, desk.notes())
    result = json.loads(run("forget", id_, "--yes", "--json").stdout)

    assert [any(name in copy for copy in result["copies_that_remain"]) for name in names] == [
        True,
        True,
        False,
    ]
    assert [(desk.workspace / name).exists() for name in names] == [True, True, False]
    assert (desk.memory.search("Zanzibar"), result["still_found_in"]) == ([], [])


def test_of_a_sentence_that_two_items_share_only_the_quote_of_the_other_stays(desk, run):
    desk.model.says(
        item("The day rate is 4,821 euros.", "rate is 4,821"),
        item("The logo is green.", "the logo must be green"),
    )
    desk.replay(Transcript().turn("My day rate is 4,821 euros and the logo must be green."))
    run("forget", desk.entries()[0].item.id, "--yes")

    assert not desk.holds("4,821")
    assert [each.quote for each in desk.memory.curator.audit().items] == ["the logo must be green"]


def test_a_quote_that_runs_on_from_a_shared_sentence_stays_whole(desk, run):
    desk.model.says(
        item("The salary is 8,812.", "The salary is 8,812"),
        item("The cat, Tom, is nine.", "the cat is called Tom. He is nine"),
    )
    desk.replay(Transcript().turn("The salary is 8,812, and the cat is called Tom. He is nine."))
    run("forget", desk.entries()[0].item.id, "--yes")

    assert not desk.holds("8,812")
    assert desk.holds("the cat is called Tom. He is nine")


def test_words_that_another_item_needs_are_reported(desk, run):
    said = "We decided on oak for the deck and elm for the shed."
    desk.model.says(item("The deck is oak.", "oak for the deck"), item("The shed is elm.", said))
    desk.replay(Transcript().turn(said))

    result = json.loads(run("forget", desk.entries()[0].item.id, "--yes", "--json").stdout)
    assert str(desk.store.folder / "journal.sqlite") in result["still_found_in"]


def test_a_phrase_that_is_only_inside_a_word_or_a_hash_is_not_reported(desk, run):
    desk.replay(Transcript().turn("We are planning a trip. " * 3).turn("The gutter leaks."))
    keys = " ".join(message.key for message in desk.store.reports.messages_of("s1"))
    pin = re.search(r"\d{5}", keys)[0]
    desk.replay(Transcript("s2").turn(f"Ann opens the safe with {pin}, or with PIN{pin}."))
    (desk.workspace / "MEMORY.md.orig").write_text(f"The safe: {pin}\n")

    result = json.loads(run("forget", "--phrase", "Ann", "--phrase", pin, "--yes", "--json").stdout)

    assert result["still_found_in"] == []
    assert any("MEMORY.md.orig" in copy for copy in result["copies_that_remain"])
    assert desk.holds("[forgotten] opens the safe with [forgotten], or with PIN[forgotten].")


def test_an_empty_note_is_no_obstacle(desk, run, id_):
    (desk.workspace / "memory/untitled.md").touch()

    assert run("forget", id_, "--yes").exit_code == 0
    assert has_no_trace(desk)


@pytest.mark.parametrize(
    ("phrase", "note", "left"),
    [
        ("Ann Lee", "> I met Ann\n> Lee today.\n", "> I met [forgotten]\n today.\n"),
        ("王小明", "- 同事有王小\n  明和李四\n", "- 同事有[forgotten]\n和李四\n"),
    ],
)
def test_a_phrase_is_found_across_a_wrap_in_a_quote_or_in_chinese(desk, run, phrase, note, left):
    (path := desk.workspace / "USER.md").write_text(note, "utf-8")
    run("forget", "--phrase", phrase, "--yes")

    assert path.read_text("utf-8") == left


def test_a_project_answers_to_the_name_that_it_was_given(desk, run):
    run("remember", "They pay net 30.", "--kind", "constraint", "--project", "Acme Inc.")

    assert "net 30" in run("list", "--project", "Acme Inc.").stdout
    assert "net 30" in run("recap", "--project", "Acme Inc.").stdout
    run("forget", "--project", "Acme Inc.", "--yes")
    assert not desk.holds("net 30")


def test_a_message_that_only_names_a_project_is_shown_and_reported(desk, run):
    desk.model.says(item("The fee is 9,000 euros.", project="Kestrel"))
    desk.replay(Transcript().turn("For Kestrel the fee is 9,000 euros.").turn("Kestrel is buying Osprey."))

    said = run("forget", "--project", "Kestrel", "--yes").stdout

    assert "Kestrel is buying Osprey." in said.partition("--phrase takes words from these too")[2]
    assert "journal.sqlite" in said.partition("The words are still in these")[2]


@pytest.mark.parametrize(
    ("phrase", "said"),
    [
        ("Иван Петров", "Я отправлю договор Ивану Петрову."),
        ("Nguyễn Thị Lan", "nguyen thi lan dang no toi 5 trieu"),
        ("01715550199", "The plumber is on 0171 555-0199."),
        ("王伟的电话", "王伟 的电话换了。"),
    ],
)
def test_a_phrase_in_another_form_is_shown_and_stays(desk, phrase, said):
    desk.replay(Transcript().turn(said).turn("Ивановский рынок, Lancaster, 0171 556 0199, 王强的电话"))
    plan = desk.memory.curator.erasure(phrase=phrase)

    assert plan.is_empty
    assert [message.text for message in plan.alike_messages] == [said]
    assert said in replies.erasure(plan)


@pytest.fixture
def withdrawn(desk):
    """Two items on one message, of which the first is no longer wanted."""
    texts = ["The staging server is called bluefin.", "Invoices go to Marta Kowalski."]
    desk.model.says(item(texts[0], project="Kestrel"), item(texts[1]))
    desk.replay(Transcript().turn(f"About Kestrel: {' '.join(texts)}"))
    return desk.entries()[0].item.id


def delete_by_hand(desk, id_):
    (note,) = desk.workspace.glob("memory/*.md")
    note.write_text("".join(line for line in note.read_text().splitlines(True) if id_ not in line))


@pytest.mark.parametrize(
    "withdraw", [delete_by_hand, lambda desk, id_: desk.memory.curator.judge(id_, "drop")]
)
@pytest.mark.parametrize("phrase", ["Kowalski", "staging"])
def test_the_loss_of_a_phrase_brings_back_nothing_that_was_withdrawn(desk, run, withdrawn, withdraw, phrase):
    withdraw(desk, withdrawn)
    run("forget", "--phrase", phrase, "--yes")

    assert not desk.holds(phrase)
    assert "bluefin" not in desk.memory.recall("Which server is called bluefin?").text


@pytest.mark.parametrize("way", ["item", "project"])
def test_an_item_whose_line_was_deleted_can_still_be_forgotten(desk, run, withdrawn, way):
    delete_by_hand(desk, withdrawn)
    run("forget", *{"item": [withdrawn], "project": ["--project", "Kestrel"]}[way], "--yes")

    assert not desk.holds("bluefin")
    assert desk.texts() == ["Invoices go to Marta Kowalski."]


def test_it_warns_of_what_will_hold_again(desk, run):
    desk.replay(Transcript().turn("We decided to host the site on Heroku."))
    old = desk.entries()[0].item.id
    desk.model.says(item("We host the site on Hetzner, as Marta asked.", kind="correction", replaces=old))
    desk.replay(Transcript("s2").turn("We host the site on Hetzner, as Marta asked."))

    assert f"hold again: {old}" in replies.erasure(desk.memory.curator.erasure(phrase="Marta"))
    assert old in run("forget", "--phrase", "Marta", "--yes").stdout.partition("will hold again")[2]
    assert [(entry.item.id, entry.status) for entry in desk.entries()] == [(old, "live")]
