"""What every answer to a caller begins with: finding out which conversation they are in."""

import functools
from collections.abc import Callable
from typing import Concatenate, ParamSpec, Protocol, TypeVar

from memflush.errors import InputError
from memflush.service.conversation import Caller, Conversation, conversation_of
from memflush.store import Store


class _HasStore(Protocol):
    store: Store


P = ParamSpec("P")
S = TypeVar("S", bound=_HasStore)
T = TypeVar("T")


def answering(method: Callable[Concatenate[S, Conversation, P], T]) -> Callable[Concatenate[S, Caller, P], T]:
    """Works out the caller's conversation, and survives the loss of the journal."""

    @functools.wraps(method)
    def answer(self: S, caller: Caller, /, *args: P.args, **kwargs: P.kwargs) -> T:
        conversation = conversation_of(caller, self.store.settings)
        return self.store.recovering(lambda: method(self, conversation, *args, **kwargs))

    return answer


def answering_the_owner(
    method: Callable[Concatenate[S, Conversation, P], T],
) -> Callable[Concatenate[S, Caller, P], T]:
    """Like `answering`, and refuses everyone but the owner in private."""

    @functools.wraps(method)
    def answer(self: S, conversation: Conversation, /, *args: P.args, **kwargs: P.kwargs) -> T:
        if not conversation.is_private:
            raise InputError("Only the owner can do that, in a private chat.")
        return method(self, conversation, *args, **kwargs)

    return answering(answer)
