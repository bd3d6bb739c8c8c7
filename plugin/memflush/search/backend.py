"""What search asks of a back end other than the built-in index. One that fails raises a `MemflushError`."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Protocol

from memflush.audience import Viewer
from memflush.config.settings import Settings
from memflush.errors import MemflushError
from memflush.models.encoders.embedder import Embedder
from memflush.search.hit import Found, Hit
from memflush.search.index.vectors import Meaning
from memflush.search.live import Holdings, Selection
from memflush.search.workers import Deadline, Workers

BUILTIN = "builtin"

_PARTING_MS = 10_000

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class BackendSite:
    """What an integration's `open_backend` is given. Opening starts nothing and cannot fail."""

    settings: Settings
    holdings: Holdings
    folder: Path
    """Its own, in memflush's state folder. It may not exist yet."""


@dataclass(frozen=True)
class BackendQuery:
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
    scope: Selection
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

    def gather(self, question: BackendQuery) -> list[Found]:
        """Only what holds today and the viewer may see, likeliest first."""

    def combine(self, built_in: list[Found], own: list[Found]) -> list[Found]: ...

    def examine(self) -> Condition:
        """Try it out, and change nothing that others can see."""

    def close(self) -> None: ...


class Outpost:
    """Keeps a back end at arm's length: it may be slow or down, and the built-in search must not be."""

    def __init__(self, backend: Backend, holdings: Holdings) -> None:
        self.backend = backend
        self._holdings = holdings
        self._workers = Workers("backend")  # its own, so that a server that hangs holds up no model
        self._stamp_at_start = holdings.stamp(backend.scope)

    def prepare(self, deadline: Deadline) -> None:
        with suppress(MemflushError, OSError):  # each search that misses it says why
            self._workers.run(self.backend.prepare, deadline)

    def gather(
        self,
        question: BackendQuery,
        built_in: Callable[[], list[Found]],
        leave_out: Callable[[Hit], bool] | None,
        deadline: Deadline,
        notices: list[str],
    ) -> list[Found]:
        """Both look at the same time. The back end gets half of the time, and the selector keeps the rest."""
        if not self.backend.serves(question.viewer):
            return built_in()
        patience = deadline.halfway()
        answer = self._workers.start(lambda: self.backend.gather(question))
        found = built_in()
        try:
            own = patience.wait_for(answer)
        except (MemflushError, OSError) as error:
            reason = "it did not answer in time" if isinstance(error, TimeoutError) else str(error)
            notices.append(f"{self.backend.without_it}: {reason.rstrip('.')}.")
            return found
        kept = [each for each in own if not (leave_out and leave_out(each.hit))]
        return self.backend.combine(found, kept)[: question.count]

    def close(self) -> None:
        """What a command has changed goes out now, as there may be no gateway to see to it.

        A dry run works in a scratch state folder, which has never published, and so sends nothing.
        """
        try:
            has_changed = self._holdings.stamp(self.backend.scope) != self._stamp_at_start
            if has_changed and self.backend.has_published():
                self._workers.run(self.backend.publish, Deadline.after(_PARTING_MS))
        except (MemflushError, OSError) as error:
            reason = str(error).rstrip(".") or "it did not answer in time"
            log.warning(
                "The search back end is behind until the gateway or `memflush publish` runs: %s.", reason
            )
        finally:
            self.backend.close()
            self._workers.close()
