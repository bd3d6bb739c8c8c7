"""An embedder behind OpenAI's protocol: a vendor, or a server of the user's own."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from memflush.config.settings import EmbeddingSettings
from memflush.config.variables import references
from memflush.models import faults
from memflush.models.encoders.embedder import Vectors, normalised
from memflush.models.faults import Fault, ModelError, within
from memflush.redaction import redact
from memflush.text import fingerprint
from memflush.tokens import estimate_tokens

if TYPE_CHECKING:
    import openai


_MARGIN = 1.5
"""Each vendor counts with its own vocabulary, and refuses the whole call if it is over."""

_TIMEOUT_SECONDS = 30


@dataclass(frozen=True)
class Vendor:
    url: str
    key_variables: tuple[str, ...]
    model: str
    inputs_per_call: int
    tokens_per_input: int
    tokens_per_call: int | None = None
    query_prefix: str = ""
    passage_prefix: str = ""
    takes_input_type: bool = False

    def key_in(self, environment: Mapping[str, str]) -> str | None:
        return next(filter(None, map(environment.get, self.key_variables)), None)

    def calls(self, texts: Sequence[str]) -> Iterator[list[str]]:
        """The texts in order, cut to length and grouped so that no call passes a limit."""
        call: list[str] = []
        tokens = 0.0
        for text in map(self._fitted, texts):
            size = _MARGIN * estimate_tokens(text)
            too_long = self.tokens_per_call is not None and tokens + size > self.tokens_per_call
            if call and (too_long or len(call) == self.inputs_per_call):
                yield call
                call, tokens = [], 0
            call.append(text)
            tokens += size
        if call:
            yield call

    def _fitted(self, text: str) -> str:
        while _MARGIN * estimate_tokens(text) > self.tokens_per_input:
            text = text[: len(text) * 3 // 4]
        return text.strip() or "."  # an empty input is refused


VENDORS = {
    "openai": Vendor(
        "https://api.openai.com/v1", ("OPENAI_API_KEY",), "text-embedding-3-small", 2_048, 8_192, 300_000
    ),
    "gemini": Vendor(
        "https://generativelanguage.googleapis.com/v1beta/openai",
        ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
        "gemini-embedding-2",
        100,
        2_048,  # that of gemini-embedding-001, which users may name
        query_prefix="task: search result | query: ",
        passage_prefix="title: none | text: ",
    ),
    "voyage": Vendor(
        "https://api.voyageai.com/v1",
        ("VOYAGE_API_KEY",),
        "voyage-4-large",
        1_000,
        32_000,
        120_000,
        takes_input_type=True,
    ),
    "mistral": Vendor("https://api.mistral.ai/v1", ("MISTRAL_API_KEY",), "mistral-embed", 256, 8_192, 16_000),
}
"""In the order in which `auto` looks for a key."""


class RemoteEmbedder:
    batch_size = 256

    def __init__(self, provider: str, settings: EmbeddingSettings, environment: Mapping[str, str]) -> None:
        self._vendor = vendor = VENDORS[provider]
        self._model = settings.model or vendor.model
        self._encoding_format = settings.encoding_format
        own_url = settings.base_url or (environment.get("OPENAI_BASE_URL") if provider == "openai" else None)
        self._url = own_url or vendor.url
        key = settings.api_key or vendor.key_in(environment)
        # The SDK insists on a key, and a server of one's own needs none.
        self._key = key if key and not references(key) else own_url and "none"
        # Two servers may give one name to different models.
        self.name = f"{provider}/{self._model}" + (f"@{fingerprint(own_url, size=4)}" if own_url else "")

    def reads(self, text: str) -> bool:
        return True

    def load(self) -> None:
        """Importing the SDK takes longer than a recall may."""
        _ = self._client

    def embed_query(self, text: str) -> Vectors:
        # Passages come from the index, which holds no secret. A query comes straight from the user.
        return self._embed([self._vendor.query_prefix + redact(text)], "query")

    def embed_passages(self, texts: Sequence[str]) -> Vectors:
        return self._embed([self._vendor.passage_prefix + text for text in texts], "document")

    @cached_property
    def _client(self) -> "openai.OpenAI":
        if not self._key:
            raise ModelError(Fault.MISCONFIGURED, f"{self.name} needs {self._vendor.key_variables[0]}")
        import openai

        return openai.OpenAI(api_key=self._key, base_url=self._url, max_retries=0, timeout=_TIMEOUT_SECONDS)

    def _embed(self, texts: Sequence[str], input_type: str) -> Vectors:
        options: dict[str, Any] = {"model": self._model}
        if self._vendor.takes_input_type:
            options["extra_body"] = {"input_type": input_type}
        if self._encoding_format:
            options["encoding_format"] = self._encoding_format
        return np.concatenate([self._call(call, options) for call in self._vendor.calls(texts)])

    def _call(self, texts: list[str], options: dict[str, Any]) -> Vectors:
        embeddings = self._client.embeddings
        import openai

        try:
            response = within(_TIMEOUT_SECONDS, self.name, lambda: embeddings.create(input=texts, **options))
            return _vectors_in(response.data, len(texts))
        except openai.APIStatusError as error:
            headers = error.response.headers
            raise faults.failure(self.name, error.status_code, error.message, headers) from None
        except openai.APIError as error:
            raise faults.failure(self.name, None, str(error)) from None
        except (ValueError, TypeError, AttributeError):  # the SDK does not validate what it returns
            raise faults.unusable(self.name, "the answer is not one vector for each text") from None


def _vectors_in(data: Sequence["openai.types.Embedding"], count: int) -> Vectors:
    if all(entry.index is not None for entry in data):  # Gemini leaves it out
        data = sorted(data, key=lambda entry: entry.index)
    rows = np.array([entry.embedding for entry in data], dtype=np.float32)
    if rows.ndim != 2 or len(rows) != count or not rows.size or not np.isfinite(rows).all():
        raise ValueError
    return normalised(rows)
