"""What there is to learn from in a workspace that had a life before memflush."""

from dataclasses import dataclass
from datetime import date

from memflush.flush.runner import Estimate
from memflush.progress import Progress, unreported
from memflush.search.index.note_files import find_notes
from memflush.store import Store

BEGINNING = date(2000, 1, 1)


@dataclass(frozen=True)
class Heritage:
    notes: int
    history: Estimate
    """Of flushing the past sessions."""


def heritage_of(store: Store, since: date = BEGINNING, progress: Progress = unreported) -> Heritage:
    notes = find_notes(store.settings.workspace, (), complain=lambda path, reason: None).notes
    return Heritage(len(notes), store.runner.estimate(since, progress))
