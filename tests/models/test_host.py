"""The gateway's model, with a function in place of the adapter."""

import pytest

from memflush.errors import InputError
from memflush.models.chat import Completion
from memflush.models.chat.choice import chat_model
from memflush.models.chat.host import HostError
from memflush.models.faults import Fault, ModelError
from tests.models.vendors import REQUEST

FINISHED = {"text": "NO_FLUSH", "stopReason": "stop"}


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


def test_the_host_is_asked_as_the_agent_and_cached_tokens_count():
    host = Host(FINISHED | {"usage": {"inputTokens": 2, "cacheReadTokens": 10, "outputTokens": 5}})
    assert chat_model("host", {}, host).complete(REQUEST) == Completion("NO_FLUSH", 12, 5)
    [call] = host.calls
    assert call["agentId"] == REQUEST.agent
    assert call["responseFormat"]["json_schema"]["name"] == "flush"
    assert "model" not in call


def test_a_named_model_keeps_all_of_its_slashes():
    host = Host(FINISHED)
    chat_model("host/openrouter/meta/llama", {}, host).complete(REQUEST)
    assert host.calls[0]["model"] == "openrouter/meta/llama"


@pytest.mark.parametrize(
    ("result", "fault"),
    [
        ({"text": '{"items": []}', "stopReason": "length"}, Fault.TOO_LARGE),
        ({"text": "", "stopReason": "error", "errorMessage": "401 Incorrect key"}, Fault.MISCONFIGURED),
        ({"text": "NO_FLUSH", "stopReason": "aborted"}, Fault.UNAVAILABLE),
        (HostError("400 prompt is too long"), Fault.TOO_LARGE),
        (HostError("429 Too many tokens"), Fault.UNAVAILABLE),
        (HostError("<html>Bad gateway</html>"), Fault.UNAVAILABLE),
        (HostError("the model gave no answer in 90 s", "TIMEOUT"), Fault.UNAVAILABLE),
        (HostError("not allowed", "LLM_COMPLETION_NOT_AUTHORIZED"), Fault.MISCONFIGURED),
    ],
)
def test_a_failure_is_sorted_by_what_would_mend_it(result, fault):
    with pytest.raises(ModelError) as raised:
        chat_model("host", {}, Host(result)).complete(REQUEST)
    assert raised.value.fault is fault


@pytest.mark.parametrize(
    "rejection",
    [
        HostError("400 response_format is not supported"),
        {"stopReason": "error", "errorMessage": "400 response_format is not supported"},
    ],
)
def test_a_provider_that_rejects_the_schema_is_asked_without_it(rejection):
    host = Host(rejection, FINISHED)
    assert chat_model("host", {}, host).complete(REQUEST).text == "NO_FLUSH"
    assert ["responseFormat" in call for call in host.calls] == [True, False]


def test_outside_the_gateway_the_alternatives_are_named():
    with pytest.raises(InputError, match="--model"):
        chat_model("host", {}, None)
