"""The built-in extractor: no model and no key. It keeps sentences word for word."""

from collections.abc import Sequence

from memflush.models.proposal import Proposal
from memflush.notes.item import Kind
from memflush.transcripts.message import Message, Role


def extract(messages: Sequence[Message], context: Sequence[Message] = ()) -> list[Proposal]:
    said = (message.text.strip() for message in messages if message.role is Role.USER)
    return [Proposal(Kind.FACT, text, text) for text in said if 30 < len(text) < 300 and "?" not in text]
