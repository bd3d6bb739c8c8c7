"""Whatever proposes items: a chat model, the built-in rules, or nothing at all in a dry run."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

from memflush.config.settings import Settings
from memflush.flush.prompt import Material, build_request
from memflush.flush.reply import Reply, parse_reply
from memflush.models import faults
from memflush.models.chat import ChatModel, Request
from memflush.models.chat.choice import LOCAL
from memflush.models.chat.json_reply import UnfinishedError
from memflush.tokens import estimate_tokens


@dataclass(frozen=True)
class Extraction:
    reply: Reply = field(default_factory=Reply)
    input_tokens: int = 0
    output_tokens: int = 0


class Extractor(Protocol):
    name: str
    chat_model: ChatModel | None
    """None if it cannot be asked anything else."""

    def cost(self, material: Material) -> int:
        """The input tokens that `extract` would spend."""

    def extract(self, material: Material) -> Extraction:
        """Raises `ModelError` unless it has items or a verdict that there are none."""


def extractor_named(name: str, settings: Settings, chat_model: Callable[[str], ChatModel]) -> Extractor:
    if name == LOCAL:
        return LocalExtractor()
    return ChatExtractor(chat_model(name), settings)


def request_tokens(request: Request) -> int:
    return estimate_tokens(request.system) + estimate_tokens(request.prompt)


class ChatExtractor:
    def __init__(self, model: ChatModel, settings: Settings) -> None:
        self.name = model.name
        self._model = model
        self.chat_model: ChatModel | None = model
        self._settings = settings

    def cost(self, material: Material) -> int:
        return request_tokens(self._request(material))

    def extract(self, material: Material) -> Extraction:
        request = self._request(material)
        completion = self._model.complete(request)
        try:
            reply = parse_reply(completion.text)
        except UnfinishedError:
            raise faults.cut_off(self.name) from None
        except ValueError as error:
            raise faults.unusable(self.name, f"{error}: {faults.excerpt(completion.text)!r}") from None
        return Extraction(reply, completion.input_tokens or request_tokens(request), completion.output_tokens)

    def _request(self, material: Material) -> Request:
        return build_request(material, self._settings.flush, self._settings.zone)


class LocalExtractor:
    name = LOCAL
    chat_model: ChatModel | None = None

    def cost(self, material: Material) -> int:
        return 0

    def extract(self, material: Material) -> Extraction:
        from memflush.models.rules import extract

        return Extraction(Reply(tuple(extract(material.messages, material.earlier, material.known))))


class PromptRecorder:
    """Keeps the requests that a model would get, and finds nothing."""

    name = "dry run"
    chat_model: ChatModel | None = None

    def __init__(self, settings: Settings) -> None:
        self.requests: list[Request] = []
        self._settings = settings

    def cost(self, material: Material) -> int:
        return 0

    def extract(self, material: Material) -> Extraction:
        self.requests.append(build_request(material, self._settings.flush, self._settings.zone))
        return Extraction(input_tokens=request_tokens(self.requests[-1]))
