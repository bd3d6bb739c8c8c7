"""The embedding services that speak OpenAI's protocol, with the limits that they document."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from memflush.tokens import estimate_tokens

_MARGIN = 1.5
"""Each vendor counts with its own vocabulary, and refuses the whole call if it is over."""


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
