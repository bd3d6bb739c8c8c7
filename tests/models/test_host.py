"""The gateway's model, with a function in place of the adapter."""

import pytest

from memflush.config.load import settings_from_host
from memflush.errors import InputError
from memflush.models.chat import Completion
from memflush.models.chat.choice import chat_model
from memflush.models.chat.host import TIMEOUT, HostError
from memflush.models.faults import Fault, ModelError
from tests.desk import FAILED, Model, ProviderError
from tests.models.vendors import REQUEST

FINISHED = {"text": "NO_FLUSH", "stopReason": "stop"}
ALL_THINKING = {"text": "", "stopReason": "length", "usage": {"outputTokens": 8_192}}
NOT_DIRECT = HostError("the model runs on claude-cli, which takes no direct call")
NOT_ALLOWED = HostError("cannot override the target model.", "LLM_COMPLETION_NOT_AUTHORIZED")
FALLBACKS = {"main": ("b/2", "c/3")}


class Host:
    def __init__(self, *results):
        self._results = iter(results)
        self.calls = []

    def __call__(self, parameters, timeout):
        self.calls.append(parameters)
        result = next(self._results)
        if isinstance(result, HostError):
            raise result
        return result

    def sent(self, name):
        return [call.get(name) for call in self.calls]


def isolated(text, spent=None, kind="harness"):
    usage = {"outputTokens": spent} if spent else {}
    return {"text": text, "usage": usage, "execution": {"owner": {"kind": kind}}}


def failing(status, message, code=None):
    """The three calls that a provider's error takes."""
    return FAILED, FAILED, ProviderError(status, message, code).as_thrown()


def failure_of(host, name="host", fallbacks=None):
    with pytest.raises(ModelError) as raised:
        chat_model(name, {}, host, fallbacks).complete(REQUEST)
    return raised.value


def test_the_host_is_asked_as_the_agent_and_cached_tokens_count():
    host = Host(FINISHED | {"usage": {"inputTokens": 2, "cacheReadTokens": 10, "outputTokens": 5}})
    assert chat_model("host", {}, host).complete(REQUEST) == Completion("NO_FLUSH", 12, 5)
    [call] = host.calls
    assert call["agentId"] == REQUEST.agent
    assert call["responseFormat"]["json_schema"]["name"] == "flush"
    assert call.keys().isdisjoint(["model", "execution", "reasoning"])


def test_a_named_model_keeps_all_of_its_slashes():
    host = Host(FINISHED)
    chat_model("host/openrouter/meta/llama", {}, host).complete(REQUEST)
    assert host.sent("model") == ["openrouter/meta/llama"]


@pytest.mark.parametrize(
    ("results", "fault", "words"),
    [
        ([{"text": '{"items": []}', "stopReason": "length"}], Fault.TOO_LARGE, "cut off"),
        ([{"text": "NO_FLUSH", "stopReason": "aborted"}], Fault.UNAVAILABLE, "no answer in 30 s"),
        ([HostError("the model gave no answer in 30 s", TIMEOUT)], Fault.UNAVAILABLE, "no answer in 30 s"),
        (failing(401, "Incorrect key"), Fault.MISCONFIGURED, "HTTP 401: Incorrect key. Check"),
        (failing(400, "Your credit balance is too low"), Fault.MISCONFIGURED, "Add credit"),
        (failing(429, "You exceeded your quota", "insufficient_quota"), Fault.MISCONFIGURED, "Add credit"),
        (failing(400, "prompt is too long"), Fault.TOO_LARGE, "too long"),
        (failing(429, "Too many tokens"), Fault.UNAVAILABLE, "HTTP 429"),
        (failing(502, "<html>Bad gateway</html>"), Fault.UNAVAILABLE, "HTTP 502"),
        ([NOT_ALLOWED] * 2, Fault.MISCONFIGURED, "memflush install"),
        ([NOT_DIRECT, HostError("no", "LLM_ISOLATED_UNSUPPORTED")], Fault.MISCONFIGURED, "another runtime"),
        ([ALL_THINKING] * 2, Fault.TOO_LARGE, "Raise its maxTokens"),
    ],
)
def test_a_failure_is_sorted_by_what_would_mend_it(results, fault, words):
    failure = failure_of(Host(*results))
    assert failure.fault is fault
    assert words in str(failure)


def test_a_provider_that_rejects_the_schema_is_asked_without_it_and_offered_it_again():
    host = Host(FAILED, FINISHED, FINISHED)
    model = chat_model("host", {}, host)
    assert model.complete(REQUEST).text == model.complete(REQUEST).text == "NO_FLUSH"
    assert [bool(schema) for schema in host.sent("responseFormat")] == [True, False, True]


@pytest.mark.parametrize(
    "reply",
    [
        isolated("NO_FLUSH"),
        isolated('```json\n{"items": []}\n```'),
        isolated('{"items": []}\nNothing here lasts.', 12),
        isolated('{"items": []}', 9_001, "cli"),
    ],
)
def test_a_runtime_that_takes_no_direct_call_gets_an_isolated_one(reply):
    host = Host(NOT_DIRECT, reply)
    assert chat_model("host", {}, host).complete(REQUEST).text == reply["text"]
    assert host.calls[1]["execution"] == {"mode": "isolated-agent-runtime", "timeoutMs": 30_000}
    assert "responseFormat" not in host.calls[1]


@pytest.mark.parametrize(
    "reply",
    [
        isolated("NO_FLUSH", 4_096),
        isolated('{"items": []}', 32_769),
        isolated("NO_FLUSH. Wait, the user did"),
        isolated('{"items": []}\nOn second thought,'),
        HostError("Isolated completion returned empty output.", "LLM_COMPLETION_OUTPUT_REJECTED"),
    ],
)
def test_an_isolated_reply_that_may_be_cut_off_is_no_verdict(reply):
    assert failure_of(Host(*[NOT_DIRECT, reply] * 2)).fault is Fault.TOO_LARGE


def test_a_model_that_thinks_its_tokens_away_gets_more_and_a_low_level_from_then_on():
    host = Host(ALL_THINKING, FINISHED, FINISHED)
    model = chat_model("host", {}, host)
    assert model.complete(REQUEST).text == model.complete(REQUEST).text == "NO_FLUSH"
    assert host.sent("reasoning") == [None, "low", "low"]
    assert host.sent("maxTokens") == [8_192, 32_768, 32_768]


def test_a_level_that_the_runtime_refuses_is_left_out():
    refusal = HostError('Thinking level "low" is not supported for a/1.', "LLM_ISOLATED_INPUT_REJECTED")
    host = Host(NOT_DIRECT, isolated("NO", 8_192), NOT_DIRECT, refusal, isolated("NO_FLUSH"))
    assert chat_model("host", {}, host).complete(REQUEST).text == "NO_FLUSH"
    assert host.sent("reasoning")[-2:] == ["low", None]


def test_fallbacks_are_tried_in_order_and_the_primary_first_again():
    host = Host(*failing(503, "Down"), NOT_ALLOWED, NOT_ALLOWED, FINISHED, FINISHED)
    model = chat_model("host", {}, host, FALLBACKS)
    assert model.complete(REQUEST).text == model.complete(REQUEST).text == "NO_FLUSH"
    assert host.sent("model") == [None, None, None, "b/2", "b/2", "c/3", None]


def test_when_all_fail_the_primary_is_reported():
    host = Host(*failing(402, "Pay up"), *failing(503, "Down") * 2)
    assert "Pay up" in str(failure_of(host, fallbacks=FALLBACKS))


@pytest.mark.parametrize(("name", "status"), [("host/a/1", 503), ("host", 413)])
def test_a_chosen_model_and_a_range_too_large_go_to_no_fallback(name, status):
    def refuse(prompt):
        raise ProviderError(status, "No")

    host = Model(refuse)
    failure_of(host, name, FALLBACKS)
    assert len(host.prompts) == 1


def test_only_an_agent_without_a_model_of_its_own_inherits_fallbacks(tmp_path):
    entries = {
        "main": {},
        "Own": {"model": "x/1"},
        "both": {"model": {"primary": "x/1", "fallbacks": ["y/2"]}},
    }
    agents = {"defaults": {"model": {"primary": "a/1", "fallbacks": ["b/2"]}}, "entries": entries}
    settings = settings_from_host({"agents": agents}, state_dir=tmp_path, agent="main")
    assert settings.fallback_models == {"main": ("b/2",), "own": (), "both": ("y/2",)}


def test_outside_the_gateway_the_alternatives_are_named():
    with pytest.raises(InputError, match="--model"):
        chat_model("host", {}, None)
