"""What memory adds to a turn, and the models behind it."""

import pytest

from memflush.errors import InputError
from memflush.frontends.gateway import commands, tools
from memflush.journal.records import Reason
from memflush.notes.item import Kind
from tests.builders import Transcript
from tests.models.tiny_bert import save_tiny_bert
from tests.search.shelf import embedding_server, texts_sent

FENCE = "We decided to tar the fence in April."
GATE = "The observatory gate code is quince."
QUESTION = "What is the observatory gate code?"


def before_turn(running, prompt, caller=None, bootstrap_limit=20_000):
    return running.service.before_turn(caller or running.owner, prompt, bootstrap_limit)


def write(desk, path, text=GATE):
    (desk.workspace / path).parent.mkdir(exist_ok=True)
    (desk.workspace / path).write_text(f"- {text}\n")


def test_a_compaction_that_no_hook_has_announced_yet_brings_the_handoff(running, desk):
    running.start(plugin={"recall": {"openingTokens": 0}})
    transcript = Transcript().turn(FENCE)
    running.hear(transcript, Reason.COMPACTION)
    assert not before_turn(running, "ok").standing

    desk.host.save(transcript.compaction())

    assert FENCE in before_turn(running, "ok").standing
    assert not before_turn(running, "ok", running.guest).standing


def test_the_system_prompt_stays_the_same_through_new_notes_and_a_restart(running):
    running.service.remember(running.owner, GATE, Kind.FACT)
    running.hear(Transcript().turn("Hello"))
    first = before_turn(running, "ok").standing
    running.service.remember(running.owner, FENCE, Kind.FACT)
    running.start()

    assert GATE in first
    assert before_turn(running, "ok").standing == first


def test_what_the_host_has_loaded_whole_is_left_out(running, desk):
    write(desk, "MEMORY.md")
    write(desk, "memory/2026-03-01.md", FENCE)

    assert not before_turn(running, "[Untrusted daily memory: memory/2026-03-01.md]\nHello").standing
    assert not before_turn(running, QUESTION).brief
    assert GATE in before_turn(running, QUESTION, bootstrap_limit=10).brief


def test_why_and_expand_show_each_chat_only_its_own(running, desk):
    write(desk, "memory/gates.md")
    before_turn(running, QUESTION)
    source = {"reference": "memory/gates.md:1"}

    assert GATE in commands.run(running.service, running.owner, "memflush", "why")
    assert GATE not in commands.run(running.service, running.guest, "memflush", "why")
    assert GATE in tools.expand(running.service, running.owner, source)
    with pytest.raises(InputError, match="Nothing in memory"):
        tools.expand(running.service, running.guest, source)


def test_a_broken_model_is_logged_and_named_to_the_owner_only(running, desk, tmp_path, caplog):
    write(desk, "memory/gates.md")
    running.start(plugin={"memorySearch": {"local": {"modelPath": str(tmp_path / "mislaid")}}})

    assert GATE in before_turn(running, QUESTION).brief
    assert "a recall fell short. Keywords only" in caplog.text
    assert "mislaid" in tools.search(running.service, running.owner, {"query": "gate"})
    to_guest = tools.search(running.service, running.guest, {"query": "gate"})
    assert "without a model" in to_guest
    assert "mislaid" not in to_guest
    assert running.service.take_notice(running.owner) is None


def test_vectors_are_made_in_the_background(running):
    with embedding_server() as server:
        search = {"provider": "openai", "model": "m", "remote": {"baseUrl": server.url, "apiKey": "unused"}}
        running.start(plugin={"memorySearch": search})
        running.hear(Transcript().turn(FENCE))

        assert any(FENCE in text for text in texts_sent(server))


def test_the_models_are_loaded_at_the_start_and_let_go_when_idle(running, desk, tmp_path):
    save_tiny_bert(tmp_path / "judge")
    local = {"rerankerPath": str(tmp_path / "judge"), "idleMinutes": 5}
    running.start(plugin={"memorySearch": {"local": local}})
    model = desk.store.searcher.encoders.cross_encoder()

    running.wait(240)
    assert model.is_loaded
    running.wait(240)
    assert not model.is_loaded


def test_a_note_is_recalled_though_the_conversation_holds_a_hundred_better_matches(running, desk):
    write(desk, "memory/places.md", "In winter the code of the north gate at the observatory is quince.")
    transcript = Transcript()
    for _ in range(50):
        transcript.turn("Observatory gate code.", "Observatory gate code?")
    running.hear(transcript)

    assert "quince" in before_turn(running, QUESTION).brief
