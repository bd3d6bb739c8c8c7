"""A deadline for a whole call. An HTTP timeout starts again with every byte that trickles in."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from memflush.models.chat import Fault, ModelError

T = TypeVar("T")


def within(seconds: float, model: str, call: Callable[[], T]) -> T:
    """The call's result. After a timeout, the caller must close the client to end the call."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="memflush-model-call", daemon=True).start()
    try:
        return outcome.result(seconds)
    except TimeoutError:
        raise ModelError(Fault.UNAVAILABLE, f"{model}: no answer within {seconds:.0f} s") from None
