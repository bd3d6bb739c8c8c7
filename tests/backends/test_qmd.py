"""The real qmd, in keyword mode. Each change to the notes starts it twice or more, so the tests are few."""

from contextlib import suppress

import psutil

from memflush.audience import OWNER, viewer_in
from tests.backends.seats import doctor_on
from tests.builders import Transcript
from tests.gateway.loopback import eventually
from tests.search.shelf import note, write

GROUP = "telegram.group.7"
PORT = "The photo app listens on port 8265."
QUESTION = "Which port does the photo app use?"


def servers():
    return [child for child in psutil.Process().children(recursive=True) if child.cmdline()[-1:] == ["mcp"]]


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_qmd_answers_under_our_rules(qmd, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    note(qmd, "aaaa", "The photo app listens on port 1111.")
    note(qmd, "bbbb", PORT, replaces="aaaa")
    note(qmd, "cccc", "Our photo walk is on Sunday.", chat=GROUP)
    note(qmd, "dddd", "The scribe keeps the photo negatives.", agent="scribe")
    answers = {
        "备份用什么工具": "每天晚上用工具备份照片。",
        "где хранятся резервные копии": "Резервные копии лежат в подвале.",
        "khi nào sao lưu dữ liệu": "Chúng ta sao lưu dữ liệu mỗi đêm.",
        "what is DEC-0054?": "DEC-0054 settles the logo.",
    }
    secret = "The wiki is at postgresql://wiki:s3cr3tPassw0rd@db/wiki"
    write(qmd, "MEMORY.md", "".join(f"- {text}\n" for text in [*answers.values(), secret]))
    qmd.memory.index(Transcript().turn("The gnome guards the shed.").write(tmp_path / "talk.jsonl"))

    assert qmd.finds(QUESTION)[0] == PORT
    assert {question: qmd.finds(question)[0] for question in answers} == answers
    assert qmd.finds("1111") == []  # the built-in search would answer with the successor
    assert qmd.finds("gnome")[0] == "The gnome guards the shed."
    assert qmd.finds("photo", viewer_in(GROUP, "main")) == ["Our photo walk is on Sunday."]
    assert qmd.finds("photo", viewer_in("telegram.direct.2", "main")) == []
    assert qmd.finds("negatives", viewer_in("private", "main")) == []
    for query in ['--help "8265', "-8265", "8265\nvec: $(x) \0", "8265 " + "y" * 9_000]:
        assert qmd.finds(query) == [PORT]

    assert PORT in qmd.memory.recall(QUESTION).text
    assert qmd.memory.recall("Write a haiku about a photo of autumn leaves").text == ""

    folder = qmd.store.folder / "qmd"
    assert not any(b"s3cr3tPassw0rd" in file.read_bytes() for file in folder.rglob("*") if file.is_file())
    assert not (tmp_path / "home").exists()
    assert "hf:" not in (folder / "memflush.yml").read_text()
    assert doctor_on(qmd)["level"] == "ok"


def test_a_recall_never_waits_for_qmd_to_start_or_to_catch_up(qmd):
    def recall():
        brief = qmd.store.recaller.recall(QUESTION, OWNER)
        return [hit.text for hit in brief.hits], brief.trace.notices

    alone = ["Searched without qmd: it has not read the notes yet."]
    note(qmd, "aaaa", PORT)
    assert recall() == ([PORT], alone)
    assert servers() == []
    qmd.publish()
    assert recall() == ([PORT], [])

    running = servers()
    running[-1].kill()
    eventually(lambda: all(map(has_ended, running)), "qmd to end")
    assert recall() == ([PORT], ["Searched without qmd: it has stopped."])
    qmd.publish()
    assert recall() == ([PORT], [])

    note(qmd, "bbbb", "The photo app uses port 9000.", replaces="aaaa")
    assert recall() == (["The photo app uses port 9000."], alone)
    hung = servers()
    hung[-1].suspend()
    qmd.store.backend.close()
    eventually(lambda: all(map(has_ended, hung)), "a qmd that hangs to be ended")


def test_forget_leaves_no_byte_in_qmds_files_and_a_damaged_index_is_removed(qmd):
    index = qmd.store.folder / "qmd" / "index.sqlite"
    note(qmd, "aaaa", "The spare key is under the zebrawood gnome.", chat=GROUP)
    note(qmd, "bbbb", PORT)
    assert qmd.run("search", "gnome")[0]["notice"] == ""
    assert b"zebrawood" in index.read_bytes()
    qmd.run("forget", "aaaa", "--yes")
    assert b"port 8265" in index.read_bytes()
    assert not qmd.holds("zebrawood")

    index.write_bytes(b"rubbish" * 1_000)
    assert qmd.run("publish", exit_code=1)["error"]
    assert not index.exists()


def test_without_qmd_the_built_in_search_answers_and_says_so(seat, tmp_path):
    note(seat, "aaaa", PORT)
    (hit,) = seat.use("qmd", command=str(tmp_path / "absent")).run("search", QUESTION)
    assert hit["text"] == PORT
    assert "npm install -g @tobilu/qmd" in hit["notice"]
    assert "was not found" in seat.run("publish", exit_code=1)["error"]
    assert doctor_on(seat)["level"] == "fault"
