"""What all commands share: four options, two forms of output, and the exit codes."""

import functools
import io
import json
import logging
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, is_dataclass
from datetime import date
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from memflush.errors import InputError, MemflushError
from memflush.frontends.cli.groups import write_jobs
from memflush.frontends.pasting import Invocation
from memflush.text import clean

if TYPE_CHECKING:
    from memflush.config.settings import Settings
    from memflush.memory import Memory

FAILED = 1
BAD_INPUT = 2
HELP = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
FILE = click.Path(path_type=Path)


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text!r} is no day in the form YYYY-MM-DD.") from None


DAY = click.types.FuncParamType(_day)
DAY.name = "YYYY-MM-DD"


@dataclass(frozen=True)
class Call:
    workspace: Path | None
    config: Path | None
    agent: str | None
    as_json: bool

    @functools.cached_property
    def invocation(self) -> Invocation:
        return Invocation.of(self.workspace, self.config, self.agent)

    def settings(self) -> "Settings":
        from memflush.config.load import load_settings

        return load_settings(self.workspace, self.config, self.agent)

    def memory(self, *, fills: bool = False) -> "Memory":
        """`fills` is for a command that may start a new workspace. For the others, that is likely a typo."""
        from memflush.config.locations import profile_remedy
        from memflush.memory import Memory

        settings = self.settings()
        if not (fills or settings.workspace.exists()):
            absent = f"the workspace {settings.workspace} does not exist."
            self.warn(f"{absent} {profile_remedy(os.environ)}".rstrip())
        return Memory.of(settings)

    def show(self, value: object, text: str) -> None:
        """Print the result: `value` for programs, or `text` for people."""
        if self.as_json:
            click.echo(json.dumps(value, default=_plain, indent=2))
        elif text:
            self.tell(text, value)

    def tell(self, text: str, about: object = "") -> None:
        """Print for a person, with --json to stderr. A command within the data `about` is no advice."""
        data = json.dumps(about, default=_plain) if "`" in text else ""
        completed = self.invocation.complete(text, lambda command: json.dumps(command)[1:-1] in data)
        click.echo(clean(completed), err=self.as_json)

    def warn(self, text: str) -> None:
        click.echo(clean(f"memflush: {self.invocation.complete(text)}"), err=True)

    def confirm(self, question: str, *, yes: bool) -> bool:
        if yes:
            return True
        try:
            return click.confirm(question, err=True)
        except click.Abort:
            raise InputError("Nobody answered, so nothing was done. Pass --yes to agree.") from None


class _Warnings(logging.Handler):
    def __init__(self, call: Call) -> None:
        super().__init__()
        self._call = call

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):  # a closed stderr must not fail the work that logs
            self._call.warn(self.format(record))


class Commands(click.Group):
    """Sorts its help by job, and keeps the promise of --json for a command line that is refused."""

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        write_jobs(self.commands, formatter)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        ctx.meta["as_json"] = "--json" in takewhile(lambda argument: argument != "--", args)
        with _usage_as_json(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _usage_as_json(ctx):
            return super().invoke(ctx)


@contextmanager
def _usage_as_json(ctx: click.Context) -> Iterator[None]:
    try:
        yield
    except click.UsageError as error:
        if ctx.meta["as_json"]:
            click.echo(json.dumps({"error": error.format_message()}, indent=2))
        raise


def command(function: Callable[..., int | None]) -> click.Command:
    """Make a command of a function that takes a `Call` first and may return an exit code."""

    @functools.wraps(function)
    def run(
        workspace: Path | None, config: Path | None, agent: str | None, as_json: bool, **own: Any
    ) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")  # a pipe on Windows has a legacy code page
        call = Call(workspace, config, agent, as_json)
        logging.basicConfig(format="%(message)s", handlers=[_Warnings(call)], force=True)
        try:
            code = function(call, **own)
        except BrokenPipeError:
            raise  # as after `| head`, which click ends quietly
        except (MemflushError, OSError) as error:
            call.warn(str(error))
            call.show({"error": call.invocation.complete(str(error))}, "")
            code = BAD_INPUT if isinstance(error, InputError) else FAILED
        sys.exit(code or 0)

    made = click.command(function.__name__.rstrip("_"), context_settings=HELP)(run)
    made.params += [
        click.Option(["--workspace"], type=FILE, metavar="DIR", help="The agent's workspace."),
        click.Option(["--config"], type=FILE, metavar="FILE", help="The openclaw.json to read."),
        click.Option(["--agent"], metavar="ID", help="Which agent, if there are several."),
        click.Option(["--json", "as_json"], is_flag=True, help="Print one JSON value."),
    ]
    return made


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None]]:
    """A `(step, done, total)` callback. The bar appears on a terminal once a step has taken a second."""
    from tqdm import tqdm

    bars: dict[str, Any] = {}

    def advance(step: str, done: int, total: int) -> None:
        if step not in bars:
            while bars:
                bars.popitem()[1].close()
            layout = "{desc} {percentage:3.0f}% |{bar}| {remaining} left"
            bars[step] = tqdm(desc=step, total=total, delay=1, leave=False, disable=None, bar_format=layout)
        bars[step].total = max(total, done)
        bars[step].update(done - bars[step].n)

    try:
        yield advance
    finally:
        for bar in bars.values():
            bar.close()


def _plain(value: object) -> object:
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return value.isoformat() if isinstance(value, date) else str(value)
