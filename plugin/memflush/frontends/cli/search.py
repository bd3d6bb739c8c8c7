"""`memflush index` and `memflush search`."""

from pathlib import Path
from textwrap import indent

import click

from memflush.frontends.cli.common import FILE, Call, command, progress_bar


@command
@click.argument("files", metavar="[FILE]...", nargs=-1, type=FILE)
def index(call: Call, files: tuple[Path, ...]) -> None:
    """Make the notes, OpenClaw's sessions and the given transcripts searchable.

    Calls no chat model, and writes no note.
    """
    from memflush.frontends.display import count

    with call.memory() as memory, progress_bar() as progress:
        result = memory.index(*files, progress=progress)
    found = result.searchable
    text = f"Searchable: {count(found.files, 'note file')} and {count(found.messages, 'message')}."
    if result.broken_lines:
        text += f" Left out: {count(result.broken_lines, 'broken line')}."
    call.show(result, text)


@command
@click.argument("query")
@click.option("--limit", type=click.IntRange(min=1), help="The most hits to show.")
def search(call: Call, query: str, limit: int | None) -> None:
    """Search the notes and conversations."""
    from memflush.frontends.display import origin

    with call.memory() as memory:
        hits = memory.search(query, limit)
    text = "\n\n".join(f"{origin(hit)}\n{indent(hit.text, '  ')}" for hit in hits)
    call.show(hits, text or "Nothing matches.")


COMMANDS = [index, search]
