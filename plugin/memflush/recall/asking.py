"""One question to a chat model, with a JSON object for an answer."""

from contextlib import suppress
from typing import Any

from memflush.models import faults
from memflush.models.chat import ChatModel, Request
from memflush.models.chat.json_reply import UnfinishedError, json_values, without_thinking
from memflush.redaction import redact
from memflush.search.workers import Deadline

_MAX_OUTPUT_TOKENS = 2_000  # thinking counts too


def ask(
    model: ChatModel,
    agent: str,
    instructions: str,
    material: str,
    schema_name: str,
    schema: dict[str, Any],
    deadline: Deadline,
) -> dict[str, Any]:
    request = Request(
        instructions, redact(material), schema_name, schema, _MAX_OUTPUT_TOKENS, deadline.seconds_left, agent
    )
    with suppress(UnfinishedError):
        for value in json_values(without_thinking(model.complete(request).text)):
            if isinstance(value, dict):
                return value
    raise faults.unusable(model.name, "the reply is not JSON")
