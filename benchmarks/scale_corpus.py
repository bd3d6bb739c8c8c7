"""A history of any length, made from real sentences, with real conversations hidden in it.

The data folder is that of `recall_data.py`. AMI's meetings in `ami/*.json` are used too, if they are there.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import numpy as np

from benchmarks.recall_data import Conversation, locomo, read_json
from memflush.models.encoders.embedder import Embedder, normalised
from tests.builders import Transcript, sender

SMALL_GROUP = "telegram:group:0"
"""Where the second hidden conversation takes place. The first is the owner's."""

_HIDDEN = 2
_SENTENCES_A_MEETING = 150
_SESSION_MESSAGES = 200
_GROUPS = 20
_FIRST_DAY = datetime(2021, 1, 1, tzinfo=UTC)
_SPAN = timedelta(days=4 * 365)
_NOISE = 0.6


@dataclass(frozen=True)
class Material:
    topics: list[list[str]]
    """The sentences of each sitting, article or meeting."""
    hidden: list[Conversation]
    names: list[str]

    @property
    def sentences(self) -> list[str]:
        return sorted({sentence for topic in self.topics for sentence in topic})

    @property
    def hidden_turns(self) -> list[str]:
        return [turn for each in self.hidden for note in each.notes.values() for turn in note.splitlines()]


def material_in(data: Path) -> Material:
    conversations = list(locomo(data))
    sittings = [note for each in conversations[_HIDDEN:] for note in each.notes.values()]
    topics = [_sentences(re.sub(r"(?m)^\w+: ", "", sitting)) for sitting in sittings]
    for article in read_json(data / "xquad/xquad.en.json")["data"]:
        topics.append(_sentences("\n".join(paragraph["context"] for paragraph in article["paragraphs"])))
    for meeting in sorted(data.glob("ami/*.json")):
        said = _sentences("\n".join(turn["text"] for turn in read_json(meeting)["turns"]))
        topics.append(said[:_SENTENCES_A_MEETING])
    everything = "".join(note for each in conversations for note in each.notes.values())
    return Material(topics, conversations[:_HIDDEN], sorted(set(re.findall(r"(?m)^(\w+): ", everything))))


def sessions(material: Material, messages: int) -> Iterator[Transcript]:
    """That many messages in all, with the hidden sittings spread evenly among the others."""
    hidden = list(_hidden_sessions(material))
    left = messages - len(material.hidden_turns)
    count = -(-left // _SESSION_MESSAGES)
    random = Random(messages)
    for number in range(count):
        yield from hidden[number * len(hidden) // count : (number + 1) * len(hidden) // count]
        chat = f"telegram:group:{random.randint(1, _GROUPS)}" if random.random() < 0.1 else "main"
        session = Transcript(f"s{number}", f"agent:main:{chat}", _FIRST_DAY + _SPAN * number / count)
        topic = random.choice(material.topics)
        size = min(_SESSION_MESSAGES, left - number * _SESSION_MESSAGES)
        yield _saying(session, [made_up_message(material, topic, random) for _ in range(size)])


def made_up_message(material: Material, topic: list[str], random: Random) -> str:
    """A line for each part: a sentence of the topic, one or two of any, at times a name or a rare word."""
    lines = [random.choice(topic)]
    lines += [random.choice(random.choice(material.topics)) for _ in range(random.randint(1, 2))]
    if random.random() < 0.1:
        lines.insert(0, f"{random.choice(material.names)}:")  # or a name alone would find the evidence
    if random.random() < 0.3:
        lines.append(f"x{int(random.paretovariate(0.2)):x}"[:12])  # a real vocabulary never stops growing
    return "\n".join(lines)


class Recombiner:
    """A hidden turn has its real vector. A made-up message has a blend of those of its sentences."""

    def __init__(self, material: Material, embedder: Embedder, cache: Path) -> None:
        texts = material.sentences + material.hidden_turns
        file = cache / f"sentences-{zlib.crc32(repr([embedder.name, texts]).encode()):x}.npy"
        if not file.exists():
            np.save(file, embedder.embed_passages(texts))
        self._rows = {text: row for row, text in enumerate(texts)}
        self._vectors = np.load(file)
        self._sentences = len(material.sentences)
        self._centre = self._vectors.mean(axis=0)
        self._offsets = self._vectors - self._centre
        self._reach = np.linalg.norm(self._offsets, axis=1)

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        return normalised(np.array([self._vector(text) for text in texts]))

    def _vector(self, text: str) -> np.ndarray:
        if text in self._rows:
            return self._vectors[self._rows[text]]
        lines = [line for line in text.split("\n") if line in self._rows] or [next(iter(self._rows))]
        rows = [self._rows[line] for line in lines]
        shares = np.sqrt([len(line) / sum(map(len, lines)) for line in lines], dtype=np.float32)
        # Noise with the shape of real vectors. And a plain mean would lie nearer the centre than texts do.
        stranger = self._offsets[zlib.crc32(text.encode()) % self._sentences]
        blend = shares @ self._offsets[rows] + _NOISE * stranger
        return self._centre + blend * (self._reach[rows[0]] / np.sqrt(blend @ blend))


def _hidden_sessions(material: Material) -> Iterator[Transcript]:
    days = sorted((name, n) for n, each in enumerate(material.hidden) for name in each.notes)
    for name, n in days:
        at = datetime.fromisoformat(name.removesuffix(".md")).replace(hour=12, tzinfo=UTC)
        session = Transcript(f"hidden{n}-{at:%Y%m%d}", f"agent:main:{SMALL_GROUP if n else 'main'}", at)
        yield _saying(session, material.hidden[n].notes[name].splitlines())


def _saying(session: Transcript, texts: list[str]) -> Transcript:
    speaker = sender("7") if ":group:" in session.key else None
    for number, text in enumerate(texts):
        if number % 2:
            session.assistant(text)
        else:
            session.user(text, speaker)
    return session


def _sentences(text: str) -> list[str]:
    sentences = (" ".join(sentence.split()) for sentence in re.split(r"(?<=[.!?]) |\n", text))
    return [sentence for sentence in sentences if 15 <= len(sentence) <= 250]
