"""A decision outlasts a compaction, whichever way the host reaches its model."""

import subprocess

import pytest

from tests.gateway.loopback import eventually
from tests.gateway.model import ALL_THINKING, Refusal

WEATHER = "Topic weather. " + "The clouds drift over the hill and the afternoon goes slowly by. " * 125
NO_QUOTA = Refusal(429, "You exceeded your current quota.", "insufficient_quota")
NO_BALANCE = Refusal(400, "Your credit balance is too low to access the Anthropic API.")


def carry_over(gateway, model, agent, topic, compaction="/compact"):
    """Decide, compact, and ask in another session. Returns the flush requests that it took."""
    decision, session = f"We decided that the {topic} is kept in the loft.", f"agent:{agent}:{topic}"
    gateway.say(session, f"Topic {topic}. {decision}")
    gateway.say(session, WEATHER)
    gateway.say(session, compaction)
    gateway.wait_for_note(decision, agent=agent)

    gateway.say(session, "Go on.")
    assert decision in model.seen("chat")[-1].standing
    gateway.say(f"{session}-next", f"Where is the {topic} kept?")
    asked = model.seen("chat")[-1]
    assert decision in asked.standing + asked.brief
    return model.seen("flush", decision)


@pytest.mark.parametrize(
    ("topic", "compaction"), [("sextant", "Fill the context"), ("theodolite", "/compact")]
)
def test_the_claude_cli_flushes_after_its_own_compaction(gateway, model, topic, compaction):
    flushes = carry_over(gateway, model, "clerk", topic, compaction)

    assert [request.body["model"] for request in flushes] == ["cli"]


def test_a_provider_that_rejects_the_schema_is_asked_without_it(gateway, model):
    unknown = Refusal(400, "This response_format type is unavailable now")
    with model.flushing_with(lambda request: unknown if request.schema_name else None):
        flushes = carry_over(gateway, model, "scribe", "spinet")

    assert [(request.schema_name, request.status) for request in flushes] == [("flush", 400), (None, 200)]


def test_the_fallback_flushes_while_the_primary_is_down(gateway, model):
    down = Refusal(503, "Service unavailable")
    with model.flushing_with(lambda request: down if request.body["model"] == "second" else None):
        *failed, last = carry_over(gateway, model, "scribe", "toboggan")

    assert {request.body["model"] for request in failed} == {"second"}
    assert (last.body["model"], last.schema_name) == ("first", "flush")


def test_a_model_that_thinks_its_tokens_away_is_told_to_think_less(gateway, model):
    def thinker(request):
        return None if request.body.get("reasoning_effort") == "low" else ALL_THINKING

    with model.flushing_with(thinker):
        flushes = carry_over(gateway, model, "scribe", "astrolabe")

    assert [request.body.get("reasoning_effort") == "low" for request in flushes] == [False, True]


@pytest.mark.parametrize(
    ("agent", "topic", "refusal", "remedy"),
    [
        ("scribe", "gramophone", NO_QUOTA, "Add credit"),
        ("scribe", "hammock", Refusal(401, "Incorrect key provided."), "Check the provider's key"),
        ("clerk", "tandem", NO_BALANCE, "Add credit"),
    ],
)
def test_what_needs_a_person_is_shown_with_its_remedy(gateway, model, agent, topic, refusal, remedy):
    session = f"agent:{agent}:{topic}"
    gateway.say(session, f"We decided to sell the {topic}.")
    with model.flushing_with(lambda request: refusal):
        gateway.say(session, "/flush")
        eventually(lambda: "Failing" in gateway.say(session, "/memflush"), "the failure")
        assert remedy in gateway.say(session, "/memflush")
        if refusal is NO_QUOTA:
            doctor = ["memflush", "doctor", "--agent", agent]
            assert (
                remedy
                in subprocess.run(doctor, env=gateway.environment, capture_output=True, text=True).stdout
            )

    gateway.say(session, "/flush")
    gateway.wait_for_note(f"sell the {topic}", agent=agent)
