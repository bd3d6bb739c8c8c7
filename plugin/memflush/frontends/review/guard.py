"""Who may talk to the review server. Any web page and any local user can reach a loopback port."""

import re
from dataclasses import dataclass
from hmac import compare_digest

_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::[0-9]{1,5})?", re.IGNORECASE)

HEADERS = {
    # With Trusted Types and no policy, the browser refuses to parse any string as HTML.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
        " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
        " require-trusted-types-for 'script'; trusted-types 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Knock:
    """What a request says of itself."""

    method: str
    path: str
    host: str | None
    origin: str | None


def refusal(knock: Knock, token: str) -> str | None:
    """Why the request is turned away, or None.

    The token is the first part of every path, and not a cookie, which all ports of a host would share.
    """
    # A foreign name that resolves to 127.0.0.1 would make its page same-origin with ours.
    # Any port will do, as an SSH tunnel may have another.
    if not _LOOPBACK.fullmatch(knock.host or ""):
        return "The review page answers only at 127.0.0.1 and localhost."
    if knock.origin != f"http://{knock.host}" and (knock.origin or knock.method != "GET"):
        return "The request did not come from the review page."
    if not compare_digest(split(knock.path)[0].encode(), token.encode()):
        return "Open the whole address that `memflush review` printed. It is new at each start."
    return None


def split(path: str) -> tuple[str, str | None]:
    """A path's token, and the name after it. None if the slash between them is missing."""
    token, slash, name = path.partition("?")[0].removeprefix("/").partition("/")
    return token, name if slash else None
