"""`memflush recall`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from memflush.frontends.cli.common import Call, command
from memflush.text import one_line, shorten

if TYPE_CHECKING:
    from memflush.curation.trial import Trial

_NOTHING = "Nothing would be recalled. --explain shows why; `memflush fetch` gets models that find more."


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


COMMANDS = [recall]
