"""How `memflush --help` sorts the commands: by job, the everyday ones first. A new command goes in here."""

from collections.abc import Mapping
from dataclasses import dataclass

import click


@dataclass(frozen=True)
class Job:
    title: str
    commands: str
    """Their names, in the order shown."""
    example: str
    """It can be pasted as it is."""


JOBS = [
    Job("Every day", "search list remember review status doctor", 'search "when do backups run"'),
    Job("See where things stand", "agenda recap questions", 'recap --since "last week"'),
    Job("See what the agent knows", "context recall expand graph audit", 'context "book a table"'),
    Job(
        "Mend an item, by the id that `list` shows",
        "keep edit drop resolve promote pin unpin reinstate undo",
        "undo",
    ),
    Job("Clean up", "distill tidy reconcile cues forget", "tidy --dry-run"),
    Job("Take in conversations", "flush reflush replay index watch", "flush"),
    Job("Move and share", "backup restore import export publish team mcp", "export jsonl memories.jsonl"),
    Job("Measure", "eval score", "eval questions.json --draft"),
    Job("Set up", "install uninstall fetch", "install --dry-run"),
]


def write_jobs(commands: Mapping[str, click.Command], formatter: click.HelpFormatter) -> None:
    width = max(map(len, commands))
    for job in JOBS:
        rows = [(name.ljust(width), commands[name].get_short_help_str(200)) for name in job.commands.split()]
        with formatter.section(job.title):
            formatter.write_dl(rows)
            formatter.write_text(f"{'Example:'.ljust(width)}  memflush {job.example}")
