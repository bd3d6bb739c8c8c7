"""`memflush index`, `search`, `recall`, `context`, `expand`, `graph` and `eval`."""

from collections.abc import Iterator
from pathlib import Path
from textwrap import indent
from typing import TYPE_CHECKING

import click

from memflush.frontends.cli.common import FILE, Call, command, progress_bar
from memflush.text import one_line, shorten

if TYPE_CHECKING:
    from memflush.curation.trial import Trial
    from memflush.evaluation.questions import Accuracy
    from memflush.recall.context import Context
    from memflush.search.hit import Hit
    from memflush.search.relations.neighbourhood import Neighbourhood


_NOTHING = "Nothing would be recalled. --explain shows why, and `memflush doctor` if a model is missing."


@command
@click.argument("files", metavar="[FILE]...", nargs=-1, type=FILE)
def index(call: Call, files: tuple[Path, ...]) -> None:
    """Make the notes, OpenClaw's sessions and the given transcripts searchable.

    Calls no chat model, and writes no note.
    """
    from memflush.text import count

    with call.memory(fills=True) as memory, progress_bar() as progress:
        result = memory.index(*files, progress=progress)
    found = result.searchable
    text = f"Searchable: {count(found.files, 'note file')} and {count(found.messages, 'message')}."
    if result.broken_lines:
        text += f" Left out: {count(result.broken_lines, 'broken line')}."
    call.show(result, text)


@command
@click.argument("query")
@click.option("--limit", type=click.IntRange(min=1), help="The most hits to show.")
@click.option("--explain", is_flag=True, help="Show what each score is made of.")
def search(call: Call, query: str, limit: int | None, explain: bool) -> None:
    """Search the notes and conversations."""
    from memflush.frontends.display import doubts

    with call.memory() as memory:
        hits = memory.search(query, limit)
    blocks = [*(_hit_text(hit, explain) for hit in hits), *doubts(hits)]
    call.show(hits, "\n\n".join(blocks) or "Nothing matches.")


@command
@click.argument("reference")
@click.option("--reach", type=click.IntRange(0, 1000), default=3, help="How many messages on each side.")
def expand(call: Call, reference: str, reach: int) -> None:
    """Show the messages around an item or a hit.

    REFERENCE is an item's id, a message's key, or a note's PATH:LINE, as search prints them.
    """
    with call.memory() as memory:
        expansion = memory.expand(reference, reach)
    blocks = [
        f"{passage.origin}\n{indent(passage.text, '> ' if passage.is_source else '  ')}"
        for passage in expansion.passages
    ]
    call.show(expansion, "\n\n".join(blocks))


@command
@click.argument("name")
@click.option("--hops", type=click.IntRange(1, 2), default=2, help="With 1, leave out the neighbours' own.")
@click.option("--mermaid", "as_diagram", is_flag=True, help="Print a diagram to paste into a note.")
def graph(call: Call, name: str, hops: int, as_diagram: bool) -> None:
    """Show what the notes connect to a person or a thing, and where they say so."""
    from memflush.search.relations.neighbourhood import mermaid

    with call.memory() as memory:
        found = memory.graph(name, hops)
    if as_diagram:
        diagram = mermaid(found)
        call.show({"mermaid": diagram}, diagram)
    else:
        call.show(found, _edges_text(found))


@command
@click.argument("file", type=FILE)
@click.option("--draft", is_flag=True, help="Write FILE from your notes, for you to reword.")
def eval_(call: Call, file: Path, draft: bool) -> None:
    """Try keywords, hybrid search and recall on your own questions.

    FILE is a JSON list such as [{"question": "Which port?", "expect": "8265"}].
    """
    with call.memory() as memory, progress_bar() as progress:
        if draft:
            cases = memory.draft_questions(file)
            text = f"Drafted {len(cases)} in {file}. They reuse the notes' words: put them as you would ask."
            call.show(cases, text)
        else:
            results = memory.evaluate(file, progress)
            call.show(results, _table(results))


def _hit_text(hit: "Hit", explain: bool) -> str:
    from memflush.frontends.display import citation

    lines = [citation(hit), indent(hit.text, "  ")]
    if hit.via:
        lines[0] += f" · via {hit.via}"
    if explain:
        parts = ", ".join(f"{name} {value:.2f}" for name, value in vars(hit.parts).items() if round(value, 2))
        lines.append(f"  = {hit.score:.2f}: {parts}")
    return "\n".join(lines)


def _edges_text(found: "Neighbourhood") -> str:
    from memflush.frontends.display import origin

    lines = [
        "  " * (edge.hop - 1)
        + " → ".join(filter(None, [edge.subject, edge.verb, edge.object]))
        + f"  ({origin(edge.source)})"
        for edge in found.edges
    ]
    if found.hubs:
        lines.append(f"Named too often to show in full: {', '.join(found.hubs)}.")
    return "\n".join(lines) or "The notes connect nothing to that."


def _table(results: "dict[str, Accuracy]") -> str:
    rows = {
        "": list(results),
        "Useful in the top 5": [
            "-" if each.useful is None else f"{each.useful:.0%}" for each in results.values()
        ],
        "Junk in first place": [f"{each.junk_first:.0%}" for each in results.values()],
        "Median time": [f"{each.median_ms} ms" for each in results.values()],
    }
    lines = [f"{name:20}" + "".join(f"{cell:>10}" for cell in cells) for name, cells in rows.items()]
    return "\n".join([*lines, *(f"Not recalled: {question}" for question in results["selected"].missed)])


@command
@click.argument("prompt")
@click.option("--explain", is_flag=True, help="Show what the gate and the selector did.")
def recall(call: Call, prompt: str, explain: bool) -> None:
    """Show what the agent would be given with a prompt. Often that is nothing."""
    with call.memory() as memory:
        trial = memory.curator.trial(prompt)
    lines = [*(_steps(trial) if explain else trial.notices), trial.brief or _NOTHING]
    call.show(trial, "\n".join(lines))


def _steps(trial: "Trial") -> Iterator[str]:
    yield f"The gate {'opened' if trial.query else 'stayed shut'}, because {trial.cue}."
    if trial.contenders:
        yield f"The selector, {trial.selector}, passes at 0:"
    for contender in trial.contenders:
        margin = "" if contender.margin is None else f"{contender.margin:+.1f}"
        text = shorten(one_line(contender.hit.text), 80)
        yield f"  {contender.fate.replace('_', ' '):<12}{margin:>6}  {text}"
    yield from trial.notices
    if trial.timed_out:
        yield "The deadline cut it short."


@command
@click.argument("prompt", default="")
def context(call: Call, prompt: str) -> None:
    """Show all that a new private session is given with a prompt, and why."""
    with call.memory() as memory:
        given = memory.context(prompt, is_trial=True)
    value = vars(given) | {"brief": given.brief.text, "notices": given.brief.trace.notices}
    call.show(value, "\n".join(_context_lines(given)))


def _context_lines(given: "Context") -> Iterator[str]:
    from memflush.frontends.display import unfitted
    from memflush.tokens import count_tokens

    parts = {
        "standing": ("In the system prompt", given.standing),
        "brief": ("Before the message", given.brief.text),
    }
    for part, (title, text) in parts.items():
        yield f"{title}, {count_tokens(text):,} tokens:" if text else f"{title}: nothing."
        for line in (line for line in given.lines if line.part == part):
            yield f"{line.tokens:>5}  {line.text.removeprefix('- ')}  [{line.reason}]"
    yield from unfitted(given.unfitted, len(given.unfitted))
    yield from given.brief.trace.notices


COMMANDS = [index, search, expand, graph, eval_, recall, context]
