"""Other people's tools, one module each. The core asks for them by name, and only when they are used."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from memflush.errors import InputError


def load(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")


def require(package: str, *, extra: str) -> ModuleType:
    """An optional package, or an error with the command that installs it."""
    if find_spec(package) is None:
        raise InputError(
            f"This needs the `{extra}` extra. In memflush's checkout, run: pip install '.[{extra}]'"
        )
    return import_module(package)
