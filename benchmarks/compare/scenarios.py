# mypy: allow-untyped-calls
"""Ways of losing context, played word for word to a gateway with OpenClaw's flush and to one with ours."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from benchmarks.compare.corpus import CHARACTERS_A_TOKEN
from benchmarks.compare.flush_model import DECISION, Exchange, FlushModel
from benchmarks.compare.lab import Lab, lab

_TURN_TOKENS = 2_500
"""Less than the 4,000 between the host's flush and its compaction, so that no turn jumps that gap."""
_WORDS = ["harbour", "meadow", "cellar", "station", "orchard", "library", "bakery", "quarry", "chapel"]

# The tests keep less after a compaction than the host does by default, which would count against it.
_HOST_DEFAULTS = {"agents": {"defaults": {"compaction": {"keepRecentTokens": 20_000}}}}
# On /new this hook copies the last messages into memory/. Its default is 15 of them.
_COPY_ON_RESET = {
    "hooks": {
        "internal": {"enabled": True, "entries": {"session-memory": {"enabled": True, "messages": 500}}}
    }
}


@dataclass(frozen=True)
class Outcome:
    planted: int
    lost: int
    """In no note, and no longer in the context."""
    duplicated: int
    flush_tokens: int
    conversation_tokens: int
    compactions: int


class Chat:
    def __init__(self, gateway: Lab, model: FlushModel, number: int) -> None:
        self.gateway, self.model = gateway, model
        self.planted: list[str] = []
        self.characters = 0
        self._number = number
        self._random = random.Random(number)

    def say(self, text: str) -> None:
        reply = self.gateway.say(f"agent:main:scenario-{self._number}", text)
        self.characters += len(text) + len(reply)

    def decide(self, turns: int, tokens: int = _TURN_TOKENS) -> None:
        for _ in range(turns):
            crate = 1_000 * self._number + len(self.planted)
            self.planted.append(f"We decided that crate {crate} goes to the {self._random.choice(_WORDS)}.")
            self.say(f"Topic crates. {self.planted[-1]} {self._filler(tokens)}")
            self.pause(1)

    def pause(self, seconds: float) -> None:
        """Until the model has had nothing to do for so long. A hasty turn would abort a flush."""
        began = time.monotonic()
        while time.monotonic() < max(began, self.model.last_asked) + seconds:
            time.sleep(0.1)

    def _filler(self, tokens: int) -> str:
        text = ""
        while len(text) < CHARACTERS_A_TOKEN * tokens:
            text += "The road runs from the {} past the {} to the {}. ".format(
                *self._random.sample(_WORDS, 3)
            )
        return text


def steady(chat: Chat) -> None:
    chat.decide(28)


def steady_with_care(chat: Chat) -> None:
    chat.model.reads_the_note = True
    steady(chat)


def reset(chat: Chat) -> None:
    chat.decide(12, tokens=100)
    chat.say("/new")


def compact(chat: Chat) -> None:
    chat.decide(13)
    chat.say("/compact")


def overflow(chat: Chat) -> None:
    chat.model.real_window = 38_000
    chat.decide(15)


def outage(chat: Chat) -> None:
    chat.model.is_down_for_flushes = True
    chat.decide(19)
    chat.model.is_down_for_flushes = False
    chat.decide(1, tokens=100)
    chat.pause(20)


SCENARIOS: dict[str, Callable[[Chat], None]] = {
    "Steady growth": steady,
    "The same, and the model reads the note first": steady_with_care,
    "`/new`": reset,
    "`/compact` below the threshold": compact,
    "Overflow error from the provider": overflow,
    "Flush model down across a compaction": outage,
}


def play(openclaw: Path, *, with_memflush: bool) -> Iterator[tuple[str, Outcome]]:
    config = _HOST_DEFAULTS if with_memflush else _HOST_DEFAULTS | _COPY_ON_RESET
    with FlushModel() as model, lab(openclaw, model, config) as gateway:
        if with_memflush:
            gateway.install()
        gateway.start()
        for number, (name, scenario) in enumerate(SCENARIOS.items(), 1):
            model.begin_scenario()
            chat = Chat(gateway, model, number)
            scenario(chat)
            chat.pause(5)
            chat.say("ok")  # its request shows what is still in the context
            chat.pause(3)
            yield name, outcome_of(chat.planted, gateway.notes(), model.exchanges, chat.characters)


def outcome_of(planted: Sequence[str], notes: str, exchanges: Sequence[Exchange], characters: int) -> Outcome:
    answered = [exchange for exchange in exchanges if exchange.status == 200]
    chats = [exchange for exchange in answered if exchange.kind == "chat"]
    copies = Counter(DECISION.findall(notes))
    return Outcome(
        planted=len(planted),
        lost=sum(not copies[decision] and decision not in chats[-1].decisions for decision in planted),
        duplicated=sum(copies[decision] > 1 for decision in planted),
        flush_tokens=sum(exchange.input_tokens for exchange in answered if exchange.kind == "flush"),
        conversation_tokens=characters // CHARACTERS_A_TOKEN,
        compactions=sum(
            after.input_tokens < before.input_tokens - _TURN_TOKENS for before, after in pairwise(chats)
        ),
    )
