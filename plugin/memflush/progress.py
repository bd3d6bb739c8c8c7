"""How long work says how far it has got."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called with the name of a step, how much of it is done, and how much there is."""


def unreported(step: str, done: int, total: int) -> None:
    pass
