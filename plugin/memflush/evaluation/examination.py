"""Replays in a scratch folder: a dry run, and the examination of a model on labelled cases."""

import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from memflush.config.settings import Settings
from memflush.evaluation.cases import Case, cases_in
from memflush.evaluation.matching import Written
from memflush.evaluation.scorecard import Performance, Scorecard, scorecard
from memflush.flush.extractors import PromptRecorder, request_tokens
from memflush.flush.replay import replay
from memflush.flush.runner import Report
from memflush.journal import receipts
from memflush.journal.records import Outcome
from memflush.journal.reports import Extent
from memflush.models.chat import Request
from memflush.models.chat.choice import LOCAL, chat_model
from memflush.progress import Progress, unreported
from memflush.store import Store

_HOPELESS_AFTER = 2
"""Cases in a row in which every call failed. Each may take a minute of retries."""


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


@dataclass(frozen=True)
class Cost:
    transcripts: int
    calls: int
    input_tokens: int


class Examination:
    def __init__(self, settings: Settings, folders: Sequence[Path], model: str) -> None:
        """Refuses a wrong model or file at once."""
        self._settings = settings
        self._model = model
        cases = cases_in(folders)
        if model != LOCAL:
            chat_model(model, settings.environment, host=None)  # refuses a wrong name
        self._cases = [case if case.converted else self._placed(case) for case in cases]

    @property
    def is_free(self) -> bool:
        return self._model == LOCAL

    def estimate(self, progress: Progress = unreported) -> Cost:
        requests = []
        for done, case in enumerate(self._cases):
            progress("Estimating", done, len(self._cases))
            with self._scratch(case) as (settings, transcript):
                requests += rehearse(settings, [transcript], None, unreported).requests
        return Cost(len(self._cases), len(requests), sum(map(request_tokens, requests)))

    def run(self, progress: Progress = unreported) -> Scorecard:
        attempts: list[Performance] = []
        fruitless = 0
        for case in self._cases:
            progress("Scoring", len(attempts), len(self._cases))
            attempts.append(attempt := self._attempt(case))
            fruitless = fruitless + 1 if attempt.error and len(attempt.failures) == attempt.calls else 0
            if fruitless == _HOPELESS_AFTER:
                break
        return scorecard(self._model, attempts, not_tried=self._cases[len(attempts) :])

    def _placed(self, case: Case) -> Case:
        with self._scratch(case) as (settings, transcript), closing(Store(settings)) as store:
            replay(store.runner, [transcript], PromptRecorder(settings), None, unreported)
            return case.placed_in(store.journal.searchable_after(0, sys.maxsize), settings.zone)

    def _attempt(self, case: Case) -> Performance:
        with self._scratch(case) as (settings, transcript), closing(Store(settings)) as store:
            report = replay(store.runner, [transcript], self._model, None, unreported)
            # The report leaves out failures that a later try made good. The ledger has every call.
            calls = store.reports.flushes(Extent())
            items = [item for flush in report.flushes for item in flush.items]
            return Performance(
                case=case,
                written=[Written(item.text, _line_of(item.message, store), item.quote) for item in items],
                rejected=[item for flush in report.flushes for item in flush.rejected],
                calls=len(calls),
                failures=[call.error or "" for call in calls if call.status == Outcome.FAILED],
                input_tokens=sum(call.input_tokens for call in calls),
                output_tokens=sum(call.output_tokens for call in calls),
                error=report.error,
            )

    @contextmanager
    def _scratch(self, case: Case) -> Iterator[tuple[Settings, Path]]:
        """Only the user's flush settings and keys come along: no note is read, and none is shared."""
        own = self._settings
        with TemporaryDirectory(prefix="memflush-") as name:
            folder, flush = Path(name), replace(own.flush, enabled=True, monthly_tokens=0)
            settings = Settings(
                own.agent,
                folder / "workspace",
                folder / "state",
                own.zone,
                flush,
                environment=own.environment,
            )
            yield settings, case.transcript_in(folder)


def _line_of(key: str, store: Store) -> int:
    message = store.journal.message(key)
    return message.line if message else 0
