"""`memflush review`."""

import click

COMMANDS: list[click.Command] = []
