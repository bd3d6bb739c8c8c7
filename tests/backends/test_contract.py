"""What holds on every back end. On PostgreSQL, one member writes and another one reads."""

from dataclasses import dataclass
from datetime import date

import pytest

from memflush.audience import viewer_in
from tests.backends.seats import Seat
from tests.builders import Transcript
from tests.search.shelf import embedding_server, note, using, write

GROUP = "telegram.group.7"
BACKUP = "Back up nightly with restic."
PORT = "The photo app listens on port 8265."


@dataclass
class Pair:
    writer: Seat
    reader: Seat

    def finds(self, query, *viewer):
        self.writer.publish()
        return self.reader.finds(query, *viewer)


@pytest.fixture(params=["builtin", "postgres"])
def connect(request):
    def connect(search=None):
        if request.param == "builtin":
            seat = request.getfixturevalue("seat").use("builtin", search)
            return Pair(seat, seat)
        team = request.getfixturevalue("team")
        writer = team.join("ana", search=search, share=["."], shareTranscripts=["private"])
        return Pair(writer, team.join("bo", search=search))

    return connect


@pytest.fixture
def pair(connect):
    return connect()


def test_a_question_finds_its_answer_first_with_its_date_and_place(pair):
    note(pair.writer, "aaaa", BACKUP)
    note(pair.writer, "bbbb", PORT)
    note(pair.writer, "cccc", "The photo albums are sorted by year.")
    assert pair.finds("Which port does the photo app use?")[0] == PORT
    hit = pair.reader.search("restic").hits[0]
    assert hit.date == "2026-03-01"
    assert hit.path.endswith("memory/2026-03-01.md")
    assert BACKUP in pair.writer.notes().split("\n")[hit.line - 1]


def test_four_languages_and_identifiers(pair):
    answers = {
        "who deploys on friday": "Mai is deploying on Fridays.",
        "备份用什么工具": "每天晚上用工具备份照片。",
        "где хранятся резервные копии": "Резервную копию храним в подвале.",
        "sao luu du lieu": "Chúng ta sao lưu dữ liệu mỗi đêm.",
        "DEC-0054": "DEC-0054 settles the logo.",
    }
    others = ["会议改到星期三。", "Встреча в среду.", "Cuộc họp vào thứ tư.", "DEC-0045 is void."]
    write(pair.writer, "MEMORY.md", "".join(f"- {text}\n" for text in [*answers.values(), *others]))
    assert {question: pair.finds(question)[0] for question in answers} == answers


def test_a_named_day_finds_what_was_decided_on_it(pair):
    note(pair.writer, "aaaa", BACKUP, day=date(2026, 2, 10))
    note(pair.writer, "bbbb", PORT, day=date(2026, 1, 5))
    assert pair.finds("what happened on 2026-02-10?") == [BACKUP]


def test_meaning_finds_what_shares_no_word(connect):
    with embedding_server() as server:
        pair = connect(using(server)["memorySearch"])
        for n, text in enumerate(["Sell the car.", "Phone the doctor.", "Raise the salary."]):
            note(pair.writer, f"aaa{n}", text)
        pair.writer.memory.index()
        assert pair.finds("physician")[0] == "Phone the doctor."


def test_a_correction_takes_the_place_of_what_it_replaces(pair):
    note(pair.writer, "aaaa", PORT)
    assert pair.finds("photo port") == [PORT]
    note(pair.writer, "bbbb", "The photo app moved to port 9000.", replaces="aaaa")
    assert pair.finds("photo port") == ["The photo app moved to port 9000."]


def test_an_expired_item_is_shared_with_nobody_and_comes_last_at_home(pair):
    note(pair.writer, "aaaa", "The office is closed.", day=date(2020, 1, 1), until=date(2020, 1, 2))
    note(pair.writer, "bbbb", "The office has a new door.")
    history = ["The office is closed."] if pair.reader is pair.writer else []
    assert pair.finds("office") == ["The office has a new door.", *history]


def test_verdicts_and_edits_in_the_file_win(pair):
    note(pair.writer, "aaaa", BACKUP)
    note(pair.writer, "bbbb", PORT)
    file = write(pair.writer, "MEMORY.md", "- The boiler is serviced in May.\n")
    assert len(pair.finds("restic port boiler")) == 3
    pair.writer.run("drop", "aaaa")
    pair.writer.run("edit", "bbbb", "The port is 1.")
    file.unlink()
    assert pair.finds("restic port boiler") == ["The port is 1."]


def test_forget_takes_the_item_and_its_message(pair):
    pair.writer.replay(Transcript().turn("We decided to hide the key under the gnome."))
    assert pair.finds("gnome")
    pair.writer.run("forget", pair.writer.entries()[0].item.id, "--yes")
    assert pair.finds("gnome") == []


def test_secrets_are_removed(pair):
    write(pair.writer, "MEMORY.md", "- The wiki's database is postgresql://wiki:s3cr3tPassw0rd@db/wiki\n")
    (text,) = pair.finds("wiki database")
    assert "s3cr3tPassw0rd" not in text


def test_a_group_and_a_stranger_see_nothing_of_it(pair):
    note(pair.writer, "aaaa", BACKUP)
    assert pair.finds("restic", viewer_in("private", "main")) == [BACKUP]
    for chat in (GROUP, "telegram.direct.2", "unknown"):
        assert pair.finds("restic", viewer_in(chat, "main")) == []


def test_any_query_is_only_text(pair):
    note(pair.writer, "aaaa", BACKUP)
    for noise in [
        "' OR 1=1; --",
        "a & !b | c:* <-> (",
        '"\\',
        "%s %(x)s $1",
        "\0\ud83d",
        "x" * 9000,
        "C++ @#",
    ]:
        assert pair.finds(f"restic {noise}") == [BACKUP]
    assert pair.finds("") == pair.finds("?!") == []


def test_recall_speaks_only_when_it_helps(pair):
    note(pair.writer, "aaaa", PORT)
    pair.writer.publish()
    assert PORT in pair.reader.memory.recall("Which port does the photo app listen on?").text
    assert pair.reader.memory.recall("Write a haiku about a photo of autumn leaves").text == ""
