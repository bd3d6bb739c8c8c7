"""Is a rule in the brief when a request needs it, but does not ask for it?

python -m benchmarks.applied FILE... [--models english] [--no-cues] [--idle FILE]

A file is one person: `pairs`, each with a `kind`, a `rule`, a `request` and maybe `cues`, and maybe `idle`,
prompts on which no rule bears. No standing text is counted on.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, time
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.recall_data import SMALL_TALK, UNRELATED, indexed, read_json
from memflush.audience import PRIVATE
from memflush.notes.cues import store_cues
from memflush.notes.format import Block, item_id, render_block
from memflush.notes.item import Item, Kind
from memflush.notes.layout import cue_file

DAY = date(2026, 3, 1)


def measures(person: dict[str, Any], models: str, cues: bool, idle: list[str]) -> Iterator[tuple[str, float]]:
    pairs = {item_id("", pair["rule"]): pair for pair in person["pairs"]}
    items = tuple(Item(id_, Kind(pair["kind"]), pair["rule"], DAY) for id_, pair in pairs.items())
    note = "\n".join(render_block(Block(time(9), "flush", items, {}))) + "\n"
    with indexed({f"{DAY}.md": note}, models) as memory:
        if cues:
            when = {id_: pair["cues"] for id_, pair in pairs.items()}
            store_cues(cue_file(memory.settings.workspace, PRIVATE), when)
            memory.index()
        for id_, pair in pairs.items():
            hits = memory.recall(pair["request"]).hits
            yield "in the brief", id_ in [hit.item for hit in hits]
            yield "lines in the brief", len(hits)
        for prompt in person.get("idle") or idle:
            yield "silent", not memory.recall(prompt).text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--models", choices=["english", "multilingual", "none"], default="english")
    parser.add_argument("--no-cues", action="store_true")
    parser.add_argument("--idle", type=Path, help="a JSON list of prompts, for people who have none")
    options = parser.parse_args()
    idle = read_json(options.idle) if options.idle else SMALL_TALK + UNRELATED
    values = defaultdict(list)
    for file in options.files:
        for name, value in measures(read_json(file), options.models, not options.no_cues, idle):
            values[name].append(value)
    print("; ".join(f"{name} {fmean(each):.2f} of {len(each)}" for name, each in values.items()))


if __name__ == "__main__":
    main()
