"""The commands that change what is remembered: verdicts, `undo`, `cues`, `distill`, `tidy` and `forget`."""

from contextlib import suppress
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from memflush.frontends.cli.common import DAY, Call, command, progress_bar
from memflush.frontends.cli.flush import conclude, model_option

if TYPE_CHECKING:
    from memflush.curation.audit import AuditedItem, ChangedError
    from memflush.curation.verdicts import Ruling

_ids = click.argument("ids", metavar="ID...", nargs=-1, required=True)
_DAY_OR_NONE: "click.ParamType[Any]" = click.types.FuncParamType(lambda text: text and DAY(text))
_DAY_OR_NONE.name = DAY.name
_yes = click.option("--yes", "-y", is_flag=True, help="Do it without asking.")
_seen = click.option(
    "--seen", metavar="VERSION", help="Only if the item is still at this `version` of the JSON."
)
_dry_run = click.option("--dry-run", is_flag=True, help="Only show what would be done.")


@command
@_ids
def keep(call: Call, ids: tuple[str, ...]) -> None:
    """Mark items as checked. In review mode, this lets held items into the notes."""
    _judge(call, ids, "keep")


@command
@click.argument("id_", metavar="ID")
@click.argument("text", required=False)
@click.option("--project", metavar="NAME", help='The one project in which it holds, or "" for all.')
@_seen
@click.option("--kind", help="Such as decision, constraint or task.")
@click.option("--due", type=_DAY_OR_NONE, help='When a task is due, or "" for no day.')
@click.option("--until", type=_DAY_OR_NONE, help='The last day on which it holds, or "" for none.')
def edit(call: Call, id_: str, text: str | None, seen: str | None, **details: Any) -> None:
    """Give an item a new text, kind, project or date."""
    from memflush.curation.audit import ChangedError

    with call.memory() as memory:
        curator = memory.curator
        try:
            ruling = curator.judge(id_, "edit", text, **details, version=seen)
        except ChangedError as error:
            now = _agreed_to_replace(call, error)
            ruling = curator.judge(id_, "edit", text, **details, version=now.version)
    _show_rulings(call, [ruling])


@command
@_ids
def drop(call: Call, ids: tuple[str, ...]) -> None:
    """Take wrong items out of the notes. Unlike `forget`, this can be undone."""
    _judge(call, ids, "drop")


@command
@click.argument("ids", metavar='ID... | ID "ANSWER"', nargs=-1, required=True)
def resolve(call: Call, ids: tuple[str, ...]) -> None:
    """Close tasks and open questions, or close one with its answer."""
    with call.memory() as memory:
        curator = memory.curator
        has_answer = len(ids) == 2 and not curator.has_item(ids[1])
        rulings = [curator.resolve(*ids)] if has_answer else curator.judge_all(ids, "resolve")
    _show_rulings(call, rulings, *([f"Answer: {ids[1]}"] if has_answer else []))


@command
@_ids
def promote(call: Call, ids: tuple[str, ...]) -> None:
    """Copy items to MEMORY.md or a topic file."""
    _judge(call, ids, "promote")


@command
@_ids
def pin(call: Call, ids: tuple[str, ...]) -> None:
    """Put items first among the standing rules, which every new session is given."""
    _judge(call, ids, "pin")


@command
@_ids
def unpin(call: Call, ids: tuple[str, ...]) -> None:
    """Let pinned items take their turn with the other rules again."""
    _judge(call, ids, "unpin")


@command
@_ids
def reinstate(call: Call, ids: tuple[str, ...]) -> None:
    """Say that items still hold, beside the later ones that were taken to replace them."""
    _judge(call, ids, "reinstate")


@command
@model_option
@_yes
def cues(call: Call, model: str | None, yes: bool) -> int:
    """Have a model say to which requests your older rules apply, so that recall finds them unasked."""
    from memflush.frontends.gateway import replies

    with call.memory() as memory:
        estimate = memory.curator.estimate_cues()
        call.tell(replies.cost(estimate))
        if not (estimate.items and call.confirm("Send them?", yes=yes)):
            call.show({"estimate": estimate, "added": 0}, "Nothing was sent.")
            return 0
        with progress_bar() as progress:
            cued = memory.curator.add_cues(model=model, progress=progress)
    return conclude(call, cued, replies.cued(cued))


@command
@model_option
@_yes
def reconcile(call: Call, model: str | None, yes: bool) -> int:
    """Have a model find the older items that later ones replace, as it does after each flush."""
    from memflush.frontends.gateway import replies

    with call.memory() as memory:
        estimate = memory.curator.estimate_reconcile()
        call.tell(replies.cost(estimate))
        if not (estimate.items and call.confirm("Send them?", yes=yes)):
            call.show({"estimate": estimate, "replacements": []}, "Nothing was sent.")
            return 0
        with progress_bar() as progress:
            result = memory.curator.reconcile(model=model, progress=progress)
    return conclude(call, result, replies.reconciled(result))


@command
@click.argument("id_", metavar="[ID]", required=False)
@click.option("--verdict", metavar="NAME", help="The last one of this kind, such as drop or distill.")
@_seen
def undo(call: Call, id_: str | None, verdict: str | None, seen: str | None) -> None:
    """Take back the last verdict, such as an edit or a drop; with ID, the last one on that item."""
    from memflush.curation.audit import ChangedError
    from memflush.frontends.cli import listing

    with call.memory() as memory:
        try:
            ruling = memory.curator.undo(id_, seen, action=verdict)
        except ChangedError as error:
            now = _agreed_to_replace(call, error)
            # As an edit, so that the person's text can be had back.
            ruling = memory.curator.judge(now.id, "edit", error.wanted, version=now.version)
            call.show(ruling, f"{listing.item(ruling.item)}\n`memflush undo` brings your text back.")
            return
    is_back = ruling.action == "reinstate" and ruling.item.status == "live"
    said = f"Undid the {'replacement' if is_back else ruling.action}. {ruling.notice}".strip()
    call.show(ruling, said if ruling.action == "distill" else f"{said}\n{listing.item(ruling.item)}")


@command
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option(
    "--apply", "--yes", "-y", is_flag=True, help="Make the changes. Without it they are only shown."
)
def distill(call: Call, ids: tuple[str, ...], apply: bool) -> None:
    """Propose what deserves MEMORY.md or a topic file, as a diff; with IDs, only that part of the plan.

    It writes only inside its own marked section, and keeps MEMORY.md under 100 lines.
    """
    from memflush.frontends.cli import listing

    with call.memory() as memory:
        result = memory.curator.distill(apply=apply, only=ids or None)
    call.show(result, listing.distillation(result))


@command
@_yes
@_dry_run
def tidy(call: Call, yes: bool, dry_run: bool) -> None:
    """Clean up: drop duplicates, archive notes older than 30 days, and list what needs your eye."""
    from memflush.frontends.cli import listing

    with call.memory() as memory:
        plan = memory.curator.survey()
        call.tell(listing.tidying(plan), plan)
        agreed = plan.changes_something and not dry_run and call.confirm("Make these changes?", yes=yes)
        if agreed:
            memory.curator.tidy(plan)
        # --yes agrees only to what is certain.
        overdue = [] if yes or dry_run or call.as_json else [task.id for task in plan.long_overdue]
        with suppress(click.Abort):
            if overdue and click.confirm("Close what is long overdue?", err=True):
                agreed = bool(memory.curator.judge_all(overdue, "resolve"))
    call.show(asdict(plan) | {"applied": agreed}, "Done." if agreed else "Nothing was changed.")


@command
@click.argument("ids", metavar="[ID]...", nargs=-1)
@click.option("--session", metavar="KEY", multiple=True, help="Forget a whole session, by its key or id.")
@click.option("--phrase", metavar="TEXT", multiple=True, help="Forget these words, wherever they are.")
@click.option("--project", metavar="NAME", multiple=True, help="Forget a project's items and its topic file.")
@_yes
@_dry_run
def forget(call: Call, ids: tuple[str, ...], yes: bool, dry_run: bool, **named: tuple[str, ...]) -> None:
    """Remove items, sessions, phrases or projects from the notes, the journal and the index, for good."""
    from memflush.frontends.cli import listing

    with call.memory() as memory:
        plan = memory.curator.erasure(item=ids, **named)
        call.tell(listing.erasure(plan), plan)
        agreed = not (dry_run or plan.is_empty) and call.confirm("Forget this? It cannot be undone.", yes=yes)
        remains = memory.curator.forget(plan) if agreed else None
    result = {
        "forgotten": agreed,
        "items": plan.items,
        "lines": len(plan.lines) + len(plan.cut_lines),
        "messages": len(plan.erased_messages) + len(plan.cut_messages),
        "files": plan.files,
        "shared": [item.id for item in plan.shared],
        "look_alikes": plan.look_alikes,
        "alike_messages": len(plan.alike_messages),
        "revived": [item.id for item in plan.revived],
        "copies_that_remain": plan.copies_that_remain,
        "still_found_in": remains.found_in if remains else [],
    }
    call.show(result, listing.remaining(plan, remains) if remains else "Nothing was changed.")


def _judge(call: Call, ids: tuple[str, ...], action: str) -> None:
    from memflush.curation.verdicts import Action

    with call.memory() as memory:
        rulings = memory.curator.judge_all(ids, Action(action))
    _show_rulings(call, rulings)


def _agreed_to_replace(call: Call, error: "ChangedError") -> "AuditedItem":
    """Show both texts, and ask. No flag answers for the person."""
    if not (error.now and error.wanted) or error.now.status == "dropped":
        raise error
    call.tell(f"The notes now say: {error.now.text}\nThis would write:  {error.wanted}")
    with suppress(click.Abort):
        if click.confirm("Replace what the notes say?", err=True):
            return error.now
    raise error


def _show_rulings(call: Call, rulings: "list[Ruling]", *details: str) -> None:
    from memflush.frontends.cli import listing

    items = [ruling.item for ruling in rulings]
    notices = [ruling.notice for ruling in rulings if ruling.notice]
    hint = f"`memflush undo` takes {'the last' if len(items) > 1 else 'it'} back."
    call.show(items, "\n".join([*map(listing.item, items), *details, *notices, hint]))


COMMANDS = [
    keep,
    edit,
    drop,
    resolve,
    promote,
    pin,
    unpin,
    reinstate,
    cues,
    reconcile,
    undo,
    distill,
    tidy,
    forget,
]
