"""From the sketches of a million vectors to the few hundred that may be the nearest, in two sieves."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from memflush.audience import Viewer
from memflush.search.audiences import Audiences
from memflush.search.sketch import Sketch, probes

ROUGHLY_NEAREST = 8_192
"""About how many get a closer look."""
CLOSELY_NEAREST = 400
"""How many of those are worth reading from the index."""

_SAMPLE_PER_PLACE = 4


@dataclass(frozen=True)
class Sketched:
    """A run of units."""

    ids: np.ndarray
    audiences: Audiences
    sketch: Sketch


@dataclass(frozen=True)
class Sifted:
    nearest: list[int]
    """In the order of the runs."""
    others: int
    """How many more the viewer may see."""
    sum_of_others: float
    """Of their rough cosines, whose errors cancel."""


def sift(runs: Sequence[Sketched], query: np.ndarray, viewer: Viewer) -> Sifted:
    """What the viewer may not see is left out first, so it takes no place in either sieve."""
    visible = [(run, rows) for run in runs if len(rows := _rows_seen(run, viewer))]
    if not visible:
        return Sifted([], 0, 0)
    asked = probes(query, [run.sketch for run, _ in visible])
    rough = []
    for (run, rows), probe in zip(visible, asked, strict=True):
        values = run.sketch.rough_cosines(probe)
        rough.append(values if len(rows) == len(values) else values[rows])

    bar = _bar(rough, ROUGHLY_NEAREST)
    ids, estimates, close = [], [], []
    for (run, rows), probe, values in zip(visible, asked, rough, strict=True):
        places = np.flatnonzero(values >= bar)
        passed = places if isinstance(rows, range) else rows[places]
        ids.append(run.ids[passed])
        estimates.append(values[places])
        close.append(run.sketch.only(passed).close_cosines(probe))

    chosen = np.sort(np.argsort(np.concatenate(close))[-CLOSELY_NEAREST:])
    return Sifted(
        nearest=np.concatenate(ids)[chosen].tolist(),
        others=sum(map(len, rough)) - len(chosen),
        sum_of_others=sum(float(values.sum()) for values in rough) - np.concatenate(estimates)[chosen].sum(),
    )


def _rows_seen(run: Sketched, viewer: Viewer) -> np.ndarray | range:
    hidden = run.audiences.hidden_from(viewer)
    return range(len(run.ids)) if hidden is None else np.flatnonzero(~hidden)


def _bar(arrays: Sequence[np.ndarray], count: int) -> float:
    """A value that about `count` of them all reach, going by a sample."""
    step = max(sum(map(len, arrays)) // (_SAMPLE_PER_PLACE * count), 1)
    sample = np.sort(np.concatenate([values[::step] for values in arrays]))
    return float(sample[-max(count // step, 1) :][0])
