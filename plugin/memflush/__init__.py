"""memflush saves what was decided before the context is lost, and gives it back when it helps."""

from importlib import import_module
from typing import TYPE_CHECKING

from memflush.errors import InputError as InputError
from memflush.errors import MemflushError as MemflushError
from memflush.version import __version__ as __version__

if TYPE_CHECKING:
    from memflush.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # On first use, so that `memflush --help` starts at once. Python asks here for submodules too.
        if name[:1].isupper() or name == "__all__":
            return getattr(import_module("memflush.api"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
