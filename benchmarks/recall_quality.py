"""How much of the evidence search and recall find.

python -m benchmarks.recall_quality DATA locomo|xquad|conversations [--models english] [--every 1]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.recall_data import SMALL_TALK, UNRELATED, indexed, letters, locomo, read_json
from memflush import Memory

Measures = Iterator[tuple[str, float]]

_CHARACTERS_A_TOKEN = 4


def shown(memory: Memory, question: str, tokens: int) -> str:
    hits = memory.search(question, limit=100, max_tokens=tokens)
    return "\n".join(hit.text for hit in hits)


def share_in(text: str, tokens: int, evidence: list[str]) -> float:
    visible = letters(text[: _CHARACTERS_A_TOKEN * tokens])
    return fmean(letters(turn) in visible for turn in evidence)


def on_locomo(data: Path, models: str, every: int) -> Measures:
    for conversation in locomo(data):
        with indexed(conversation.notes, models) as memory:
            for question, evidence in conversation.questions[::every]:
                found, brief = shown(memory, question, 1_000), memory.recall(question).text
                yield "evidence in 1,000 tokens", share_in(found, 1_000, evidence)
                if len(evidence) > 1:
                    yield "the same, if in several turns", share_in(found, 1_000, evidence)
                yield "evidence in 300 tokens", share_in(found, 300, evidence)
                yield "evidence in the brief", share_in(brief, 400, evidence)
                yield "speaks on a question", bool(brief)
            for prompt in SMALL_TALK + UNRELATED:
                yield "silent otherwise", not memory.recall(prompt).text


def on_xquad(data: Path, models: str, every: int) -> Measures:
    for file in sorted(data.glob("xquad/xquad.*.json")):
        paragraphs = [each for article in read_json(file)["data"] for each in article["paragraphs"]]
        asked = [(qa["question"], n) for n, paragraph in enumerate(paragraphs) for qa in paragraph["qas"]]
        with indexed({f"p{n}.md": each["context"] for n, each in enumerate(paragraphs)}, models) as memory:
            for question, n in asked[::every]:
                paths = [hit.path for hit in memory.search(question, limit=1)]
                yield f"first hit, {file.stem}", paths == [f"memory/p{n}.md"]


def on_conversations(data: Path, models: str, every: int) -> Measures:
    transcripts = sorted(data.glob("conversations/*.jsonl"))
    labels = [read_json(transcript.with_suffix(".labels.json")) for transcript in transcripts]
    with indexed({}, models, transcripts) as memory:
        for asked in [question for each in labels for question in each.get("questions", [])][::every]:
            question, needle = asked["query"], [asked["needle"]]
            yield "answer in 300 tokens", share_in(shown(memory, question, 300), 300, needle)
            yield "answer in the brief", share_in(memory.recall(question).text, 400, needle)


SUITES = {"locomo": on_locomo, "xquad": on_xquad, "conversations": on_conversations}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that recall_data.py describes")
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--models", choices=["english", "multilingual", "none"], default="english")
    parser.add_argument("--every", type=int, default=1, help="ask only every n-th question")
    options = parser.parse_args()
    measures = defaultdict(list)
    for name, value in SUITES[options.suite](options.data, options.models, options.every):
        measures[name].append(value)
    for name, values in measures.items():
        print(f"{name:<30} {fmean(values):.3f}  of {len(values)}")


if __name__ == "__main__":
    main()
