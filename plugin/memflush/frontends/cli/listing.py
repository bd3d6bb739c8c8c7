"""Audits, runs of flushes and plans of changes, laid out for the terminal."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import groupby
from pathlib import Path

from memflush.audience import PRIVATE
from memflush.curation.audit import Audit, AuditedItem
from memflush.curation.forget import Erasure, NoteLine
from memflush.curation.promotion import Distillation
from memflush.curation.remains import Remains
from memflush.curation.tidy import Pair, Tidying
from memflush.evaluation.examination import Rehearsal
from memflush.flush.runner import Estimate, Report
from memflush.frontends import display
from memflush.journal.records import FlushResult, Outcome
from memflush.journal.reports import AuditedFlush, Coverage
from memflush.message import Message
from memflush.models.chat.choice import LOCAL
from memflush.notes.item import Item, Status
from memflush.notes.layout import MAIN_FILE
from memflush.text import count, one_line, shorten

_EXCERPT = 160
_MOST_SHOWN = 30

_BAR = 16


def item(entry: AuditedItem) -> str:
    status = None if entry.status is Status.LIVE else entry.status
    successor = entry.successor and f"{entry.status} by {entry.successor}"
    states = [
        "held" if entry.held else None,
        successor or status,
        entry.verdict if entry.verdict != str(entry.status) else None,
        "pinned" if entry.pinned else None,
        "in doubt" if entry.doubt else None,
        entry.chat != PRIVATE and entry.chat,
    ]
    state = ", ".join(dict.fromkeys(str(state) for state in states if state))
    return f"{entry.id}  {entry.kind.replace('_', ' ')}{f' ({state})' if state else ''}: {entry.text}"


def audit(result: Audit, *, items_only: bool) -> str:
    lines = [
        *_by_day(result.items),
        *_section("Held for review; `keep` with its id lets one in", map(_with_quote, result.held)),
        *_section(
            "Rejected", (f"#{no.flush} {_excerpt(no.text)}\n    {no.reason}" for no in result.rejected)
        ),
    ]
    if not items_only:
        lines += _section("Flushes", map(_flush, result.flushes))
        lines += _section("Compactions and resets", map(_coverage, result.compactions))
    if not lines:
        return "Nothing has been flushed here. `memflush status` shows what is pending."
    spent = f"{result.input_tokens:,} tokens in and {result.output_tokens:,} out"
    advice = "To put one right, give its id to `edit` or `drop`, or run `memflush review`."
    return "\n".join([*lines, f"{count(len(result.items), 'item')}; {spent}. {advice}"])


def distillation(result: Distillation) -> str:
    if not result.diff:
        return f"{MAIN_FILE} and the topic files are up to date."
    done = "Done. `memflush undo` takes it back."
    offer = "Nothing was changed. Add --apply to do it, and ids to do only those."
    lines = [
        *_section("To promote", (f"{move.id} to {move.path}: {move.why}" for move in result.added)),
        *_section("To remove", (f"{move.id} from {move.path}: {move.why}" for move in result.removed)),
    ]
    return "\n".join([*lines, result.diff, done if result.applied else offer])


def tidying(plan: Tidying) -> str:
    expired = (
        [f"{count(plan.expired_messages, 'message')}; their items stay"] if plan.expired_messages else []
    )
    overlong = plan.overlong_memory_lines
    lines = [
        *_section("Duplicates; the later of each will be dropped", map(_pair, plan.duplicates)),
        *_section("To archive; they stay searchable", _some([f"{m.path} → {m.to}" for m in plan.archive])),
        *_section("Transcript copies past their time, to delete", expired),
        *_section("These may contradict each other; drop or edit one", map(_pair, plan.contradictions)),
        *_section(
            "Questions open for more than 30 days; resolve or drop them",
            (f"{question.id} {question.day} {question.text}" for question in plan.stale_questions),
        ),
        *_section("Overdue for more than 30 days", (f"{task.id} {task.text}" for task in plan.long_overdue)),
        *_section("Broken links", (f"{link.path}:{link.line} → {link.target}" for link in plan.broken_links)),
        *_section("Not archived, since a link by path would break", _some(plan.left_in_place)),
        *_section(
            f"{MAIN_FILE} is long, and is loaded into every private session",
            [f"{overlong} lines. Move details to topic files, then run `memflush distill`."]
            if overlong
            else [],
        ),
    ]
    return "\n".join(lines) or "All is tidy."


def erasure(plan: Erasure) -> str:
    def lines(found: Sequence[NoteLine]) -> list[str]:
        return _some([f"{at.path}:{at.line} {_excerpt(at.text)}" for at in found])

    def messages(found: Sequence[Message]) -> list[str]:
        return _some([f"{each.speaker}: {_excerpt(each.text)}" for each in found])

    def items(found: Sequence[Item]) -> list[str]:
        return _some([f"{each.id} {_excerpt(each.text)}" for each in found])

    said = len(plan.erased_messages) + len(plan.cut_messages)
    counts = [
        (len(plan.items), "item"),
        (said, "message"),
        (len(plan.files), "file"),
        (plan.records, "other record"),
    ]
    total = ", ".join(count(*each) for each in counts if each[0]) or count(
        len(plan.lines + plan.cut_lines), "line"
    )
    parts = [
        *_section("Files to delete", plan.files),
        *_section("Lines to remove", lines(plan.lines)),
        *_section("Lines to cut it from", lines(plan.cut_lines)),
        *_section("Messages to erase", messages(plan.erased_messages)),
        *_section("Messages to cut it from", messages(plan.cut_messages)),
        *_section("Shared with items that stay", items(plan.shared)),
        *_section(
            "Alike, and left as they are; --phrase takes words from these too",
            [*lines(plan.look_alikes), *messages(plan.alike_messages)],
        ),
        *_section("These will hold again, unless you drop or resolve them", items(plan.revived)),
    ]
    return "\n".join(
        [
            *parts,
            "No note or message has this, or it is gone already." if plan.is_empty else f"In all: {total}.",
        ]
    )


def remaining(plan: Erasure, remains: Remains) -> str:
    if remains.found_in:
        found = _section("The words are still in these, as part of what stays", remains.found_in)
    else:
        found = [f"None of our {count(remains.files_searched, 'file')} has the words now.", ""]
    others = _section("Copies that are not ours, and remain", plan.copies_that_remain)
    return "\n".join(["Forgotten.", *(found if plan.phrases else []), *others][:-1])


def _by_day(items: Sequence[AuditedItem]) -> Iterator[str]:
    for day, of_day in groupby(items, key=lambda entry: entry.day):
        yield from _section(str(day), map(_with_quote, of_day))


def _with_quote(entry: AuditedItem) -> str:
    quote = (
        f"{entry.speaker}: “{_excerpt(entry.quote)}”" if entry.quote else "its message is not in the journal"
    )
    doubt = [f"In the source's own words, because {one_line(entry.doubt)}"] if entry.doubt else []
    others = [f"Another copy of its line says: {text}" for text in entry.other_texts]
    return f"\n{' ' * 12}".join([item(entry), *others, quote, *doubt])


def _flush(call: AuditedFlush) -> str:
    outcome = {
        "written": count(call.items, "item"),
        "failed": f"failed: {call.error}",
        "writing": "being written",
    }
    nothing = f"{call.repeats} known already" if call.repeats else "NO_FLUSH"
    return (
        f"#{call.id} {call.first_said:%Y-%m-%d %H:%M}–{call.last_said:%H:%M} {call.reason}, "
        f"{count(call.messages, 'message')} of {call.session}: {outcome.get(call.status, nothing)} "
        f"({call.model}, {count(call.input_tokens, 'token')})"
    )


def _coverage(covered: Coverage) -> str:
    states = ", ".join(f"{number} {state}" for state, number in covered.messages.items()) or "no messages"
    by = f", by {', '.join(f'#{flush}' for flush in covered.flushes)}" if covered.flushes else ""
    return f"{covered.at:%Y-%m-%d %H:%M} {covered.kind} of {covered.session}: {states}{by}"


def _pair(pair: Pair) -> str:
    return "\n  ".join(f"{entry.id} {entry.day} {entry.text}" for entry in (pair.earlier, pair.later))


def _section(title: str, entries: Iterable[str]) -> list[str]:
    indented = [f"  {entry}" for entry in entries]
    return [title, *indented, ""] if indented else []


def _some(entries: Sequence[str]) -> list[str]:
    more = len(entries) - _MOST_SHOWN
    return [*entries[:_MOST_SHOWN], *([f"and {more:,} more"] if more > 0 else [])]


def _excerpt(text: str) -> str:
    return shorten(one_line(text), _EXCERPT)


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
        *(f"  + {display.item(finding)}" for finding in result.items),
        *(f"  = known already: {finding.text}" for finding in result.repeats),
        *(f"  x rejected, {finding.reason}: {finding.text}" for finding in result.rejected),
    ] or ["  NO_FLUSH"]
