"""`memflush mcp` and `memflush watch`."""

import click

COMMANDS: list[click.Command] = []
