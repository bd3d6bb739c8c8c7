"""How much of the evidence search and recall find.

python -m benchmarks.recall_quality DATA SUITE [--models english] [--every 1] [--cache FILE]
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from statistics import fmean
from textwrap import wrap

from benchmarks.recall_cache import cached_models
from benchmarks.recall_data import (
    FORMS,
    NONSENSE,
    SMALL_TALK,
    UNRELATED,
    Conversation,
    PlainSearch,
    dialogue_in,
    indexed,
    letters,
    loaded,
    locomo_as,
    read_json,
)
from memflush import Memory

Measures = Iterator[tuple[str, float]]

_CHARACTERS_A_TOKEN = 4
_PLAIN_PIECE = 400
_SESSION_QUESTIONS = Path(__file__).parents[1] / "fixtures/session-questions.json"
_UNSEEN_ARTICLES = slice(24, None)  # the earlier ones chose the bars
_UNRELATED_STEP = 12


def shown(memory: Memory, question: str, tokens: int) -> str:
    hits = memory.search(question, limit=100, max_tokens=tokens)
    return "\n".join(hit.text for hit in hits)


def share_in(text: str, tokens: int, evidence: list[str]) -> float:
    visible = letters(text[: _CHARACTERS_A_TOKEN * tokens])
    return fmean(letters(turn) in visible for turn in evidence)


def on_locomo(form: str, data: Path, models: str, every: int) -> Measures:
    for conversation in locomo_as(form, data):
        yield from on_conversation(conversation, form, models, every)


def on_conversation(conversation: Conversation, form: str, models: str, every: int) -> Measures:
    plain = PlainSearch(piece for turn in conversation.turns for piece in wrap(turn.text, _PLAIN_PIECE))
    with loaded(conversation, form, models) as memory:
        for question, evidence in conversation.questions[::every]:
            found, brief = shown(memory, question, 1_000), memory.recall(question).text
            yield "evidence in 1,000 tokens", share_in(found, 1_000, evidence)
            if len(evidence) > 1:
                yield "the same, if in several turns", share_in(found, 1_000, evidence)
            yield "a search finds nothing", not found
            yield "evidence in 300 tokens", share_in(found, 300, evidence)
            yield "the same, by plain FTS5", share_in("\n".join(plain.best(question, 40)), 300, evidence)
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


def on_sessions(data: Path, models: str, every: int) -> Measures:
    """Real transcripts with a wordy assistant. Each question names the place of its answer."""
    for name, questions in read_json(_SESSION_QUESTIONS).items():
        transcript = data / f"sessions/{name}.jsonl"
        said = dialogue_in(transcript)
        plain = PlainSearch(piece for text in said.values() for piece in wrap(text, _PLAIN_PIECE))
        with indexed({}, models, [transcript]) as memory:
            for asked in questions[::every]:
                question, answer = asked["query"], [said[asked["line"]][asked["start"] : asked["end"]]]
                yield "answer in 300 tokens", share_in(shown(memory, question, 300), 300, answer)
                yield "the same, by plain FTS5", share_in("\n".join(plain.best(question, 40)), 300, answer)
                yield "answer in the brief", share_in(memory.recall(question).text, 400, answer)


def on_unrelated(data: Path, models: str, every: int) -> Measures:
    """Each language's chats are searched for nonsense, and for XQuAD's questions."""
    for language in ["en"] if models == "english" else NONSENSE:
        articles = read_json(data / f"xquad/xquad.{language}.json")["data"][_UNSEEN_ARTICLES]
        asked = [qa["question"] for each in articles for part in each["paragraphs"] for qa in part["qas"]]
        kinds = {"nonsense": NONSENSE[language], "trivia": asked[:: _UNRELATED_STEP * every]}
        with indexed({}, models, sorted(data.glob(f"conversations/{language}-*.jsonl"))) as memory:
            for kind, queries in kinds.items():
                for hits in map(memory.search, queries):
                    yield f"no hit for {kind}", not hits
                    yield f"no hit or a warning, {kind}", not hits or hits[0].is_doubtful


SUITES: dict[str, Callable[[Path, str, int], Measures]] = {
    "locomo": partial(on_locomo, "notes"),
    **{f"locomo-{form}": partial(on_locomo, form) for form in FORMS if form != "notes"},
    "xquad": on_xquad,
    "conversations": on_conversations,
    "sessions": on_sessions,
    "unrelated": on_unrelated,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that recall_data.py describes")
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--models", choices=["english", "multilingual", "none"], default="english")
    parser.add_argument("--every", type=int, default=1, help="ask only every n-th question")
    parser.add_argument("--cache", type=Path, help="a file in which the models' answers are kept")
    options = parser.parse_args()
    measures = defaultdict(list)
    with cached_models(options.cache) if options.cache else nullcontext():
        for name, value in SUITES[options.suite](options.data, options.models, options.every):
            measures[name].append(value)
    for name, values in measures.items():
        print(f"{name:<30} {fmean(values):.3f}  of {len(values)}")


if __name__ == "__main__":
    main()
