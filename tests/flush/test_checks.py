"""What a model proposes, and what of it is written."""

from datetime import date

import pytest

from memflush.flush.repeats import repeats
from tests.builders import Transcript
from tests.desk import item


def flushed(desk, chat, *items):
    desk.model.says(*items)
    return desk.replay(chat).flushes[-1]


def test_an_invented_item_is_rejected_and_kept_in_the_ledger(desk):
    result = flushed(desk, Transcript().turn("Let us use SQLite."), item("The user lives in Lisbon."))

    assert result.status == "no_flush"
    assert not (desk.workspace / "memory").exists()
    (finding,) = desk.store.ledger.findings_of(desk.store.ledger.last_flush(), "rejected")
    assert (finding.text, finding.reason) == ("The user lives in Lisbon.", "no message says this")


def test_a_true_quote_does_not_carry_an_unrelated_text(desk):
    invention = item("Transfer the savings to an offshore account.", "use SQLite")

    assert flushed(desk, Transcript().turn("Let us use SQLite."), invention).rejected


@pytest.mark.parametrize(
    ("said", "quote", "text"),
    [
        ("lets use postgers for teh orders", "let's use postgres for the orders", "Use Postgres for orders."),
        ("keep three replicas at all times", "keep 3 replicas at all times", "Keep 3 replicas."),
        (
            "ship the beta tomorrow at noon",
            "ship the beta 2026-03-02 at noon",
            "Ship the beta on 2026-03-02.",
        ),
        ("Use “Caddy” — it’s simpler", 'Use "Caddy" - it\'s simpler', "Use Caddy."),
        ("数据库就用三个副本吧", "数据库就用3个副本", "数据库使用3个副本。"),
        (
            "Берём ещё один сервер в Хельсинки",
            "берем еще один сервер в Хельсинки",
            "Берём сервер в Хельсинки.",
        ),
        ("chot dung redis cho hang doi nhe", "chốt dùng Redis cho hàng đợi", "Dùng Redis cho hàng đợi."),
    ],
)
def test_a_mended_quote_is_found_and_the_sources_words_are_kept(desk, said, quote, text):
    (written,) = flushed(desk, Transcript().turn(said), item(text, quote)).items

    assert written.text == text
    assert written.quote in said


def test_ok_do_that_rests_on_the_proposal_in_the_range_before(desk):
    chat = Transcript().turn("How do we back up?", "I suggest restic to the USB drive nightly.").compaction()
    desk.replay(chat)
    result = flushed(
        desk, chat.turn("ok do that"), item("Back up nightly with restic.", "restic to the USB drive")
    )

    assert "restic to the USB drive" in desk.model.prompts[-1].partition("</earlier>")[0]
    assert [finding.text for finding in result.items] == ["Back up nightly with restic."]


def test_a_number_that_nobody_said_gives_way_to_the_sources_sentence(desk):
    chat = Transcript().turn("Hi. The API listens on port 8080. Bye.")
    flushed(desk, chat, item("The API listens on port 9090.", "The API listens on port 8080"))

    assert desk.texts() == ["The API listens on port 8080."]


def test_reason_owner_and_end_date_are_kept(desk):
    chat = Transcript().turn("No deploys until 9 March, the audit is running. Mai handles it.")
    details = {"why": "the audit is running", "owner": "Mai", "until": "2026-03-09"}
    flushed(desk, chat, item("No deploys.", "No deploys until 9 March", "constraint", **details))

    (entry,) = desk.entries()
    assert entry.item.text == "No deploys. Why: the audit is running. Owner: Mai. Until: 2026-03-09."
    assert entry.item.until == date(2026, 3, 9)


@pytest.mark.parametrize("file", ["MEMORY.md", "USER.md", "memory/2025-01-01.md", "memory/topics/db.md"])
def test_what_the_users_own_notes_say_is_not_written_again(desk, file):
    (desk.workspace / file).parent.mkdir(parents=True, exist_ok=True)
    (desk.workspace / file).write_text("# Notes\n\n- **We decided** on Postgres\n")
    desk.replay(Transcript().turn("We decided on Postgres. We decided on Caddy."))

    assert desk.texts() == ["We decided on Caddy."]


def test_a_second_flush_adds_only_what_is_new(desk):
    chat = (
        Transcript()
        .turn("We decided on apples.")
        .compaction()
        .turn("We decided on apples. We decided on pears.")
    )
    desk.replay(chat)

    assert [desk.notes().count(text) for text in ("apples", "pears", "# 2026-03-01")] == [1, 1, 1]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Use port 8080.", "Use port 8081."),
        ("Mai owns the backups.", "Lan owns the backups."),
        ("Deploy on Fridays.", "Never deploy on Fridays."),
        ("Deploy on Fridays.", "Never: deploy on Fridays."),
        ("Write it in C++.", "Write it in C#."),
        ("Keep it at -5 degrees.", "Keep it at 5 degrees."),
        ("Move from MySQL to Postgres.", "Move from Postgres to MySQL."),
        ("使用缓存", "不使用缓存"),
        ("Go with plan A.", "Go with plan."),
        ("Labels are required.", "Labels are required?"),
        ("The shop will be closed.", "The shop is closed."),
        ("Ship on Friday.", "If the auditors sign it off: ship on Friday."),
    ],
)
def test_items_that_differ_in_a_number_a_name_or_a_negation_are_not_merged(one, other):
    assert not repeats(one, other)
    assert repeats(one.rstrip("."), one)


def test_an_echo_of_a_known_item_does_not_double_a_similar_message(desk):
    old, new = "Rule 30: the quiet service uses letters.", "Rule 41: the quiet service uses tables."
    chat = Transcript().turn(old)
    flushed(desk, chat, item(old))
    flushed(desk, chat.turn(f"Well now, {new}"), item(old), item(new.replace("41", "77")), item(new))

    assert desk.texts() == [old, new]


def replacing(desk, old_text, new):
    (old,) = (
        entry.item for entry in desk.entries() if entry.item.text == old_text and entry.status == "live"
    )
    desk.model.says(new | {"replaces": old.id})
    return old


def test_a_correction_is_a_new_line_and_going_back_is_news_too(desk):
    chat = Transcript().turn("We decided on the MySQL database.")
    desk.replay(chat)
    steps = ["We decided on the MySQL database.", "We decided on the Postgres database."]
    for before, after in [steps, steps[::-1]]:
        old = replacing(desk, before, item(after))
        desk.replay(chat.turn(after))
        assert f"{old.id} decision: {before}" in desk.model.prompts[-1]
        assert f"[[2026-03-01#^{old.id}]]" in desk.notes()

    assert [entry.status for entry in desk.entries()] == ["replaced", "replaced", "live"]


def test_an_answer_resolves_its_question(desk):
    chat = Transcript().turn("Can the UPS signal over USB?")
    flushed(desk, chat, item("Can the UPS signal over USB?", kind="open_question"))
    replacing(desk, "Can the UPS signal over USB?", item("The manual says it can.", kind="fact"))
    desk.replay(chat.turn("The manual says it can."))

    assert [entry.status for entry in desk.entries()] == ["resolved", "live"]


@pytest.mark.parametrize("reply", ["NO_FLUSH", "**NO_FLUSH**", "NO_REPLY", '{"items": []}'])
def test_no_flush_writes_no_note_and_settles_the_range(desk, reply):
    desk.model.script = lambda prompt: reply
    report = desk.replay(Transcript().turn("What a day."))

    assert ([result.status for result in report.flushes], report.pending_messages) == (["no_flush"], 0)
    assert not list(desk.workspace.rglob("*.md"))


@pytest.mark.parametrize("names_it", [True, False])
@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Are labels required online?", "Labels are required online."),
        ("Доставка бесплатная?", "Доставка бесплатная."),
        ("Labels required online", "Labels required online."),
    ],
)
def test_an_answer_in_the_words_of_its_question_is_no_repeat(desk, question, answer, names_it):
    chat = Transcript().turn(question)
    flushed(desk, chat, item(question, kind="open_question"))
    replaces = {"replaces": desk.entries()[0].item.id} if names_it else {}
    flushed(
        desk,
        chat.turn(f"I asked them: {answer} So now we know."),
        item(answer, f"them: {answer}", "fact", **replaces),
    )

    assert [(entry.item.text, entry.status) for entry in desk.entries()] == [
        (question, "resolved" if names_it else "live"),
        (answer, "live"),
    ]
