"""Whatever an editor, a formatter, git or a sync tool does, an item keeps its id, and nobody's words go."""

import re
import textwrap
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from memflush.audience import OWNER
from memflush.curation import promotion
from memflush.doctor.checkup import checkup
from memflush.recall.context import Loaded, context_for
from tests.builders import Transcript
from tests.desk import item

SAID = "The invoice printer must run on Zorblat, which listens on port 8080."
OTHER = "The garden pump starts at six."
QUESTION = "Is the roof sound?"
ASKED = "What does the invoice printer run on?"
DAY = "memory/2026-03-01.md"
LINE = re.compile(r"- (?P<text>The invoice.*) (?P<comment><!--.*-->) (?P<id>\^\w+)")

# The first three are what Prettier 3 makes with `--prose-wrap always`, and the next is vim's `gq`.
SHAPES = {
    "wrapped in the text": lambda line: line[0].replace(" which", "\n  which"),
    "wrapped before the comment": r"- \g<text>\n  \g<comment> \g<id>",
    "wrapped before the id": r"- \g<text>\n  \g<comment>\n  \g<id>",
    "wrapped anywhere": lambda line: textwrap.fill(line[0], 22, subsequent_indent="  "),
    "wrapped with no indent": lambda line: textwrap.fill(line[0], 62),
    "numbered": r"1. \g<text>\n   \g<comment> \g<id>",
    "nested": r"- Printers\n    * \g<text> \g<comment> \g<id>",
    "quoted": r"> - \g<text>\n>   \g<comment> \g<id>",
    "with a box": r"- [ ] \g<text> \g<comment> \g<id>",
}
STRIKES = {
    "its words": r"- ~~\g<text>~~ \g<comment> \g<id>",
    "to the end": r"- ~~\g<text> \g<comment> \g<id>~~",
    "the whole line": r"~~\g<0>~~",
    "wrapped, with a remark": r"- ~~\g<text>~~\n  \g<comment> \g<id> not any more",
    "called untrue": r"- ~~\g<text>~~ no longer true \g<comment> \g<id>",
    "called untrue in Chinese": r"- ~~\g<text>~~（已作废） \g<comment> \g<id>",
    "called untrue in Russian": r"- ~~\g<text>~~ уже неактуально \g<comment> \g<id>",
    "called untrue in Vietnamese": r"- ~~\g<text>~~ không còn đúng nữa \g<comment> \g<id>",
    "commented out": r"<!-- \g<0> -->",
    "deleted": "",
}


class Hands:
    def __init__(self, desk):
        self.desk, self.curator, self.note = desk, desk.memory.curator, desk.workspace / DAY
        self.main = desk.workspace / "MEMORY.md"
        self.first = self.item()
        self.id = self.first.id

    def item(self, word="invoice"):
        (found,) = [each for each in self.curator.audit().items if word in each.text]
        return found

    def retype(self, new, old=LINE, file=None):
        file = file or self.note
        text, changes = re.subn(old, new, file.read_text())
        assert changes
        file.write_text(text)

    def copy_to(self, path, text=None):
        file = self.desk.workspace / path
        file.parent.mkdir(exist_ok=True)
        file.write_text(text or f"# Mine\n\n{LINE.search(self.note.read_text())[0]}\n")
        return file

    def given(self):
        """By every road: the standing texts, the brief, and the file that the host loads."""
        store = self.desk.store
        store.index.refresh()
        promotion.follow(store)
        context = context_for(store.recaller, ASKED, OWNER, Loaded(), None)
        loaded = self.main.read_text() if self.main.exists() else ""
        return context.standing + context.brief.text + self.desk.memory.recall(ASKED).text + loaded

    def advice(self):
        return " ".join(
            each.found for each in checkup(config=self.desk.config).checks if each.name == "notes"
        )


@pytest.fixture
def hands(desk):
    desk.configure(plugin={"recall": {"deadlineMs": 60_000, "selector": "keywords"}})
    desk.model.says(item(SAID), item(OTHER), item(QUESTION, kind="open_question"))
    desk.watch(Transcript().turn(SAID, "Zorblat it is.").turn(OTHER).turn(QUESTION).reset())
    return Hands(desk)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_line_in_another_shape_is_the_same_item(hands, shape):
    hands.retype(SHAPES[shape])
    typed, now = hands.note.read_bytes(), hands.item()
    assert replace(now, version="", line=0) == replace(hands.first, version="", line=0)
    assert [
        hit.item for hit in hands.desk.memory.search("port 8080") if hit.path == DAY and "8080" in hit.text
    ] == [hands.id]

    for action in ("keep", "edit", "drop"):
        hands.curator.judge(hands.id, action, "The invoice printer is gone.")
        assert ("8080" in hands.note.read_text()) is (action == "keep")
        hands.curator.undo()
        assert hands.note.read_bytes() == typed

    hands.curator.forget(hands.curator.erasure(item=hands.id))
    assert not any(map(hands.desk.holds, ["invoic", "orblat", "port 8080"]))
    assert hands.desk.texts() == [OTHER, QUESTION]


@pytest.mark.parametrize("typed", [" Ask Ines first.", " Ask Ines\n  first."])
def test_words_typed_after_the_id_belong_to_the_item(hands, typed):
    hands.retype(rf"\g<0>{typed}")
    assert (hands.item().id, hands.item().text) == (hands.id, f"{SAID} Ask Ines first.")

    hands.curator.judge(hands.id, "keep")
    assert re.search(rf"Ask Ines first\. <!--.*--> \^{hands.id}\n", hands.note.read_text())


def test_a_remark_under_an_item_is_not_dropped_with_it(hands):
    hands.retype(r"\g<0>\n  My own remark.\n  - And a point.")
    assert hands.item().text == SAID
    hands.curator.judge(hands.id, "drop")
    assert "\n  My own remark.\n  - And a point.\n" in hands.note.read_text()


def test_a_phrase_is_forgotten_across_a_wrap_and_behind_the_id(hands):
    hands.retype(r"\g<0> See the blue\n  folder.")
    hands.curator.forget(hands.curator.erasure(phrase="blue folder"))
    assert not re.search("blue|folder|invoice", hands.note.read_text())


def test_words_that_are_struck_out_are_no_part_of_the_text(hands):
    hands.retype("~~8080~~ 8443", "8080")
    hands.curator.judge(hands.id, "keep")
    assert hands.item().text == SAID.replace("8080", "8443")
    assert "~~8080~~ 8443" in hands.note.read_text()


def test_a_verdict_reaches_every_copy(hands):
    topic = hands.copy_to("memory/topics/office.md")
    before = hands.note.read_bytes(), topic.read_bytes()
    assert hands.item().path == DAY

    for action in ("edit", "drop"):
        hands.curator.judge(hands.id, action, "The invoice printer is gone.")
        assert "Zorblat" not in hands.note.read_text() + topic.read_text() + hands.given()
        hands.curator.undo()
        assert (hands.note.read_bytes(), topic.read_bytes()) == before
    hands.curator.forget(hands.curator.erasure(item=hands.id))
    assert not hands.desk.holds("invoice")


@pytest.mark.parametrize("where", [DAY, "memory/topics/office.md"])
def test_what_is_done_by_hand_to_one_copy_holds_for_the_item(hands, where):
    hands.copy_to("memory/topics/office.md")
    hands.retype("Quimby", "Zorblat", hands.desk.workspace / where)
    assert (hands.item().path, hands.item().day) == (where, hands.first.day)
    assert ("Quimby" in hands.given(), "Zorblat" in hands.given()) == (True, False)

    hands.retype(STRIKES["its words"], file=hands.desk.workspace / where)
    assert hands.item().status == "dropped"
    assert not re.search("Quimby|Zorblat", hands.given())


@pytest.mark.parametrize("how", [*STRIKES, "its file deleted"])
def test_a_line_that_is_struck_out_or_deleted_is_as_if_dropped_until_it_comes_back(hands, how):
    hands.curator.judge(hands.id, "promote")
    note, main = hands.note.read_text(), hands.main.read_text()
    hands.retype(STRIKES[how]) if how in STRIKES else hands.note.unlink()
    assert "Zorblat" not in hands.given()

    hands.note.write_text(note)
    assert "Zorblat" in hands.desk.memory.recall(ASKED).text
    assert "Zorblat" in hands.given()
    assert hands.main.read_text() == main


@pytest.mark.parametrize("words", ["It is not on Quimby.", "wrong, US", "Huy", "Bò"])
def test_other_words_beside_a_strike_are_the_item_now(hands, words):
    hands.retype(rf"- ~~\g<text>~~ {words} \g<comment> \g<id>")
    assert (hands.item(words).id, hands.item(words).status) == (hands.id, "live")


def test_striking_out_a_promoted_copy_drops_the_item_until_the_strike_goes(hands):
    hands.curator.judge(hands.id, "promote")
    main = hands.main.read_text()
    hands.retype(f"~~{SAID}~~", SAID, hands.main)
    struck = hands.main.read_text()

    assert "Zorblat" not in hands.given().replace(struck, "")
    assert hands.item().status == "dropped"
    assert f"struck out {hands.id} in MEMORY.md" in hands.advice()
    hands.main.write_text(main)
    assert "Zorblat" in hands.desk.memory.recall(ASKED).text


def test_nothing_contradicts_a_promoted_copy_that_a_person_has_reworded(hands):
    hands.curator.judge(hands.id, "promote")
    hands.retype("Quimby", "Zorblat", hands.main)
    context = hands.desk.memory.context(ASKED)

    assert SAID not in context.standing + context.brief.text
    assert f"reworded {hands.id} in MEMORY.md" in hands.advice()


def test_a_drop_points_to_a_copy_that_was_moved_out_of_our_section(hands):
    hands.curator.judge(hands.id, "promote")
    hands.retype(r"# Mine\n\2\n\n\1\2", r"(<!-- memflush:promoted:start -->\n)(.*)", hands.main)

    assert "MEMORY.md:2" in hands.curator.judge(hands.id, "drop").notice


def test_indexing_takes_the_words_from_the_copy_of_a_deleted_line(hands):
    hands.curator.judge(hands.id, "promote")
    hands.retype("")
    hands.desk.memory.index()

    assert "Zorblat" not in hands.main.read_text()


def test_a_copy_whose_item_was_never_here_keeps_its_words(hands):
    hands.curator.judge(hands.id, "promote")
    hands.retype("fromafar", hands.id, hands.main)
    hands.given()
    assert "Zorblat" in hands.main.read_text()


def test_a_wrapped_promoted_line_still_follows_its_item(hands):
    hands.curator.judge(hands.id, "promote")
    hands.retype(r"\n\n- \1\n  \2\n  \3\n\n", r"\n- (.*) (which.*) (\[\[.*)\n", hands.main)
    wrapped = hands.main.read_text()
    assert not hands.curator.distill(only=[]).diff
    hands.curator.judge(hands.id, "keep")
    assert hands.main.read_text() == wrapped

    hands.curator.judge(hands.id, "drop")
    assert hands.main.read_text() == ""


def test_a_ticked_question_is_resolved_and_an_unticked_one_is_open(hands):
    for box, status in [("[ ]", "live"), ("[x]", "resolved"), ("[ ]", "live")]:
        hands.retype(f"- {box} Is the", r"- (\[.\] )?Is the")
        assert (hands.item("roof").text, hands.item("roof").status) == (QUESTION, status)
    hands.curator.judge(hands.item("roof").id, "resolve")
    assert f"- [x] {QUESTION}" in hands.note.read_text()


def test_both_sides_of_a_conflict_in_git_stay_until_the_person_chooses(hands, run):
    def conflict(line):
        ours, theirs = (line[0].replace("Zorblat", name) for name in ("Quimby", "Vantor"))
        return f"<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> laptop"

    assert hands.advice() == ""
    hands.retype(conflict)
    typed = hands.note.read_bytes()
    assert DAY in hands.advice()
    assert hands.item().other_texts == (SAID.replace("Zorblat", "Vantor"),)
    assert all("Vantor" in run(command).stdout for command in ("list", "audit"))
    assert not hands.desk.memory.search("laptop")

    assert "Vantor" in hands.curator.judge(hands.id, "keep").notice
    assert all(name in hands.note.read_text() for name in ("Quimby", "Vantor"))
    hands.curator.judge(hands.id, "edit", "The invoice printer is gone.")
    assert "Vantor" in hands.note.read_text()
    hands.curator.judge(hands.id, "drop")
    for _ in range(3):
        hands.curator.undo()
    assert hands.note.read_bytes() == typed


def test_a_sync_tools_copy_counts_once(hands):
    name = "memory/2026-03-01 (conflicted copy).md"
    hands.copy_to(name, hands.note.read_text())

    assert [each.path for each in hands.curator.audit().items] == [DAY] * 3
    assert [entry.path for entry in hands.desk.entries()] == [DAY] * 3
    assert len([hit for hit in hands.desk.memory.search("port 8080") if hit.item == hands.id]) == 1
    assert not hands.curator.survey().duplicates
    assert name in hands.advice()


def test_dropping_the_last_item_leaves_no_heading_to_see(hands):
    def headings():
        html = MarkdownIt().render(hands.note.read_text())
        return re.findall(r"<h([23])>", html), "dropped" in re.sub("<!--.*?-->", "", html)

    before, ids = hands.note.read_bytes(), [each.id for each in hands.curator.audit().items]
    hands.curator.judge(ids[2], "drop")
    assert headings() == (["2", "3"], False)
    hands.curator.judge_all(ids[:2], "drop")
    assert headings() == ([], False)
    assert [each.status for each in hands.curator.audit().items] == ["dropped"] * 3

    for id_ in ids:
        hands.curator.undo(id_)
    assert hands.note.read_bytes() == before
