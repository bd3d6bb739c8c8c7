"""The models that users get. These tests need `memflush fetch english` and `memflush fetch multilingual`."""

import pytest

from memflush.audience import PRIVATE
from memflush.models.encoders.catalog import MODEL_SETS
from memflush.notes.cues import store_cues
from memflush.notes.item import Kind
from memflush.notes.layout import cue_file
from memflush.resources import cache_dir
from tests.search.shelf import note, write

USERS_MODELS = cache_dir() / "models"  # read on import, before the tests are given a cache of their own
ENGLISH = "- Our dog is called Biscuit.\n- The photo app listens on port 8265.\n- Rent is 900 euros.\n"


@pytest.fixture
def fetched(desk, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    desk.configure(plugin={"recall": {"deadlineMs": 60_000}})

    def fetched(name):
        for model in MODEL_SETS[name].missing():
            if not (USERS_MODELS / model.name).is_dir():
                pytest.skip(f"Run `memflush fetch {name}`.")
            model.folder.parent.mkdir(parents=True, exist_ok=True)
            model.folder.symlink_to(USERS_MODELS / model.name)

    return fetched


def recalled(desk, prompt):
    return [hit.text for hit in desk.memory.recall(prompt).hits]


def test_the_english_models_recall_by_meaning_and_know_when_to_be_silent(desk, fetched):
    fetched("english")
    write(desk, "MEMORY.md", f"{ENGLISH}- 冰箱的宽度是920毫米。\n")

    assert recalled(desk, "what is the name of my pet?") == ["Our dog is called Biscuit."]
    assert recalled(desk, "recommend a port wine") == []
    assert desk.memory.recall("冰箱的宽度").trace.judge == "keywords"


def test_with_both_sets_the_notes_decide_and_languages_can_be_crossed(desk, fetched):
    fetched("english")
    fetched("multilingual")
    write(desk, "MEMORY.md", ENGLISH)
    assert desk.memory.recall("how much is the rent?").trace.judge.startswith("ms-marco")
    write(desk, "USER.md", "- Сдаём работу 6 апреля.\n- 冰箱的宽度是920毫米。\n- Tiệc cưới có 36 bàn.\n")

    assert recalled(desk, "how wide is the fridge?") == ["冰箱的宽度是920毫米。"]
    assert recalled(desk, "как зовут нашу собаку?") == ["Our dog is called Biscuit."]


@pytest.mark.parametrize(
    ("models", "rule", "cue", "order", "idle"),
    [
        ("english", "Nobody may bring peanuts.", "buy snacks", "get nibbles for Friday", "explain TCP"),
        ("english", "I prefer aisle seats on flights.", None, "book me a flight", "explain TCP"),
        ("multilingual", "Я не ем мясо.", "закажи ужин", "возьми мне что-нибудь на обед", "что такое TCP?"),
    ],
)
def test_a_rule_is_found_for_an_order_in_other_words(desk, fetched, models, rule, cue, order, idle):
    fetched(models)
    note(desk, "rule01", rule, Kind.PREFERENCE)
    store_cues(cue_file(desk.workspace, PRIVATE), {"rule01": [cue] if cue else []})
    desk.memory.index()

    assert (recalled(desk, order), recalled(desk, idle)) == ([rule], [])


def test_the_models_of_the_first_release_still_search(desk, fetched):
    fetched("english")
    MODEL_SETS["english"].matcher.folder.unlink()
    write(desk, "MEMORY.md", ENGLISH)

    assert recalled(desk, "what is the name of my pet?") == ["Our dog is called Biscuit."]
