"""`memflush import` and `memflush export`."""

import click

COMMANDS: list[click.Command] = []
