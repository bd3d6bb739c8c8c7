"""The data of the recall benchmarks, as workspaces.

The folder holds `locomo/conversations.json`, `xquad/xquad.<language>.json`, and in `conversations/`
transcripts, each with a `<name>.labels.json` whose `questions` have a `query` and a `needle`.
`sessions/` has the two transcripts of pi-mono's `packages/coding-agent/test/fixtures` at 83378aad.
"""

import json
import os
import re
import sqlite3
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from memflush import Memory
from memflush.language.terms import subject_words

FORMS = ["notes", "signed", "bare", "wordy"]
"""How LoCoMo is loaded: as daily notes, or as transcripts with names, with none, or with long replies."""

SMALL_TALK = [
    "thanks!",
    "ok go on",
    "good morning",
    "that's hilarious",
    "happy friday!",
    "好的，继续",
    "спасибо",
]
UNRELATED = ["how do I undo a git commit?", "what is 17 times 23?", "write a haiku about autumn"]
NONSENSE = {
    "en": ["walrus algebra", "qzxv plork", "samurai trombone", "glacier karaoke", "comet harpsichord"],
    "ru": ["морж алгебра", "йцукен щшгн", "самурай тромбон", "ледник караоке", "комета клавесин"],
    "vi": ["hải mã đại số", "qzxv plork", "hiệp sĩ kèn đồng", "sông băng", "sao chổi"],
    "zh": ["海象 代数", "魑魅魍魉", "武士 长号", "冰川 卡拉OK", "彗星 羽管键琴"],
}
"""These lists are model-written."""

_ADVERSARIAL = 5
_BORROWED_TURNS = 9


@dataclass(frozen=True)
class Turn:
    speaker: str
    text: str
    at: datetime
    """When its sitting began."""


@dataclass(frozen=True)
class Conversation:
    turns: list[Turn]
    questions: list[tuple[str, list[str]]]
    """Each with the turns that hold its answer."""

    @property
    def user(self) -> str:
        return self.turns[0].speaker

    @property
    def notes(self) -> dict[str, str]:
        """A daily note for each sitting, with a line for each turn."""
        notes: dict[str, str] = defaultdict(str)
        for turn in self.turns:
            notes[f"{turn.at.date()}.md"] += f"{turn.speaker}: {turn.text}\n"
        return notes

    def write_transcripts(self, folder: Path) -> list[Path]:
        """A session for each sitting. A transcript has times and roles, and no place for a name."""
        sessions: dict[str, list[dict[str, Any]]] = {}
        for n, turn in enumerate(self.turns):
            name = f"{turn.at:%Y%m%d%H%M}"
            records = sessions.setdefault(name, [{"type": "session", "version": 3, "id": name}])
            role = "user" if turn.speaker == self.user else "assistant"
            records.append(
                {
                    "type": "message",
                    "id": f"m{n}",
                    "parentId": f"m{n - 1}" if len(records) > 1 else None,
                    "timestamp": (turn.at + timedelta(seconds=len(records))).isoformat(),
                    "message": {"role": role, "content": [{"type": "text", "text": turn.text}]},
                }
            )
        for name, records in sessions.items():
            (folder / f"{name}.jsonl").write_text("".join(f"{json.dumps(each)}\n" for each in records))
        return [folder / f"{name}.jsonl" for name in sessions]


def dialogue_in(transcript: Path) -> dict[int, str]:
    """What the user and the assistant said, by line."""
    said = {}
    for number, line in enumerate(transcript.read_text("utf-8").split("\n"), 1):
        message = json.loads(line or "{}").get("message", {})
        if message.get("role") in ("user", "assistant"):
            content = message["content"]
            parts = [content] if isinstance(content, str) else [each.get("text") for each in content]
            said[number] = "\n".join(part for part in parts if part is not None)
    return said


def read_json(path: Path) -> Any:
    return json.loads(path.read_text("utf-8"))


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def locomo(data: Path) -> Iterator[Conversation]:
    for sample in read_json(data / "locomo/conversations.json"):
        said = {}
        for name, turns in sample["conversation"].items():
            for turn in turns if isinstance(turns, list) else ():
                held = sample["conversation"][f"{name}_date_time"]
                at = datetime.strptime(held, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
                said[turn["dia_id"]] = Turn(turn["speaker"], " ".join(turn["text"].split()), at)
        questions = [
            (qa["question"], [said[id_].text for id_ in sorted(cited)])
            for qa in sample["qa"]
            if qa["category"] != _ADVERSARIAL
            and (cited := said.keys() & re.findall(r"D\d+:\d+", " ".join(qa["evidence"])))
        ]
        yield Conversation(list(said.values()), questions)


def signed(conversation: Conversation) -> Conversation:
    """Each turn starts with its speaker's name, by which the questions know them."""
    turns = [replace(turn, text=f"{turn.speaker}: {turn.text}") for turn in conversation.turns]
    return replace(conversation, turns=turns)


def wordy(conversation: Conversation, others: Sequence[Conversation]) -> Conversation:
    """A stand-in for a user with a wordy assistant, who asks with "I" and "you" in place of the names.

    Each reply repeats half the subject words of the turn before it, and goes on with those turns of the other
    conversations that are most like that one. Its own text stands among them. Of the questions on such a
    text, one in three is kept.
    """
    user, lent = conversation.user, PlainSearch(turn.text for other in others for turn in other.turns)
    turns = conversation.turns[:1]
    for before, turn in pairwise(conversation.turns):
        if turn.speaker != user:
            echo = " ".join([word for word in before.text.split() if subject_words(word)][::2])
            more = lent.best(before.text, _BORROWED_TURNS)
            turns.append(
                replace(turn, text="\n\n".join([f"You mention {echo}.", *more[:2], turn.text, *more[2:]]))
            )
        else:
            turns.append(turn)
    other = next(turn.speaker for turn in turns if turn.speaker != user)
    said = {turn.text: turn.speaker for turn in conversation.turns}
    persons = {f"{user}'s": "my", user: "I", f"{other}'s": "your", other: "you"}
    questions = [
        (re.sub("|".join(persons), lambda name: persons[name[0]], question), evidence)
        for n, (question, evidence) in enumerate(conversation.questions)
        if n % 3 == 0 or all(said[text] == user for text in evidence)
    ]
    return Conversation(turns, questions)


def locomo_as(form: str, data: Path) -> list[Conversation]:
    """`form` is one of `FORMS`."""
    all_ = list(locomo(data))
    if form == "wordy":
        return [wordy(each, [other for other in all_ if other is not each]) for each in all_]
    return list(map(signed, all_)) if form == "signed" else all_


class PlainSearch:
    """FTS5 as it comes, with English stems and without the query's function words."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._database = sqlite3.connect(":memory:")
        self._database.execute("CREATE VIRTUAL TABLE texts USING fts5 (text, tokenize = porter)")
        self._database.executemany("INSERT INTO texts VALUES (?)", ([text] for text in texts))

    def best(self, query: str, count: int) -> list[str]:
        match = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", query) if subject_words(word))
        sql = "SELECT text FROM texts WHERE texts MATCH ? ORDER BY rank LIMIT ?"
        return [text for (text,) in self._database.execute(sql, (match or '""', count))]


@contextmanager
def loaded(conversation: Conversation, form: str, models: str) -> Iterator[Memory]:
    with TemporaryDirectory() as folder:
        notes = conversation.notes if form == "notes" else {}
        with indexed(notes, models, [] if notes else conversation.write_transcripts(Path(folder))) as memory:
            yield memory


@contextmanager
def indexed(
    notes: Mapping[str, str], models: str, transcripts: Sequence[Path] = (), *, relations: bool = True
) -> Iterator[Memory]:
    """With default settings, but for the set of models and a deadline that a busy machine cannot miss."""
    ours = {
        "memorySearch": {"local": {"models": models}, "relations": relations},
        "recall": {"deadlineMs": 60_000},
    }
    with TemporaryDirectory() as home:
        os.environ["OPENCLAW_STATE_DIR"] = home
        config, folder = Path(home, "openclaw.json"), Path(home, "workspace", "memory")
        config.write_text(json.dumps({"plugins": {"entries": {"memflush": {"config": ours}}}}))
        folder.mkdir(parents=True)
        for name, text in notes.items():
            (folder / name).write_text(text, "utf-8")
        with Memory(folder.parent, config=config) as memory:
            memory.index(*transcripts)
            if models != "none" and memory.store.searcher.status().embedder is None:
                raise SystemExit(f"Run `memflush fetch {models}` first.")
            yield memory
