"""The `memflush` command. Each module imports what it needs only when its command runs."""

import click

from memflush.frontends.cli import (
    audit,
    curate,
    doctor,
    exchange,
    flush,
    items,
    loops,
    search,
    serve,
    setup,
    team,
)
from memflush.frontends.cli.common import HELP, Commands
from memflush.version import __version__


@click.group(cls=Commands, context_settings=HELP)
@click.version_option(__version__, prog_name="memflush")
def main() -> None:
    """Save what was decided before the context is lost, and find it again.

    \b
    Each command has its own --help, and takes --workspace, --config, --agent and --json.
    Exit codes: 0 done; 1 work failed and stays pending; 2 bad input or settings.
    """


for module in (audit, curate, doctor, exchange, flush, items, loops, search, serve, setup, team):
    for command in module.COMMANDS:
        main.add_command(command)
