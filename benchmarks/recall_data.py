"""The data of the recall benchmarks, as workspaces.

The folder holds `locomo/conversations.json`, `xquad/xquad.<language>.json`, and in `conversations/`
transcripts, each with a `<name>.labels.json` whose `questions` have a `query` and a `needle`.
"""

import json
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from memflush import Memory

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
"""Both lists are model-written."""

_ADVERSARIAL = 5


@dataclass(frozen=True)
class Conversation:
    notes: dict[str, str]
    """A daily note for each sitting, with a line for each turn."""
    questions: list[tuple[str, list[str]]]
    """Each with the turns that hold its answer."""


def read_json(path: Path) -> Any:
    return json.loads(path.read_text("utf-8"))


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def locomo(data: Path) -> Iterator[Conversation]:
    for sample in read_json(data / "locomo/conversations.json"):
        notes: dict[str, str] = defaultdict(str)
        said = {}
        for name, turns in sample["conversation"].items():
            for turn in turns if isinstance(turns, list) else ():
                held = sample["conversation"][f"{name}_date_time"].partition(" on ")[2]
                day = datetime.strptime(held, "%d %B, %Y").date()  # noqa: DTZ007
                said[turn["dia_id"]] = " ".join(turn["text"].split())
                notes[f"{day}.md"] += f"{turn['speaker']}: {said[turn['dia_id']]}\n"
        questions = [
            (qa["question"], [said[id_] for id_ in cited])
            for qa in sample["qa"]
            if qa["category"] != _ADVERSARIAL
            and (cited := said.keys() & re.findall(r"D\d+:\d+", " ".join(qa["evidence"])))
        ]
        yield Conversation(notes, questions)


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
