"""How often both facts of a two-hop question are found, with relations and without.

python -m benchmarks.relations fixtures/relations/held-out.txt [--models english] [--items] [--misses]
"""

import argparse
import random
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta
from pathlib import Path
from statistics import fmean

from benchmarks.recall_data import indexed, letters
from memflush import Memory
from memflush.notes.format import item_id, render_item
from memflush.notes.item import Item, Kind

_LINES_A_DAY = 6
_FIRST_DAY = date(2026, 1, 5)


@dataclass
class Cases:
    facts: dict[str, list[str]] = field(default_factory=dict)
    """By question."""
    distractors: list[str] = field(default_factory=list)
    unrelated: list[str] = field(default_factory=list)


def read_cases(path: Path) -> Cases:
    cases, facts = Cases(), []
    for line in filter(None, path.read_text("utf-8").splitlines()):
        sign, text = line.split(" ", 1)
        if sign == "?":
            facts = cases.facts[text] = []
        else:
            {"+": facts, "-": cases.distractors, "!": cases.unrelated}[sign].append(text)
    return cases


def scattered(cases: Cases, as_items: bool) -> dict[str, str]:
    """Daily notes with all lines in random order, so that being neighbours tells nothing."""
    lines = [*(fact for facts in cases.facts.values() for fact in facts), *cases.distractors]
    random.Random(0).shuffle(lines)
    notes: dict[str, str] = defaultdict(str)
    for n, text in enumerate(lines):
        day = _FIRST_DAY + timedelta(n // _LINES_A_DAY)
        line = render_item(Item(item_id("", text), Kind.FACT, text, day)) if as_items else f"- {text}"
        notes[f"{day}.md"] += f"{line}\n"
    return notes


def holds(text: str, facts: list[str]) -> bool:
    return all(letters(fact) in letters(text) for fact in facts)


def measure(memory: Memory, cases: Cases, show_misses: bool) -> dict[str, list[float]]:
    measures: dict[str, list[float]] = defaultdict(list)
    for question, facts in cases.facts.items():
        brief, hits = memory.recall(question), memory.search(question)
        measures["both in the brief"].append(holds(brief.text, facts))
        measures["both in a search"].append(holds(" ".join(hit.text for hit in hits), facts))
        measures["lines in the brief"].append(len(brief.hits))
        if show_misses and not holds(brief.text, facts):
            print(question, *(hit.text for hit in brief.hits), sep="\n    ")
    for prompt in cases.unrelated:
        measures["silent otherwise"].append(not memory.recall(prompt).text)
    return measures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="as fixtures/relations/README.md describes")
    parser.add_argument("--models", choices=["english", "multilingual", "none"], default="english")
    parser.add_argument("--items", action="store_true", help="write flushed items, and not plain lines")
    parser.add_argument("--misses", action="store_true", help="print the briefs that lack a fact")
    options = parser.parse_args()
    cases = read_cases(options.file)
    for relations in (True, False):
        with indexed(scattered(cases, options.items), options.models, relations=relations) as memory:
            measures = measure(memory, cases, options.misses and relations)
        figures = (f"{name} {fmean(values):.2f} of {len(values)}" for name, values in measures.items())
        print(f"relations {'on' if relations else 'off'}:", ", ".join(figures))


if __name__ == "__main__":
    main()
