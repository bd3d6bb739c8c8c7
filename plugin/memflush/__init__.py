"""memflush saves what was decided before the context is lost, and gives it back when it helps."""

from typing import TYPE_CHECKING

from memflush.errors import InputError, MemflushError
from memflush.version import __version__

if TYPE_CHECKING:
    from memflush.memory import Memory

__all__ = ["InputError", "MemflushError", "Memory", "__version__"]


def __getattr__(name: str) -> object:
    # On first use, so that `memflush --help` starts at once.
    if name == "Memory":
        from memflush.memory import Memory

        return Memory
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
