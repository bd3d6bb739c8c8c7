"""Recall from end to end, by the keyword rule or with a scripted chat model."""

import json
import threading

import pytest

from memflush.audience import OWNER, viewer_in
from memflush.search.index import Index
from tests.builders import Transcript
from tests.desk import outage
from tests.search.shelf import embedding_server, note, using, write

PORT = "The photo app listens on port 8265."
ASKED = "which port does the photo app use?"


@pytest.fixture
def hang():
    over = threading.Event()
    yield lambda *_, **__: over.wait()
    over.set()


@pytest.fixture(autouse=True)
def remembered(desk):
    note(desk, "port01", PORT)
    note(desk, "cat001", "The cat eats at six.")
    configure(desk)


def configure(desk, plugin=None, **recall):
    desk.configure(plugin={"recall": {"deadlineMs": 60_000} | recall} | (plugin or {}))
    desk.store.index.refresh()


def recall(desk, prompt=ASKED, viewer=OWNER, **options):
    desk.store.index.refresh()
    return desk.store.recaller.recall(prompt, viewer, **options)


def texts(brief):
    return [hit.text for hit in brief.hits]


def scoring(score):
    def script(prompt):
        memories = json.loads(prompt)["memories"]
        return json.dumps({"scores": [{"id": each["id"], "score": score(each["text"])} for each in memories]})

    return script


def test_what_helps_is_quoted_and_counted(desk):
    brief = desk.memory.recall(ASKED)
    desk.memory.recall(ASKED)
    desk.restart()

    assert f"- {PORT} (2026-03-01, owner, port01)" in brief.text
    assert (texts(brief), brief.trace.judge) == ([PORT], "keywords")
    assert {id: each.times for id, each in desk.store.index.recalls().items()} == {"port01": 2}


def test_what_is_only_similar_is_gathered_and_not_passed(desk):
    brief = recall(desk, "recommend a port wine from the Douro valley")
    assert (brief.text, [found.hit.text for found in brief.trace.gathered]) == ("", [PORT])


def test_nothing_private_reaches_a_group(desk):
    assert recall(desk, viewer=viewer_in("telegram.group.7", "main")).trace.gathered == []


def test_it_can_be_turned_off(desk):
    configure(desk, enabled=False)
    assert recall(desk).text == ""


def test_a_question_in_the_words_of_an_old_decision_brings_the_new_one(desk):
    note(desk, "port02", "Moved it to 9000.", replaces="port01")
    assert texts(recall(desk)) == ["Moved it to 9000."]


def test_a_follow_up_takes_its_subject_from_the_journal(desk):
    desk.watch(Transcript().turn("Restart the photo app.", "Done.").user("and why is that?"))
    assert texts(recall(desk, "and why is that?", session="s1")) == [PORT]


@pytest.mark.parametrize("lose_context", [Transcript.compaction, Transcript.reset])
def test_what_is_still_in_context_is_left_out(desk, lose_context):
    chat = Transcript().turn("The boiler code is 4471.").turn("Tell a joke about penguins.")
    desk.watch(chat)
    assert "4471" not in recall(desk, "what is the boiler code?", session="s1").text
    assert "4471" in recall(desk, "what is the boiler code?", session="s2").text
    desk.watch(lose_context(chat))
    assert "4471" in recall(desk, "what is the boiler code?", session="s1").text


def test_a_file_that_the_host_has_loaded_is_left_out(desk):
    write(desk, "MEMORY.md", "- The boiler code is 4471.")
    brief = recall(desk, "what is the boiler code?", loaded=["MEMORY.md"])
    assert (brief.text, brief.trace.in_context) == ("", 1)


def test_a_brief_that_comes_back_in_the_transcript_is_not_remembered_again(desk):
    note(desk, "back01", "We decided on restic for backups.")
    brief = recall(desk, "restic backups")
    desk.replay(Transcript().turn(f"{brief.text}\nHow large is Peru?"))
    assert [text for text in desk.texts() if "restic" in text] == texts(brief)


def test_a_chat_model_selects_and_sees_no_secret(desk):
    configure(desk, selector="host")
    desk.model.script = scoring(lambda text: 3 if "cat" in text else 1)
    brief = recall(desk, "photo app, cat? export SERVICE_TOKEN=q7Zp2LmX9vTr4Ks8Wd1N")

    assert (texts(brief), brief.trace.judge) == (["The cat eats at six."], "host")
    assert "q7Zp2LmX9vTr4Ks8Wd1N" not in desk.model.prompts[0]


@pytest.mark.parametrize("script", [outage, lambda _: "Sure!", lambda _: '{"scores": [3]}', lambda _: '{"sc'])
def test_if_the_selector_fails_the_keyword_rule_takes_over(desk, script):
    configure(desk, selector="host")
    desk.model.script = script
    brief = recall(desk)
    assert (texts(brief), brief.trace.judge) == ([PORT], "keywords")
    assert brief.trace.notices[0].startswith("The selector failed")


def test_at_the_deadline_only_those_already_passed_are_used(desk, hang):
    write(desk, "MEMORY.md", "".join(f"- Photo album {n} is scanned.\n" for n in range(20)))
    configure(desk, selector="host", deadlineMs=2_500)
    first = scoring(lambda text: 3 if text == PORT else 0)
    desk.model.script = lambda prompt: first(prompt) if len(desk.model.prompts) == 1 else hang()
    brief = recall(desk)
    assert (texts(brief), brief.trace.timed_out, len(brief.trace.verdicts)) == ([PORT], True, 10)


def test_an_index_that_hangs_does_not_hold_the_reply(desk, hang, monkeypatch):
    configure(desk, deadlineMs=20)
    monkeypatch.setattr(Index, "read", hang)
    others = set(threading.enumerate())
    briefs = [desk.store.recaller.recall(ASKED, OWNER) for _ in range(12)]
    assert {(brief.text, brief.trace.timed_out) for brief in briefs} == {("", True)}
    assert len([t for t in {*threading.enumerate()} - others if t.name == "memflush-recall"]) < 12


def test_an_embedder_that_hangs_leaves_time_for_keywords(desk):
    with embedding_server() as server:
        server.always(lambda handler: server.closing.wait())
        configure(desk, using(server), deadlineMs=4_000)
        brief = recall(desk)
    assert texts(brief) == [PORT]
    assert brief.trace.notices[0].startswith("Keywords only")


def test_a_model_retells_and_the_code_cites(desk):
    configure(desk, reteller="host")
    desk.model.script = lambda _: '{"brief": "It is on 8265."}'
    assert "It is on 8265.\nSources: 2026-03-01, owner, port01\n" in recall(desk).text


@pytest.mark.parametrize("script", [outage, lambda _: "{}", lambda _: json.dumps({"brief": "word " * 900})])
def test_a_retelling_that_fails_gives_way_to_the_quotes(desk, script):
    configure(desk, reteller="host")
    desk.model.script = script
    assert f"- {PORT}" in recall(desk).text
