"""Where things stand, as Markdown that a colleague could be sent. It calls no model."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from memflush.audience import Viewer, is_direct
from memflush.errors import InputError
from memflush.language import language_of
from memflush.language.timeframes import first_day_of
from memflush.notes.format import WORDING, project_name, statement_in, with_project
from memflush.notes.item import LOOPS, Item, Kind
from memflush.notes.markdown import escape
from memflush.recall.agenda import still_open
from memflush.search.units import IndexedItem
from memflush.store import Store


@dataclass(frozen=True)
class Recap:
    markdown: str
    project: str | None
    since: date | None
    items: list[str]
    """The ids of those in it."""


def recap(store: Store, viewer: Viewer, project: str | None, since: date | str | None) -> Recap:
    store.index.refresh_notes()
    entries = store.index.items(viewer)
    if project is not None:
        projects = {name.casefold(): name for name in reversed(store.index.projects(viewer))}
        if (name := projects.get(project_name(project).casefold())) is None:
            known = f"There are: {', '.join(sorted(projects.values()))}." if projects else "None has one yet."
            raise InputError(f"No item has the project {project!r}. {known}")
        project = name
        # An item that only mentions the project may be about something private.
        entries = [entry for entry in entries if entry.item.project.casefold() == name.casefold()]
    # What a guest said in a direct chat is not the owner's to pass on.
    entries = [entry for entry in entries if viewer.chats or not is_direct(entry.item.chat)]
    today = store.now().date()
    if (first := first_day_of(since, today)) and first > today:
        raise InputError(f"A recap looks back, and {first} is still to come.")
    return recap_of(entries, project, first, today)


def recap_of(entries: Sequence[IndexedItem], project: str | None, since: date | None, today: date) -> Recap:
    """`since` narrows all but what is open."""
    news = {e.item.id: e.item for e in entries if e.holds(today) and e.item.day >= (since or date.min)}
    loops = still_open(entries, today)
    changes = [(entry.item, news[entry.successor]) for entry in entries if entry.successor in news]
    wording = WORDING[language_of(" ".join(entry.item.text for entry in entries))]

    def shown(item: Item) -> str:
        return f"{escape(with_project(item.text, '') if project else item.text)} ({item.day})"

    def before(old: Item) -> str:
        text = escape(statement_in(old.text))
        return text if old.kind in LOOPS else f"~~{text}~~"

    settled = [item for item in news.values() if item.kind in (Kind.DECISION, Kind.CONSTRAINT)]
    sections = {
        **{wording.section(kind): [] for kind in (Kind.DECISION, Kind.CONSTRAINT)},
        wording.changes: [f"- {before(old)} → {shown(new)}" for old, new in changes],
        **{wording.section(kind): [] for kind in reversed(LOOPS)},
    }
    for item in [*settled, *loops]:
        sections[wording.section(item.kind)].append(f"- {'[ ] ' * (item.kind is Kind.TASK)}{shown(item)}")
    title = " · ".join(filter(None, [escape(project or ""), f"{since} – {today}" if since else str(today)]))
    parts = [f"## {name}\n\n" + "\n".join(lines) for name, lines in sections.items() if lines]
    ids = dict.fromkeys(item.id for item in [*settled, *(new for _, new in changes), *loops])
    return Recap("\n\n".join([f"# {title}", *parts]) + "\n", project, since, list(ids))
