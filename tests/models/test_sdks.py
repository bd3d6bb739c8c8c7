"""The real openai and anthropic SDKs, against a server that misbehaves."""

import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from memflush.errors import InputError
from memflush.models.chat import Completion
from memflush.models.chat.choice import chat_model
from memflush.models.faults import Fault, ModelError
from tests.models.vendors import REQUEST, Answer, Anthropic, OpenAI, Server, error

only_openai = pytest.mark.parametrize("vendor", [OpenAI])
only_anthropic = pytest.mark.parametrize("vendor", [Anthropic])


@pytest.fixture
def server():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture(params=[OpenAI, Anthropic])
def vendor(request):
    return request.param


@pytest.fixture
def model(vendor, server):
    return connect(vendor, server.url)


def connect(vendor, url, key="made-up"):
    prefix = vendor.name.upper()
    return chat_model(f"{vendor.name}/small", {f"{prefix}_BASE_URL": url, f"{prefix}_API_KEY": key}, None)


def failure_of(model, request=REQUEST):
    with pytest.raises(ModelError) as raised:
        model.complete(request)
    return raised.value


def cap_of(body):
    return body.get("max_tokens") or body["max_completion_tokens"]


def test_a_finished_reply_comes_back_with_its_usage(model, vendor, server):
    server.always(vendor.says("NO_FLUSH 无"))
    assert model.complete(REQUEST) == Completion("NO_FLUSH 无", 12, 5)


def test_a_reply_that_is_refused_or_cut_off_is_billed_and_an_error_is_not(vendor, server):
    prefix, billed = vendor.name.upper(), []
    access = {f"{prefix}_BASE_URL": server.url, f"{prefix}_API_KEY": "made-up"}
    model = chat_model(f"{vendor.name}/small", access, None, billing=lambda _, reply: billed.append(reply))
    for answer in [vendor.says("No.", vendor.refused), vendor.says("", vendor.cut_off), error(500, "Down.")]:
        server.always(answer)
        failure_of(model)

    # A reply that was all thinking is asked for once more, with more room.
    assert [(reply.input_tokens, reply.output_tokens) for reply in billed] == [(12, 5)] * 3


@only_openai
def test_openai_gets_a_strict_schema_named_flush_and_needs_no_key_locally(vendor, server):
    server.always(vendor.says("NO_FLUSH"))
    connect(vendor, f"{server.url}/v1", key="").complete(REQUEST)
    [sent] = server.requests
    described = sent.body["response_format"]["json_schema"]
    item = described["schema"]["properties"]["items"]["items"]
    assert sent.path == "/v1/chat/completions"
    assert not sent.body.get("stream")
    assert (described["name"], described["strict"]) == ("flush", True)
    assert (item["required"], item["additionalProperties"]) == (list(item["properties"]), False)
    assert item["properties"]["text"] == {"type": "string"}


@only_anthropic
def test_anthropic_gets_the_key_the_system_prompt_and_the_schema(model, vendor, server):
    server.always(vendor.says("NO_FLUSH"))
    model.complete(REQUEST)
    [sent] = server.requests
    assert sent.path == "/v1/messages"
    assert "made-up" in str(sent.headers)
    assert sent.body["system"] == REQUEST.system
    assert sent.body["output_config"]["format"]["schema"]["required"] == ["items"]


def test_a_cut_off_reply_is_a_failure_even_if_it_parses(model, vendor, server):
    server.always(vendor.says('{"items": []}', vendor.cut_off))
    assert failure_of(model).fault is Fault.TOO_LARGE


def test_a_refusal_an_empty_reply_and_an_unknown_ending_are_unusable(model, vendor, server):
    endings = [vendor.refused, "schema_enforcement_failed", None]
    for answer in [vendor.says(""), vendor.says(None), *(vendor.says("NO_FLUSH", end) for end in endings)]:
        server.always(answer)
        assert failure_of(model).fault is Fault.UNUSABLE


@only_openai
def test_the_words_of_a_refusal_are_reported(model, vendor, server):
    server.always(vendor.says(None, refusal="I can't help with that."))
    assert "I can't help with that." in str(failure_of(model))


@only_openai
def test_content_in_parts_is_read_without_the_thinking(model, vendor, server):
    server.always(vendor.says([{"type": "thinking", "text": "Hm."}, {"type": "text", "text": "NO_FLUSH"}]))
    assert model.complete(REQUEST).text == "NO_FLUSH"


@pytest.mark.parametrize(
    "answer",
    [
        Answer("<html><h1>Sign in to the hotel's network</h1></html>", headers={"content-type": "text/html"}),
        Answer("upstream connect error"),
        Answer(""),
        Answer([]),
        Answer("[" * 100_000),
        error(200, "The provider is overloaded"),
        Answer({"choices": [], "content": None}),
        Answer({"choices": [None], "content": "text"}),
        Answer({"choices": [{"message": "text"}], "stop_reason": "end_turn"}),
        Answer('{"choices": [', headers={"content-length": "500"}),
        Answer("not packed", headers={"content-encoding": "gzip"}),
    ],
    ids=lambda answer: str(answer.body)[:30],
)
def test_status_200_without_a_completion_is_a_failure(model, server, answer):
    server.always(answer)
    assert failure_of(model).fault is Fault.UNAVAILABLE


@pytest.mark.parametrize("usage", [None, "n/a", {"prompt_tokens": "12", "input_tokens": -1}])
def test_broken_usage_does_not_cost_the_reply(model, vendor, server, usage):
    server.always(Answer(vendor.says("NO_FLUSH").body | {"usage": usage}))
    assert model.complete(REQUEST) == Completion("NO_FLUSH")


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (error(500, "Internal error"), Fault.UNAVAILABLE),
        (error(529, "Overloaded"), Fault.UNAVAILABLE),
        (error(429, "Too many tokens, please wait"), Fault.UNAVAILABLE),
        (error(429, "You exceeded your current quota. Please retry in 20s."), Fault.UNAVAILABLE),
        (error(400, "API key not valid."), Fault.MISCONFIGURED),
        (error(401, "Incorrect key"), Fault.MISCONFIGURED),
        (error(404, "No such model"), Fault.MISCONFIGURED),
        (Answer("<html>nginx</html>", 413), Fault.TOO_LARGE),
        (error(400, "This model's maximum context length is 4096 tokens"), Fault.TOO_LARGE),
        (error(400, "prompt is too long: 210000 tokens > 200000 maximum"), Fault.TOO_LARGE),
        (error(429, "Request too large: limit 30000 a minute, requested 35000"), Fault.TOO_LARGE),
        (error(200, "The context window is exceeded"), Fault.TOO_LARGE),
        (Answer({"error": "the request exceeds the available context size"}, 500), Fault.TOO_LARGE),
        (Answer({"error": {"code": "context_length_exceeded"}}, 400), Fault.TOO_LARGE),
    ],
)
def test_an_error_is_sorted_by_what_would_mend_it_and_is_not_retried_here(model, server, answer, fault):
    server.always(answer)
    assert failure_of(model).fault is fault
    assert len(server.requests) == 1


@pytest.mark.parametrize(("header", "seconds"), [("86400", 86_400), ("1.5", 1.5), ("soon", 0), ("-3", 0)])
def test_retry_after_is_passed_on_and_not_slept(model, server, header, seconds):
    server.always(error(429, "Slow down", **{"retry-after": header}))
    assert failure_of(model).retry_after == seconds


def test_retry_after_may_be_a_date(model, server):
    tomorrow = format_datetime(datetime.now(UTC) + timedelta(days=1), usegmt=True)
    server.always(error(429, "Slow down", **{"retry-after": tomorrow}))
    assert failure_of(model).retry_after == pytest.approx(86_400, rel=0.05)


def test_a_hang_ends_at_the_deadline(model, server):
    server.always(lambda handler: server.closing.wait())
    assert failure_of(model, replace(REQUEST, timeout=0.2)).fault is Fault.UNAVAILABLE


def test_a_trickle_ends_at_the_deadline_and_leaves_no_thread(model, server):
    def trickle(handler):
        handler.send_response(200)
        handler.end_headers()
        while not server.closing.wait(0.02):
            handler.wfile.write(b" ")

    server.always(trickle)
    assert failure_of(model, replace(REQUEST, timeout=0.3)).fault is Fault.UNAVAILABLE
    for call in [thread for thread in threading.enumerate() if thread.name == "memflush-model-call"]:
        call.join(20)
        assert not call.is_alive()


def test_a_dropped_connection_names_the_server(model, server):
    server.always(lambda handler: None)
    assert "127.0.0.1" in str(failure_of(model))


@pytest.mark.parametrize(
    "wording",
    [
        lambda option: error(400, f"{option} is not supported with this model"),
        lambda option: Answer({"error": {"message": "Unknown parameter", "param": option}}, 400),
        lambda option: Answer({"detail": [{"loc": ["body", option], "msg": "Extra input"}]}, 422),
        lambda option: Answer(f"cannot handle {option}", 500),
    ],
)
def test_a_server_that_rejects_the_schema_is_asked_without_it_from_then_on(model, vendor, server, wording):
    option = vendor.schema_option
    server.respond = lambda body: wording(option) if option in body else vendor.says("NO_FLUSH")
    assert model.complete(REQUEST).text == model.complete(REQUEST).text == "NO_FLUSH"
    assert [option in sent.body for sent in server.requests] == [True, False, False]


def test_the_schema_is_not_given_up_unless_that_helped(model, vendor, server):
    server.always(error(503, "The grammar service is down"))
    failure_of(model)
    server.always(vendor.says("NO_FLUSH"))
    model.complete(REQUEST)
    assert vendor.schema_option in server.requests[-1].body


@only_openai
def test_the_cap_has_the_name_that_ollama_heeds_until_a_server_asks_for_the_newer(model, vendor, server):
    old = error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    server.respond = lambda body: old if "max_tokens" in body else vendor.says("NO_FLUSH")
    assert model.complete(REQUEST).text == model.complete(REQUEST).text == "NO_FLUSH"
    assert ["max_tokens" in sent.body for sent in server.requests] == [True, False, False]


def test_a_model_that_thinks_its_tokens_away_gets_more(model, vendor, server):
    starved = vendor.says("", vendor.cut_off)
    server.respond = lambda body: starved if cap_of(body) <= 8_192 else vendor.says("NO_FLUSH")
    assert model.complete(REQUEST).text == "NO_FLUSH"


@pytest.mark.parametrize(
    "answer",
    [
        error(400, "Your credit balance is too low to access the Anthropic API."),
        error(402, "Insufficient Balance"),
        Answer({"error": {"message": "You exceeded your current quota", "code": "insufficient_quota"}}, 429),
    ],
)
def test_used_up_credit_needs_a_person(model, server, answer):
    server.always(answer)
    failure = failure_of(model)
    assert failure.fault is Fault.MISCONFIGURED
    assert "Add credit" in str(failure)


@pytest.mark.parametrize(
    "complaint",
    [
        "The maximum context length is 4096 (you have 600 in the messages, 8192 in the completion)",
        "max_tokens: 8192 > 2048, which is the maximum allowed number of output tokens",
    ],
)
def test_a_small_model_is_asked_for_a_shorter_reply(model, vendor, server, complaint):
    server.respond = lambda body: error(400, complaint) if cap_of(body) > 2_048 else vendor.says("NO_FLUSH")
    assert model.complete(REQUEST).text == "NO_FLUSH"


def test_a_request_that_leaves_no_room_for_a_reply_is_too_large(model, server):
    server.always(error(400, "input length and `max_tokens` exceed context limit"))
    assert failure_of(model).fault is Fault.TOO_LARGE
    assert [cap_of(sent.body) for sent in server.requests] == [8_192, 4_096, 2_048, 1_024]


@only_openai
@pytest.mark.parametrize("read", [1_026, 3_000, 4_096, 8_194])
def test_a_prompt_that_the_server_trimmed_in_silence_is_too_large(model, vendor, server, read):
    server.always(vendor.says("NO_FLUSH", sent=read))
    assert failure_of(model, replace(REQUEST, prompt="We chose Postgres. " * 3_000)).fault is Fault.TOO_LARGE


@only_openai
@pytest.mark.parametrize(
    ("sentence", "usage"),
    [
        ("We chose Postgres. ", {}),
        ("We chose Postgres. ", {"prompt_tokens": 0}),
        ("We chose Postgres. ", {"prompt_tokens": 11_000}),
        ("We chose Postgres. ", {"prompt_tokens": 2_048, "prompt_tokens_details": {"cached_tokens": 9_900}}),
        ("我们决定使用这个数据库。", {"prompt_tokens": 15_000}),
    ],
)
def test_a_prompt_that_is_cached_uncounted_or_tightly_encoded_is_whole(
    model, vendor, server, sentence, usage
):
    server.always(Answer(vendor.says("NO_FLUSH").body | {"usage": usage}))
    assert model.complete(replace(REQUEST, prompt=sentence * 3_000)).text == "NO_FLUSH"


def test_an_error_carries_no_key_no_escape_and_no_whole_page(model, server):
    key = "sk-" + "a1B2c3D4" * 4
    server.always(error(401, f"\x1b[2JIncorrect key {key}\n" + "and so on " * 500))
    message = str(failure_of(model))
    assert "HTTP 401: Incorrect key [redacted]" in message
    assert len(message) < 300


@pytest.mark.parametrize("key", ["“made-up”", "made\nup", "${UNSET_KEY}"])
def test_a_mangled_key_is_not_sent(vendor, server, key):
    assert failure_of(connect(vendor, server.url, key)).fault is Fault.MISCONFIGURED
    assert not server.requests


def test_a_mangled_address_is_named(vendor, server):
    failure = failure_of(connect(vendor, server.url.removeprefix("http://")))
    assert failure.fault is Fault.MISCONFIGURED
    assert "base URL" in str(failure)


@only_anthropic
def test_a_missing_key_is_named(vendor, server):
    assert "ANTHROPIC_API_KEY" in str(failure_of(connect(vendor, server.url, key="")))


@pytest.mark.parametrize("name", ["gpt", "openai/", "mistral/small"])
def test_an_unknown_model_lists_what_is_allowed(name):
    with pytest.raises(InputError, match="Allowed: host"):
        chat_model(name, {}, None)
