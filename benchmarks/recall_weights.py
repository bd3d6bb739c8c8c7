"""Fits the ranking's weights on LoCoMo in all its forms, and scores them by leaving one conversation out.

    python -m benchmarks.recall_weights DATA CACHE [--rules] [--every 1]

It prints the weights that all five conversations choose. Each figure is of a real search, with weights that
the other four chose. `--rules` prints instead what each rule adds before the cross-encoder, again on the
conversation that was left out.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.recall_cache import cached_models
from benchmarks.recall_data import FORMS, Conversation, letters, loaded, locomo_as
from benchmarks.recall_quality import on_conversation
from memflush.audience import OWNER
from memflush.search import retrieval, weights
from memflush.search.ranking.fusion import fuse
from memflush.search.workers import Deadline

Weights = Mapping[str, float]
Forms = Mapping[str, Sequence[Conversation]]

MODELS = ["english", "none"]
OF_KEYWORDS = {"PHRASE": "phrases", "NEIGHBOUR": "neighbours", "SURROUNDINGS": "surroundings", "DATE": "date"}
WITHOUT = dict.fromkeys([*OF_KEYWORDS, "MEANING_OF_THREAD", "SPEAKER"], 0.0) | {"LONG_REPLY": 1.0}
"""Where each rule does nothing. Every fit starts here, and so owes nothing to today's weights."""
STEPS = dict.fromkeys(WITHOUT, 0.1) | {"DATE": 0.5}

_CANDIDATES = 120
_CHARACTERS = 1_200


class Sample:
    """Each column has a row for each question, and in it a value for each candidate."""

    def __init__(self, forms: Forms) -> None:
        places, questions = zip(
            *(
                ((form, number), signals)
                for form, conversations in forms.items()
                for number, conversation in enumerate(conversations)
                for signals in signals_in(conversation, form)
            ),
            strict=True,
        )
        self.forms, self.conversations = map(np.array, zip(*places, strict=True))
        self._columns = {name: np.zeros((len(questions), _CANDIDATES), np.float32) for name in questions[0]}
        for row, signals in enumerate(questions):
            for name, values in signals.items():
                self._columns[name][row, : len(values)] = values
        self._outcome = cache(self._work_out)  # the folds try much the same weights

    def folds(self, without: str = "") -> list[Weights]:
        """For each conversation, the weights that the others choose."""
        return [self.fitted(self.conversations != n, without) for n in np.unique(self.conversations)]

    def fitted(self, questions: np.ndarray | slice, without: str = "") -> Weights:
        """Takes the best single step until none helps. Searches with and without models count alike."""

        def worth(given: Weights) -> float:
            return float(self._outcome(**given)[1][:, questions].sum())

        best = WITHOUT
        while True:
            steps = (
                best | {name: value}
                for name, sign in product(STEPS, (1, -1))
                if name != without and (value := round(best[name] + sign * STEPS[name], 1)) >= 0
            )
            if (better := max([best, *steps], key=worth)) is best:
                return best
            best = better

    def left_out(self, without: str = "") -> np.ndarray:
        """The evidence in 300 tokens for each of `MODELS`, and in each for each of `FORMS`."""
        folds = enumerate(self.folds(without))
        found = np.sum([self._outcome(**given)[0] * (self.conversations == n) for n, given in folds], axis=0)
        return np.array([row[self.forms == form].mean() for row in found for form in FORMS])

    def _work_out(self, **given: float) -> tuple[np.ndarray, np.ndarray]:
        """Each question's evidence in 300 tokens, and the same with a soft edge, which shows every move."""
        x = self._columns
        rows, columns = np.nonzero(x["evidence"])
        hard, soft = [], []
        for scores in self._scores(given):
            ahead = scores[rows] >= scores[rows, columns, None]
            ends = (x["size"][rows] * ahead).sum(axis=1) / _CHARACTERS
            hard.append(np.bincount(rows, x["evidence"][rows, columns] * (ends <= 1), len(scores)))
            soft.append(np.bincount(rows, x["evidence"][rows, columns] / (1 + ends**2), len(scores)))
        return np.minimum(hard, 1), np.minimum(soft, 1)

    def _scores(self, given: Weights) -> tuple[np.ndarray, np.ndarray]:
        """What `fuse` does with vectors and without, for all questions at once."""
        x = self._columns
        factor = (1 + given["SPEAKER"] * x["named"]) * (1 + (given["LONG_REPLY"] - 1) * x["long"])
        words = _of_best(factor * (x["words"] + sum(given[name] * x[name] for name in OF_KEYWORDS)))
        meaning = _of_best(factor * (x["cosine"] + given["MEANING_OF_THREAD"] * x["MEANING_OF_THREAD"]))
        return words + x["share"] * (meaning - words), words


def _of_best(values: np.ndarray) -> np.ndarray:
    return np.asarray(values / values.max(axis=1, keepdims=True).clip(min=1e-9))


def signals_in(conversation: Conversation, form: str) -> Iterator[dict[str, Any]]:
    """For each question, what a real search knows of its candidates, with every weight at 1."""
    letters_of = cache(letters)
    with (
        loaded(conversation, form, "english") as memory,
        patch.multiple(weights, **dict.fromkeys(WITHOUT, 1)),
        patch.object(retrieval, "fuse", wraps=fuse) as fusing,
    ):
        for question, evidence in conversation.questions:
            # Given something to leave out, it ranks as many as for a long list.
            memory.store.searcher.gather(question, OWNER, 0, Deadline.after(60_000), lambda hit: False)
            by_keywords, closeness, mix, named = fusing.call_args.args
            fusing.reset_mock()
            pool, parts = by_keywords.pool, by_keywords.parts
            cosines = np.array([max(closeness[id_], 0) for id_ in pool.ids.tolist()])
            columns = {name: parts[part] for name, part in OF_KEYWORDS.items()} | {
                "words": parts["words"] + parts["heading"],
                "cosine": cosines,
                "MEANING_OF_THREAD": pool.best_in_thread(cosines),
                "named": np.isin(pool.ids, list(named)),
                "long": pool.in_long_reply,
            }
            rows = fuse(by_keywords, closeness, mix, named).order[:_CANDIDATES]
            texts = [pool.candidates[row].text for row in rows]
            yield {name: values[rows] for name, values in columns.items()} | {
                "share": [mix.vector / (mix.text + mix.vector)] * len(rows),
                "size": [len(text) + 1 for text in texts],
                "evidence": [
                    fmean([letters_of(turn) in letters_of(text) for turn in evidence]) for text in texts
                ],
            }


def show_rules(sample: Sample) -> None:
    whole = sample.left_out()
    print(f"{'':<22}", *(f"{f'{form}, {models}':>15}" for models, form in product(MODELS, FORMS)))
    print(f"{'all rules':<22}", *(f"{value:15.3f}" for value in whole))
    for name in WITHOUT:
        print(f"{name:<22}", *(f"{value:+15.3f}" for value in whole - sample.left_out(name)), flush=True)


def show_searches(sample: Sample, forms: Forms, every: int) -> None:
    folds = sample.folds()
    for models, form in product(MODELS, forms):
        measures = defaultdict(list)
        for conversation, given in zip(forms[form], folds, strict=True):
            with patch.multiple(weights, **dict(given)):
                for name, value in on_conversation(conversation, form, models, every):
                    measures[name].append(value)
        for name, values in measures.items():
            print(f"{form:<7} {models:<8} {name:<30} {fmean(values):.3f}  of {len(values)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that recall_data.py describes")
    parser.add_argument("cache", type=Path, help="a file in which the models' answers are kept")
    parser.add_argument("--rules", action="store_true", help="show what each rule adds")
    parser.add_argument("--every", type=int, default=1, help="score only every n-th question")
    options = parser.parse_args()
    forms = {form: locomo_as(form, options.data) for form in FORMS}
    with cached_models(options.cache):
        sample = Sample(forms)
        for name, value in sample.fitted(slice(None)).items():
            print(f"{name} = {value}", flush=True)
        if options.rules:
            show_rules(sample)
        else:
            show_searches(sample, forms, options.every)


if __name__ == "__main__":
    main()
