"""A cost and a scorecard as text for people."""

from collections.abc import Sequence
from pathlib import Path

from memflush.evaluation.examination import Cost
from memflush.evaluation.scorecard import Remark, Scorecard, Share
from memflush.text import one_line


def cost(estimate: Cost, model: str) -> str:
    return (
        f"Scoring {model} takes about {estimate.input_tokens:,} input tokens, and its replies "
        f"(transcripts: {estimate.transcripts:,}, calls: {estimate.calls:,})."
    )


def card(scores: Scorecard) -> str:
    figures = {
        "Model": scores.model,
        "Transcripts": f"{scores.transcripts:,}",
        "Labelled by": "; ".join(scores.labelled_by),
        "Recall": _share(scores.recall),
        **{f"  {kind.replace('_', ' ')}": _share(share) for kind, share in scores.recall_by_kind.items()},
        "Precision": _share(scores.precision),
        "Rejected items": f"{len(scores.rejected):,}",
        "Failed calls": f"{len(scores.failures):,} of {scores.calls:,}",
        "Tokens": f"{scores.input_tokens:,} in, {scores.output_tokens:,} out",
    }
    if scores.not_tried:
        figures["Not tried"] = f"{len(scores.not_tried):,} more, because the model kept failing"
    width = max(map(len, figures))
    return "\n".join(
        [
            *_section("Missed", scores.misses),
            *_section("Rejected", scores.rejected),
            *_section("Failures", list(dict.fromkeys(scores.failures))),
            *(f"{name:<{width}}  {value}" for name, value in figures.items()),
        ]
    )


def _section(title: str, remarks: Sequence[Remark]) -> list[str]:
    lines = [f"  {Path(each.file).name}, {each.about}: {one_line(each.text)}" for each in remarks]
    return [title, *lines, ""] if lines else []


def _share(share: Share) -> str:
    return (
        "nothing to count" if share.share is None else f"{share.share:.0%} ({share.count:,} of {share.of:,})"
    )
