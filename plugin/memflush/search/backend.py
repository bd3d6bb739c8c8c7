"""What search asks of a back end other than the built-in index. One that fails raises a `MemflushError`."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Protocol

from memflush.audience import Viewer
from memflush.config.settings import Settings
from memflush.models.encoders.embedder import Embedder
from memflush.search.hit import Found
from memflush.search.holdings import Holdings, Scope
from memflush.search.scan import Meaning

BUILTIN = "builtin"


@dataclass(frozen=True)
class Site:
    """What an integration's `open_backend` is given. Opening starts nothing and cannot fail."""

    settings: Settings
    holdings: Holdings
    folder: Path
    """Its own, in memflush's state folder. It may not exist yet."""


@dataclass(frozen=True)
class Question:
    text: str
    viewer: Viewer
    count: int
    today: date
    meaning: Meaning | None


@dataclass(frozen=True)
class Published:
    passages: int
    """How many of this workspace's the back end now holds."""
    added: int = 0
    removed: int = 0


@dataclass(frozen=True)
class Condition:
    summary: str
    """A sentence for the owner."""
    is_behind: bool


class Backend(Protocol):
    without_it: str
    """How a notice begins when the built-in search has answered alone."""
    scope: Scope
    """What it keeps a copy of."""

    def prepare(self) -> None:
        """Do whatever is too slow for `gather`."""

    def publish(self) -> Published:
        """Make its copy equal to what holds here. It goes by comparing the two, so repeating it is safe."""

    def has_published(self) -> bool:
        """Whether that was ever done from this state folder."""

    def embed_some(self, embedder: Embedder) -> bool:
        """Give a batch of what is published its vectors, and say whether to call again."""

    def serves(self, viewer: Viewer) -> bool: ...

    def gather(self, question: Question) -> list[Found]:
        """Only what holds today and the viewer may see, likeliest first."""

    def combine(self, built_in: list[Found], own: list[Found]) -> list[Found]: ...

    def examine(self) -> Condition:
        """Try it out, and change nothing that others can see."""

    def close(self) -> None: ...
