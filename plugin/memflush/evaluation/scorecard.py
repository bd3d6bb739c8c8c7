"""From what was written and what was labelled to the figures."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from memflush.evaluation.cases import Case
from memflush.evaluation.matching import Written
from memflush.journal.records import Finding


@dataclass(frozen=True)
class Performance:
    """What a model made of one case."""

    case: Case
    written: Sequence[Written]
    rejected: Sequence[Finding]
    calls: int
    failures: Sequence[str]
    """The error of each call that failed, even if a later try got through."""
    input_tokens: int
    output_tokens: int
    error: str | None
    """Why some of the transcript was never flushed."""


@dataclass(frozen=True)
class Remark:
    file: str
    about: str
    """A kind, a line or a reason."""
    text: str


@dataclass(frozen=True)
class Share:
    count: int
    of: int
    share: float | None

    @classmethod
    def among(cls, count: int, of: int) -> "Share":
        return cls(count, of, count / of if of else None)


@dataclass(frozen=True)
class Scorecard:
    model: str
    transcripts: int
    labelled_by: list[str]
    recall: Share
    recall_by_kind: dict[str, Share]
    precision: Share
    misses: list[Remark]
    unlabelled: list[Remark]
    """The written items that match no label."""
    rejected: list[Remark]
    calls: int
    failures: list[Remark]
    input_tokens: int
    output_tokens: int
    not_tried: list[str]
    error: str | None


def scorecard(model: str, attempts: Sequence[Performance], not_tried: Sequence[Case]) -> Scorecard:
    misses, unlabelled, rejected, failures = [], [], [], []
    for attempt in attempts:
        file, labels, written = str(attempt.case.file), attempt.case.labels, attempt.written
        misses += [
            Remark(file, label.kind, label.text)
            for label in labels
            if not any(label.is_met_by(item, labels) for item in written)
        ]
        unlabelled += [
            Remark(file, f"line {item.line}", item.text)
            for item in written
            if not any(label.is_met_by(item, labels) for label in labels)
        ]
        rejected += [Remark(file, finding.reason, finding.text) for finding in attempt.rejected]
        failures += [Remark(file, "failed", error) for error in attempt.failures]
    wanted = Counter(label.kind for attempt in attempts for label in attempt.case.labels)
    missed = Counter(miss.about for miss in misses)
    items = sum(len(attempt.written) for attempt in attempts)
    return Scorecard(
        model=model,
        transcripts=len(attempts),
        labelled_by=sorted({attempt.case.labelled_by for attempt in attempts}),
        recall=Share.among(wanted.total() - len(misses), wanted.total()),
        recall_by_kind={
            kind: Share.among(count - missed[kind], count) for kind, count in wanted.most_common()
        },
        precision=Share.among(items - len(unlabelled), items),
        misses=misses,
        unlabelled=unlabelled,
        rejected=rejected,
        calls=sum(attempt.calls for attempt in attempts),
        failures=failures,
        input_tokens=sum(attempt.input_tokens for attempt in attempts),
        output_tokens=sum(attempt.output_tokens for attempt in attempts),
        not_tried=[str(case.file) for case in not_tried],
        error=next((attempt.error for attempt in reversed(attempts) if attempt.error), None),
    )
