"""After a change of mind in other words, is the old item shown to the model, and the new one given?

python -m benchmarks.changes FILE... [--models multilingual]

A file is one person: `changes`, each with a `kind`, an `old` and a `new` text and a `prompt`, and `others`,
which stay true. Each new item is reconciled alone. The scripted model sees every change that it is shown.
"""

import argparse
import json
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, time, timedelta
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.recall_data import indexed, read_json
from memflush.models.chat import Completion, Request
from memflush.notes.format import Block, item_id, render_block
from memflush.notes.item import Item, Kind

EARLIER = date(2026, 1, 5)
LATER = EARLIER + timedelta(weeks=6)


@dataclass
class Noticing:
    pairs: list[dict[str, str]]
    name: str = "scripted"

    def complete(self, request: Request) -> Completion:
        shown = set(re.findall(r"^\w+", request.prompt, re.MULTILINE))
        return Completion(json.dumps({"replacements": [p for p in self.pairs if shown >= {*p.values()}]}))


def note_of(statements: list[tuple[str, str]], day: date) -> str:
    items = tuple(Item(item_id("", text), Kind(kind), text, day) for kind, text in statements)
    return "\n".join(render_block(Block(time(9), "flush", items, {}))) + "\n"


def measures(person: dict[str, Any], models: str) -> Iterator[tuple[str, float]]:
    changes = person["changes"]
    before = [(each["kind"], each["old"]) for each in changes] + [("fact", text) for text in person["others"]]
    after = [(each["kind"].replace("open_question", "decision"), each["new"]) for each in changes]
    pairs = [{side: item_id("", each[side]) for side in ("old", "new")} for each in changes]
    notes = {f"{EARLIER}.md": note_of(before, EARLIER), f"{LATER}.md": note_of(after, LATER)}
    with indexed(notes, models) as memory:
        for pair in pairs:
            memory.store.unreconciled.add([pair["new"]])
            yield "replaced", len(memory.store.reconciler.run(Noticing([pair])).replacements)
        for change in changes:
            context = memory.context(change["prompt"])
            yield "current given", change["new"] in context.standing + context.brief.text
            yield "stale given", change["old"] in context.standing + context.brief.text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--models", choices=["english", "multilingual", "none"], default="multilingual")
    options = parser.parse_args()
    values = defaultdict(list)
    for file in options.files:
        for name, value in measures(read_json(file), options.models):
            values[name].append(value)
    print("; ".join(f"{name} {fmean(each):.2f} of {len(each)}" for name, each in values.items()))


if __name__ == "__main__":
    main()
