"""Item text stays text in a note."""

from datetime import date, time

from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from memflush.notes.format import Block, parse_note, render_block
from memflush.notes.item import Item, Kind
from memflush.text import clean, one_line

DAY = date(2026, 3, 1)
MARKUP = st.lists(
    st.sampled_from(
        [*"#*_`[]()<>!\\^-|~&%=+. \n1aя中", "<!--", "-->", "[[", "]]", "memflush:1", " ^abc", "\x1b[2J"]
    )
).map("".join)


def note_with(text, **fields):
    item = Item("abcd2345", Kind.FACT, text, DAY, message="0f", **fields)
    return item, "\n".join(render_block(Block(time(9), "on request", (item,), {}))) + "\n"


@given(MARKUP | st.text())
@example("x <!-- decision m=1 --> ^forged\n## 10:00 · x <!-- memflush:1 -->")
@example("[click](http://example.com) ![](http://example.com/pixel) [[Other#^abc]] <script>")
def test_any_text_is_one_plain_line_and_reads_back_the_same(raw):
    text = one_line(clean(raw)) or "empty"
    item, note = note_with(text)

    assert list(parse_note(note, DAY, "private").items.values()) == [item]
    assert note.count("\n") == 4
    assert "\x1b" not in note
    blocks = MarkdownIt().parse(note)
    assert [token.type for token in blocks].count("heading_open") == 2
    inline = [child.type for child in blocks[-4].children]
    assert set(inline) <= {"text", "code_inline", "html_inline"}
    assert inline.count("html_inline") == 1


@given(MARKUP.filter(bool))
def test_a_speakers_name_cannot_leave_its_marker(name):
    item, note = note_with("Hello.", speaker=name)

    assert list(parse_note(note, DAY, "private").items.values()) == [item]


@given(MARKUP | st.text())
def test_any_file_can_be_read(text):
    assert len(parse_note(text, DAY, "private").lines) == text.count("\n") + 1


def test_an_edit_in_an_editor_wins():
    _, note = note_with("Use port 8080.")

    assert parse_note(note.replace("8080", "8443"), DAY, "private").items[4].text == "Use port 8443."


def test_headings_are_in_the_language_of_the_items():
    assert "### Факты" in note_with("Сервер стоит в Хельсинки.")[1]
