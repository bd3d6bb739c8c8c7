"""A run of flushes, laid out so that a person can audit it."""

from datetime import date
from pathlib import Path

from memflush.evaluation.rehearsal import Rehearsal
from memflush.flush.runner import Estimate, Report
from memflush.frontends.display import item
from memflush.journal.records import FlushResult, Outcome
from memflush.models.chat.choice import LOCAL
from memflush.text import count

_BAR = 16


def report(run: Report, workspace: Path) -> str:
    lines = [line for result in run.flushes for line in [_heading(result), *_details(result), ""]]
    written = sum(len(result.items) for result in run.flushes)
    summary = [f"{count(written, 'item')} written" if run.flushes else "Nothing new to flush"]
    summary += [f"{count(run.pending_messages, 'message')} pending"]
    summary += [f"{count(run.broken_lines, 'broken line')} left out"] if run.broken_lines else []
    lines += ["; ".join(summary) + "."]
    if written and run.model == LOCAL:
        lines += ["The local extractor picked these sentences by rule. A model (--model) does better."]
    notes = sorted({note for result in run.flushes for note in result.notes})
    return "\n".join([*lines, *(f"Note: {workspace / note}" for note in notes)])


def rehearsal(run: Rehearsal) -> str:
    lines = [_heading(result) for result in run.report.flushes]
    for number, request in enumerate(run.requests, 1):
        lines += ["", f"──── request {number}: system ────", request.system]
        lines += [f"──── request {number}: user ────", request.prompt]
    tokens = sum(result.input_tokens for result in run.report.flushes)
    total = f"{count(len(run.requests), 'request')} of about {count(tokens, 'token')} in all"
    return "\n".join([*lines, "", f"{total}. Nothing was sent or written."])


def estimate(cost: Estimate, since: date) -> str:
    return (
        f"The history since {since} has {count(cost.messages, 'message')} that were never flushed: "
        f"{count(cost.calls, 'model call')} with about {count(cost.input_tokens, 'input token')}."
    )


def _heading(result: FlushResult) -> str:
    gauge = ""
    if result.threshold:
        filled = min(round(_BAR * result.context_tokens / result.threshold), _BAR)
        gauge = ("█" * filled).ljust(_BAR, "░")
        gauge += f" {result.context_tokens:>7,} / {result.threshold:,} tokens  "
    return f"{result.at:%Y-%m-%d %H:%M}  {gauge}{result.reason}, {count(result.messages, 'message')}"


def _details(result: FlushResult) -> list[str]:
    if result.status is Outcome.FAILED:
        return [f"  failed, and stays pending: {result.error}"]
    return [
        *(f"  + {item(finding)}" for finding in result.items),
        *(f"  = known already: {finding.text}" for finding in result.repeats),
        *(f"  x rejected, {finding.reason}: {finding.text}" for finding in result.rejected),
    ] or ["  NO_FLUSH"]
