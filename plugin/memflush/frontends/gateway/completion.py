"""Calling the host's model through the adapter."""

from memflush.frontends.gateway.rpc import Json, Peer, RemoteError
from memflush.models.chat.host import TIMEOUT, HostError

_ABORT_SECONDS = 2
"""How long the adapter may take to report a completion that it aborted."""


def complete(peer: Peer, params: Json, timeout: float) -> Json:
    request = {"params": params, "timeoutMs": round(timeout * 1000)}
    try:
        result: Json = peer.call("complete", request, timeout + _ABORT_SECONDS)
    except RemoteError as error:
        raise HostError(str(error), error.code, error.cause) from None
    except TimeoutError:
        raise HostError(f"the model gave no answer in {timeout:g} s", TIMEOUT) from None
    return result
