"""A dry run: the requests that a replay would send."""

import shutil
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from memflush.config.settings import Settings
from memflush.flush.extractors import PromptRecorder
from memflush.flush.replay import replay
from memflush.flush.runner import Report
from memflush.journal import receipts
from memflush.models.chat import Request
from memflush.progress import Progress
from memflush.store import Store


@dataclass(frozen=True)
class Rehearsal:
    report: Report
    requests: list[Request]


def rehearse(settings: Settings, paths: Sequence[Path], window: int | None, progress: Progress) -> Rehearsal:
    """The requests that a replay would send. It runs on a copy, so it writes nothing and calls nobody."""
    with TemporaryDirectory(prefix="memflush-") as scratch:
        copy = replace(settings, state_dir=Path(scratch))
        copied_receipts = Path(scratch, receipts.FILE_NAME)
        with suppress(FileNotFoundError):
            shutil.copyfile(settings.workspace / receipts.FILE_NAME, copied_receipts)
        with closing(Store(copy)) as store:
            store.receipts.path = copied_receipts
            recorder = PromptRecorder(settings)
            return Rehearsal(replay(store.runner, paths, recorder, window, progress), recorder.requests)
