"""`memflush remember` and `memflush list`."""

from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING, Any

import click

from memflush.frontends.cli.common import DAY, Call, command
from memflush.notes.item import Kind
from memflush.text import count

if TYPE_CHECKING:
    from memflush.curation.audit import AuditedItem

_KINDS = click.Choice([kind.value for kind in Kind])
_ANY = "any"


@command
@click.argument("words", metavar="TEXT", nargs=-1, required=True)
@click.option("--kind", type=_KINDS, default="fact", help="A constraint or a preference is a standing rule.")
@click.option("--project", metavar="NAME", default="", help="The one project in which it holds.")
@click.option("--until", type=DAY, help="The last day on which it holds.")
@click.option("--due", type=DAY, help="When a task is due.")
@click.option("--message", metavar="KEY", help="The message that it rests on, as search prints it.")
def remember(call: Call, words: tuple[str, ...], kind: str, **details: Any) -> None:
    """Save one statement, in your own words."""
    with call.memory(fills=True) as memory:
        finding = memory.curator.add(" ".join(words), kind, **details)
    line = f"{finding.id}  {finding.kind.replace('_', ' ')}: {finding.text}"
    saved = f"Saved. `memflush drop {finding.id}` takes it out."
    call.show(finding, f"{line}\n{saved if finding.verdict == 'written' else 'That is in memory already.'}")


@command
@click.option("--kind", type=_KINDS, help="Only items of this kind.")
@click.option("--project", metavar="NAME", help='Only this project\'s, or "" for those of no project.')
@click.option(
    "--status",
    metavar="STATUS",
    default="live",
    help=f"live (the default), held, expired, replaced, resolved, dropped or {_ANY}.",
)
@click.option("--since", metavar="WHEN", help='Only what was said from then on: a day, or "last week".')
@click.option("--until", type=DAY, help="Only what was said up to this day.")
def list_(
    call: Call, kind: str | None, project: str | None, status: str, since: str | None, until: date | None
) -> None:
    """List what is remembered, kind by kind."""
    with call.memory() as memory:
        state = None if status == _ANY else status
        items = memory.items(kind=kind, project=project, status=state, since=since, until=until)
        today = memory.store.now().date()
    nothing = "No item matches. `memflush status` shows what is not flushed yet."
    call.show(
        items, "\n".join([*_by_kind(items, today), f"{count(len(items), 'item')}." if items else nothing])
    )


def _by_kind(items: "list[AuditedItem]", today: date) -> Iterator[str]:
    from memflush.audience import PRIVATE
    from memflush.curation.inventory import ItemState, state_of

    for kind in Kind:
        if of_kind := [item for item in items if item.kind is kind]:
            yield f"{kind.replace('_', ' ').capitalize()}s"
            for item in of_kind:
                state = state_of(item.status, item.held, item.until, today)
                notes = [state is not ItemState.LIVE and state, item.chat != PRIVATE and f"in {item.chat}"]
                aside = ", ".join(note for note in notes if note)
                yield f"  {item.id}  {item.day}  {f'({aside}) ' if aside else ''}{item.text}"
                yield from (f"{' ' * 12}Another copy of its line says: {text}" for text in item.other_texts)
            yield ""


COMMANDS = [remember, list_]
