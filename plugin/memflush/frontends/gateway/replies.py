"""Recall and curation as text for the chat."""

from collections.abc import Sequence

from memflush.curation.audit import AuditedItem
from memflush.curation.cueing import Cued
from memflush.curation.forget import Erasure
from memflush.curation.remains import Remains
from memflush.curation.verdicts import Action, Ruling
from memflush.flush.allowance import ModelCost
from memflush.flush.reconciler import Reconciled
from memflush.frontends import display
from memflush.journal.records import Disposition, Finding
from memflush.notes.item import Status
from memflush.recall.agenda import Agenda
from memflush.recall.brief import enclosed
from memflush.recall.trace import Brief
from memflush.text import count, one_line, shorten

NOTHING_TO_PREVIEW = "Nothing new in this conversation is worth saving."

_MOST_LISTED = 30
_MOST_ALIKE = 5
_LONGEST_LINE = 300


def why(brief: Brief | None) -> str:
    if brief is None:
        return "Nothing has been recalled in this chat since memflush started."
    trace = brief.trace
    if trace.gate.is_open:
        judged = f", {len(trace.verdicts)} judged by {trace.judge}" if trace.judge else ""
        lines = [
            f"Memory was searched for your last message, because {trace.gate.cue}: "
            f"{count(len(trace.gathered), 'candidate')}{judged}, in {trace.milliseconds} ms."
        ]
    else:
        lines = [f"Memory was not searched for your last message, because {trace.gate.cue}."]
    if trace.in_context:
        lines += [f"Left out, as the agent has them in view: {trace.in_context}."]
    if trace.timed_out:
        lines += ["The deadline cut it short."]
    lines += [*trace.notices, "Recalled:" if brief.hits else "Nothing was recalled."]
    return "\n".join([*lines, *(f"• {_short(hit.text)} ({display.citation(hit)})" for hit in brief.hits)])


def last_flush(items: Sequence[AuditedItem]) -> str:
    if not items:
        return "There is no item of a last flush to show."
    return _listing(["The last flush saved:", *map(line, items)], "/memflush drop ID removes one.")


def questions(items: Sequence[AuditedItem]) -> str:
    if not items:
        return "No question is open."
    return _listing(["Still open:", *map(line, items[::-1])], "/memflush done ID ANSWER closes one.")


def changed(ruling: Ruling) -> str:
    done = {Action.DROP: "Dropped", Action.RESOLVE: "Closed", Action.EDIT: "It now says"}[ruling.action]
    return f"{done}: {_short(ruling.item.text)}\n/memflush undo {ruling.item.id} brings it back."


def agenda(found: Agenda) -> str:
    lines = display.agenda(found)
    return _listing(lines, "/memflush done ID closes one.") if lines else display.NO_AGENDA


def erasure(plan: Erasure) -> str:
    if plan.is_empty:
        return "\n".join(["No note or message has this, or it is gone already.", *_alike(plan)])
    said, noted = [*plan.erased_messages, *plan.cut_messages], [*plan.lines, *plan.cut_lines]
    lines = [
        f"This takes {count(len(plan.items), 'item')}, and words from {count(len(noted), 'line')} of your "
        f"notes and {count(len(said), 'message')}:",
        *(f"• the file {path}" for path in plan.files),
        *(f"• {_short(at.text.partition(' <!--')[0].lstrip('- '))} ({at.path})" for at in noted),
        *(f"• {each.speaker}: {_short(each.text)}" for each in said),
    ]
    warnings = [
        f"This will hold again: {item.id} {_short(item.text)}" for item in plan.revived[:_MOST_LISTED]
    ]
    question = "It cannot be undone. Send /memflush forget yes, or /memflush forget no."
    return _listing(lines, "\n".join([*_alike(plan), *warnings, question]))


def _alike(plan: Erasure) -> list[str]:
    noted = [at.text.partition(" <!--")[0] for at in plan.look_alikes]
    if not (texts := noted + [each.text for each in plan.alike_messages]):
        return []
    title = (
        f"Alike, and left as they are ({len(texts):,}); /memflush forget WORDS takes words from these too:"
    )
    return [title, *(f"• {_short(text.lstrip('- '))}" for text in texts[:_MOST_ALIKE])]


def forgotten(plan: Erasure, remains: Remains) -> str:
    found = [f"The words are still in {path}, as part of what stays." for path in remains.found_in]
    copies = [f"• {copy}" for copy in [*plan.copies_that_remain, "this chat's own history"]]
    return "\n".join(["Forgotten.", *found, "Copies that are not ours remain:", *copies])


def pinned(ruling: Ruling) -> str:
    effect = (
        "comes first among the standing rules"
        if ruling.item.pinned
        else "takes its turn with the other rules"
    )
    return f"From the next session or compaction on, this {effect}:\n{line(ruling.item)}"


def cost(estimate: ModelCost) -> str:
    if not estimate.items:
        return "No item needs that."
    return (
        f"For {count(estimate.items, 'item')}, that takes {count(estimate.calls, 'call')} of the model, "
        f"with about {estimate.input_tokens:,} tokens in and {estimate.output_tokens:,} out."
    )


def reconciled(result: Reconciled) -> str:
    pairs = [f"{each.new} replaces {each.old}" for each in result.replacements]
    left = [f"{count(result.left, 'item')} left for the next run."] if result.left else []
    undo = ["`reinstate ID` brings an old item back."] if pairs else []
    return "\n".join([f"Found {count(len(pairs), 'replacement')}.", *pairs, *undo, *left])


def cued(result: Cued) -> str:
    left = f" {result.left:,} have none yet, and the same command tries those again." if result.left else ""
    return f"Added cues to {count(result.added, 'rule')}.{left}"


def undone(ruling: Ruling) -> str:
    if ruling.action is Action.REINSTATE and ruling.item.status is Status.LIVE:
        return f"It holds again:\n{line(ruling.item)}"
    return f"The {ruling.action} is undone:\n{line(ruling.item)}\n{ruling.notice}".rstrip()


def preview_for_owner(findings: Sequence[Finding]) -> str:
    hint = "Choose with /memflush save 1 2, or /memflush save none."
    return "\n".join(["Worth saving:", *_numbered(findings), hint])


def preview_for_agent(findings: Sequence[Finding]) -> str:
    return (
        f"{enclosed('Worth saving. Nothing is saved yet.', _numbered(findings))}\n"
        "Show the user this list with its numbers, ask which to save, and end your turn. "
        "When they have answered, pass their numbers to memflush_save."
    )


def chosen(findings: Sequence[Finding]) -> str:
    saved = [finding for finding in findings if finding.verdict is Disposition.WRITTEN]
    return display.saved(saved) if saved else "Nothing was saved."


def _numbered(findings: Sequence[Finding]) -> list[str]:
    return [f"{number}. {display.item(finding)}" for number, finding in enumerate(findings, 1)]


def _listing(lines: Sequence[str], hint: str) -> str:
    """The first line is a title."""
    left = len(lines) - 1 - _MOST_LISTED
    more = [f"… and {left} more, which the command line lists."] if left > 0 else []
    return "\n".join([*lines[: _MOST_LISTED + 1], *more, hint])


def line(item: AuditedItem) -> str:
    standing = "held for review" if item.held else "" if item.status is Status.LIVE else item.status
    details = ", ".join(filter(None, [item.kind.replace("_", " "), str(item.day), standing]))
    return f"• {item.id} {_short(item.text)} ({details})"


def _short(text: str) -> str:
    return shorten(one_line(text), _LONGEST_LINE)
