"""Another back end, kept at arm's length: it may be slow or down, and the built-in search must not be."""

import logging
from collections.abc import Callable
from contextlib import suppress

from memflush.errors import MemflushError
from memflush.search.backend import Backend, Question
from memflush.search.hit import Found, Hit
from memflush.search.holdings import Holdings
from memflush.search.workers import Deadline, Workers

_PARTING_MS = 10_000

log = logging.getLogger(__name__)


class Outpost:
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
        question: Question,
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
