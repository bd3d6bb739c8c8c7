"""Secrets that their own shape, or the syntax of a protocol, gives away."""

import re
import string
from collections.abc import Callable, Iterator
from typing import NamedTuple

from memflush.redaction.values import Span, is_code, is_stand_in, looks_generated

_VENDOR_KEYS = {
    "OpenAI, Anthropic, OpenRouter, DeepSeek and others": r"sk-[\w-]{20,}",
    "Stripe, ElevenLabs": r"(?:[sr]k_(?:live|test)|sk|whsec)_[A-Za-z0-9]{16,}",
    "GitHub": r"gh[opsur]_\w{20,}|github_pat_\w{22,}",
    "GitLab": r"gl(?:pat|ptt|rt|dt|cbt)-[\w-]{16,}(?:\.\w+)*",
    "Slack": r"(?:xox[a-z]|xapp)-[\w-]{16,}",
    "AWS": r"(?:AKIA|ASIA)[A-Z0-9]{16}(?![A-Za-z0-9])",
    "Google": r"AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{20,}[\w-]|1//0[\w-]{30,}",
    "Alibaba, Tencent": r"(?:LTAI|AKID)[A-Za-z0-9]{16,}",
    "Yandex": r"(?:y[0-3]_|AQVN)[\w-]{30,}",
    "Hugging Face, Groq, Replicate, Fireworks": r"(?:hf|gsk|r8|fw)_[A-Za-z0-9]{20,}",
    "xAI, Perplexity, NVIDIA, Tavily, Cerebras": r"(?:xai|pplx|nvapi|tvly|csk)-[\w-]{24,}",
    "Jina, Pinecone, LangSmith": r"(?:jina|pcsk|lsv2)_[\w-]{30,}",
    "npm, PyPI, Docker, RubyGems": r"npm_[A-Za-z0-9]{30,}|(?:pypi-Ag|dckr_pat_|rubygems_)[\w-]{24,}",
    "DigitalOcean, Netlify, Supabase": r"(?:do[opr]_v1|nfp|sbp|sb_secret)_[\w-]{24,}",
    "Notion, Linear, Figma, Shopify": r"(?:ntn|lin_api|figd|shp(?:at|ss|ca))_[\w-]{30,}|secret_[^\W_]{40,}",
    "Grafana, Sentry, Atlassian": r"(?:glsa_|glc_|sntry[su]_|ATATT)[\w+/=-]{30,}",
    "Tailscale, Postman, Brevo": r"(?:tskey|PMAK|xkeysib)-[\w-]{20,}",
    "Vault, Doppler": r"(?:hv[sb]|dp\.(?:st|pt|sa))\.[\w.-]{20,}[\w-]",
    "SendGrid": r"SG\.[\w-]{16,40}\.[\w-]{16,}",
    "Twilio, Mailgun, Databricks": r"(?:SK|key-|dapi)[0-9a-f]{32}(?![A-Za-z0-9])",
    "Telegram": r"(?:bot)?\d{6,12}:AA[\w-]{30,}",
    "Discord": r"[MNO][\w-]{22,27}\.[\w-]{6}\.[\w-]{27,}",
    "age": r"AGE-SECRET-KEY-1[A-Z0-9]{50,}",
    "JSON Web Token": r"(?<![_-])eyJ[\w-]{8,}+(?:\.[\w-]{2,}+)(?:\.[\w-]++){0,3}",
}
_VENDOR_KEY = re.compile(
    rf"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%(?:20|3D)))(?:{'|'.join(_VENDOR_KEYS.values())})", re.ASCII
)
_KEY_CHARACTERS = string.ascii_letters + string.digits + "_-.:+/="
_TO_MASK = bytes(ord("x" if chr(byte) in _KEY_CHARACTERS else " ") for byte in range(256))
_LONG_RUN = re.compile(b"x" * 20 + b"x*")

_KEY_HEADER = re.compile(
    r"-BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-+| PRIVATE KEY ----|Private-Lines: \d+"
)
# What stands between two lines of a key once it is quoted, escaped, commented or numbered.
_GAP = r"(?:\\{1,4}[nrt]|\d{1,6}(?=[\s:|→])|[^A-Za-z0-9+/\[-]|[+-](?=\s)|-(?!-)){0,80}+"
_KEY_LINE = re.compile(
    rf"""{_GAP} (?:
        (?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{{0,100}}
        | (?P<body> (?:[A-Za-z0-9+/]|\\/){{16,}}+ =*
            | [A-Za-z0-9+/]++ (?: =+ | (?=(?:{_GAP}=\S{{4}})?{_GAP}-{{4}}) ) )
    )""",
    re.VERBOSE,
)


def _is_credential(value: str) -> bool:
    """Tells `Bearer 8f2k…` from "bearer authentication"."""
    return looks_generated(value) or (any(map(str.isdigit, value)) and not is_code(value))


class _Field(NamedTuple):
    cue: str
    pattern: str
    """Matches the lower-case text. Its one group is the secret."""
    accepts: Callable[[str], bool] = bool


_ARGUMENT = r"""["']?([^\s"'`\\]+)"""
_FIELDS = [
    _Field(
        "://", r"""://[^\s:/@"'<>]{0,100}+:(?!\d{1,5}/)([^\s"'<>`/]{1,200}(?:/[^\s"'<>`/@:]{1,60})?)@[\w\[]"""
    ),
    _Field("://", r"://([\w-]{20,200}+)(?::x-oauth-basic|:)?@", looks_generated),
    _Field("@tcp(", r":([^\s:]{1,100})@tcp\("),
    _Field("bearer ", r"bearer +([\w.~+/-]{7,}[\w~+/-]=*)", _is_credential),
    _Field("basic ", r"basic +([a-z0-9+/]{12,}=*)", looks_generated),
    _Field(
        "authorization",
        r"""authorization[\\"'\]]{0,3} ?[:=,] ?[\\"'`]{0,3}"""
        r"(?:bearer|basic|token|bot|apikey|oauth|ntlm|negotiate) +([a-z0-9][\w.~+/:-]{5,}=*)",
    ),
    _Field("hooks.slack.com", r"hooks\.slack\.com/[a-z]+/\w+/\w+/([\w/]{16,})"),
    _Field("/api/webhooks/", r"/api/webhooks/\d+/([\w-]{30,})"),
    _Field("/bot/v2/hook/", r"/bot/v2/hook/([\w-]{30,})"),
    _Field("curl", rf"""curl [^\n|;]{{0,300}}?(?<= )(?:-u ?|--user[ =])["']?[^\s:"']{{1,80}}:{_ARGUMENT}"""),
    _Field("mysql", rf"mysql(?:dump|admin)? [^\n|;]{{0,200}}?(?<= )-p(?!\d{{2,5}}\b){_ARGUMENT}"),
    _Field("sshpass", rf"sshpass +-p ?{_ARGUMENT}"),
    _Field(" login ", rf"(?:docker|podman|az|oc) login [^\n|;]{{0,200}}?(?<= )-p +{_ARGUMENT}"),
    _Field("redis-cli", rf"redis-cli [^\n|;]{{0,200}}?(?<= )-a +{_ARGUMENT}"),
    _Field("identified ", r"identified (?:with \w+ )?by '([^'\n]{1,200})'"),
]
_COMPILED_FIELDS = [(field, re.compile(field.pattern, re.ASCII)) for field in _FIELDS]

_COOKIE_HEADER = re.compile(r"""cookie(?:[\\"']{0,2} ?[:=] ?| )[\\"']{0,2}(?=[\w.-]{1,80}=)""")
_COOKIE = re.compile(r"""(?:; ?)?(?P<name>[\w.-]{1,80})(?:=(?P<value>[^\s;"'`\\]*))?""")
_COOKIE_ATTRIBUTES = {"domain", "path", "expires", "max-age", "samesite", "priority"}


def vendor_keys(text: str, lowered: str) -> Iterator[Span]:
    # Every key is a long run of key characters. Finding those in a mask spares prose the large pattern.
    mask = text.encode("ascii", "replace").translate(_TO_MASK)
    for run in _LONG_RUN.finditer(mask):
        for match in _VENDOR_KEY.finditer(text, *run.span()):
            if _is_real_key(match[0]):
                yield match.start() + (len("bot") if match[0].startswith("bot") else 0), match.end()


def _is_real_key(key: str) -> bool:
    """Not `sk-xxxxxxxx…`, `sk-your-key-here` or `sk-learn-compatible-estimator`."""
    is_words = re.fullmatch(r"(?:[A-Za-z]{1,15}\d{0,2}[_-])+[A-Za-z]{0,15}\d{0,4}", key[:200])
    return not re.search(r"[xX]{8}|0{16}", key) and (not is_words or looks_generated(key))


def private_keys(text: str, lowered: str) -> Iterator[Span]:
    """The body of each key, line by line. It ends where the Base64 does, as the end line may be cut off."""
    position = 0
    while "private" in lowered and (header := _KEY_HEADER.search(text, position)):
        position = header.end()
        previous = None
        while line := _KEY_LINE.match(text, position):
            if line["body"]:
                on_same_line = previous is not None and not {"\n", "\r"} & set(text[position : line.end()])
                previous = (position if on_same_line else line.start("body"), line.end())
                yield previous
            position = line.end()


def protocol_fields(text: str, lowered: str) -> Iterator[Span]:
    """Passwords in URLs, authorization headers, webhooks and the short flags of well-known programs."""
    for field, pattern in _COMPILED_FIELDS:
        if field.cue in lowered:
            for match in pattern.finditer(lowered):
                value = text[slice(*match.span(1))]
                if not is_stand_in(value) and field.accepts(value):
                    yield match.span(1)


def cookies(text: str, lowered: str) -> Iterator[Span]:
    """The values in a cookie header, but for short ones such as `theme=dark`."""
    position = 0
    while header := _COOKIE_HEADER.search(lowered, position):
        position = header.end()
        while cookie := _COOKIE.match(text, position):
            position = cookie.end()
            value = cookie["value"] or ""
            if (
                len(value) >= 8
                and cookie["name"].lower() not in _COOKIE_ATTRIBUTES
                and not is_stand_in(value)
            ):
                yield cookie.span("value")
