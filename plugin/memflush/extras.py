"""Reaching what is optional: an integration by its name, and a package that an extra installs."""

from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from memflush.errors import InputError


def integration(name: str) -> ModuleType:
    """The core never imports one, so each is loaded only when it is used."""
    return import_module(f"memflush.integrations.{name}")


def require(package: str, *, extra: str) -> ModuleType:
    """An optional package, or an error with the command that installs it."""
    if find_spec(package) is None:
        raise InputError(
            f"This needs the `{extra}` extra. In memflush's checkout, run: pip install '.[{extra}]'"
        )
    return import_module(package)
