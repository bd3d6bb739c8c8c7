"""From a model's name to the model. An SDK is imported only when it is chosen."""

from collections.abc import Mapping, Sequence

from memflush.errors import InputError
from memflush.models.chat import Billing, ChatModel, unbilled
from memflush.models.chat.host import HostCall, HostChat

LOCAL = "local"
HOST = "host"


def runs_in_gateway(name: str) -> bool:
    return name.partition("/")[0] == HOST


def chat_model(
    name: str,
    environment: Mapping[str, str],
    host: HostCall | None,
    fallbacks: Mapping[str, Sequence[str]] | None = None,
    billing: Billing = unbilled,
) -> ChatModel:
    """`fallbacks` are those of each agent's own model."""
    vendor, _, model = name.partition("/")
    if vendor == HOST:
        if host is None:
            raise InputError(
                f"The model `{name}` can be reached only from inside the gateway. "
                "Pass --model anthropic/<model>, openai/<model> or local."
            )
        return HostChat(model or None, host, fallbacks or {}, billing)
    if vendor == "openai" and model:
        from memflush.models.chat.openai import OpenAIChat

        return OpenAIChat(model, environment, billing)
    if vendor == "anthropic" and model:
        from memflush.models.chat.anthropic import AnthropicChat

        return AnthropicChat(model, environment, billing)
    raise InputError(
        f"Unknown model `{name}`. "
        "Allowed: host, host/<provider>/<model>, anthropic/<model>, openai/<model>, local."
    )
