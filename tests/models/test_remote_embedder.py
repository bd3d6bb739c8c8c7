"""The real openai SDK against a loopback server."""

import numpy as np
import pytest

from memflush.config.settings import EmbeddingSettings
from memflush.models.encoders.choice import Encoders
from memflush.models.encoders.remote import VENDORS, RemoteEmbedder
from memflush.models.faults import ModelError
from memflush.tokens import estimate_tokens
from tests.models.vendors import Answer
from tests.search.shelf import embedding_server, texts_sent, vector_of


@pytest.fixture
def server():
    with embedding_server() as server:
        yield server


def embedder(server, provider="openai", environment=None, **settings):
    return RemoteEmbedder(provider, EmbeddingSettings(base_url=server.url, **settings), environment or {})


@pytest.mark.parametrize("provider", VENDORS)
def test_each_vendor_gets_its_own_key_and_no_more_than_it_takes(server, provider):
    vendor = VENDORS[provider]
    keys = {each.key_variables[0]: f"key-of-{name}" for name, each in VENDORS.items()}
    texts = ["", "long " * 40_000, *["some words " * 60] * 300, *["short"] * 2_100]
    vectors = embedder(server, provider, keys).embed_passages(texts)

    assert np.linalg.norm(vectors[1:], axis=1) == pytest.approx(np.ones(len(texts) - 1))
    for request in server.requests:
        sizes = [estimate_tokens(text) for text in request.body["input"]]
        assert request.headers["authorization"] == f"Bearer key-of-{provider}"
        assert request.body["model"] == vendor.model
        assert len(sizes) <= vendor.inputs_per_call
        assert 0 < min(sizes) <= max(sizes) <= vendor.tokens_per_input
        assert sum(sizes) <= (vendor.tokens_per_call or sum(sizes))


def test_a_query_is_marked_as_one_where_the_vendor_asks_for_that(server):
    embedder(server, "voyage").embed_query("port")
    embedder(server, "gemini").embed_query("port")
    voyage, gemini = (request.body for request in server.requests)
    assert (voyage["input_type"], gemini["input"]) == ("query", ["task: search result | query: port"])


def test_neither_a_secret_in_a_query_nor_an_unresolved_key_is_sent(server):
    embedder(server, api_key="${MISSING}").embed_query("export SERVICE_TOKEN=q7Zp2LmX9vTr4Ks8Wd1N")
    assert "q7Zp2LmX9vTr4Ks8Wd1N" not in texts_sent(server)[0]
    assert "MISSING" not in server.requests[0].headers["authorization"]


def test_floats_can_be_asked_for(server):
    (vector,) = embedder(server, encoding_format="float").embed_passages(["car"])
    assert (server.requests[0].body["encoding_format"], list(vector)) == ("float", list(vector_of("car")))


@pytest.mark.parametrize(
    "data",
    [
        [{"index": 1, "embedding": [0, 2]}, {"index": 0, "embedding": [3, 0]}],
        [{"embedding": [3, 0]}, {"embedding": [0, 2]}],
    ],
)
def test_vectors_come_back_in_the_order_of_the_texts(server, data):
    server.always(Answer({"data": data}))
    assert embedder(server).embed_passages(["a", "b"]).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize(
    "answer",
    [
        Answer({"error": {"message": "No."}}, 401),
        Answer("<html>Sign in</html>", headers={"content-type": "text/html"}),
        Answer({"data": []}),
        Answer({"data": [{"embedding": [1, 0]}]}),
        Answer({"data": [{"embedding": [1, 0]}, {"embedding": [1]}]}),
        Answer({"data": [{"embedding": [1, None]}, {"embedding": [1, 0]}]}),
        lambda handler: handler.connection.close(),
    ],
)
def test_a_bad_answer_is_one_failure_with_no_retry(server, answer):
    server.always(answer)
    with pytest.raises(ModelError):
        embedder(server).embed_passages(["a", "b"])
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("provider", "variable", "name"),
    [
        ("auto", "MISTRAL_API_KEY", "mistral/mistral-embed"),
        ("auto", "GOOGLE_API_KEY", "gemini/gemini-embedding-2"),
        ("auto", "ANTHROPIC_API_KEY", None),
        ("local", "MISTRAL_API_KEY", None),
    ],
)
def test_only_auto_goes_by_the_keys(server, provider, variable, name):
    settings = EmbeddingSettings(provider, base_url=server.url)
    chosen = Encoders(settings, {variable: "made-up"}, lambda: "english").embedder()
    assert (chosen and chosen.name.partition("@")[0]) == name
