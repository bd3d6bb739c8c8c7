"""Whether a value that stands where a secret could stand is one."""

import re

Span = tuple[int, int]

REDACTED = "[redacted]"

_JUDGED_LENGTH = 200
"""The start of a value tells what it is."""

_REFERENCE = re.compile(
    r"""\$[{(] | \$[A-Z_][A-Z0-9_]*\b(?![!@#%^&*]) | \$[a-z_]+(?:[A-Z][a-z]+)*\b(?![!@#%^&*]) | \$\d$
    | \#?\{.*\} | \{\{ | <.*> | <[a-z%=] | \[.*\]$ | %\w+%$ | %[(sv] | !(?:secret|vault|env|ref)\b
    | (?:env|file|vault|op|arn|ssm|secretref): | (?:process\.env|os\.environ)\b | -----BEGIN""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"""\[redacted | x{4} | \*{3} | •{3} | \.{3} | … | ^x+$ | ^[\W_]*$
    | (?<![a-z])your(?:[\W_]|api|key|token|pass|secret) | [_-]here$ | example | placeholder
    | ^(?:change|replace)[_ -]?(?:me|this|with) | ^(?:dummy|fake|mock|sample|insert|paste)(?![a-z0-9])
    | ^(?:my|some|test|the|new|old)?[_-]?(?:api[_-]?)?(?:key|token|secret|pass|password|pwd)$
    | ^(?:null|none|nil|undefined|true|false|yes|no|on|off|todo|tbd|n/a|redacted|hidden|unset)$""",
    re.VERBOSE | re.IGNORECASE,
)
_VARIABLE_NAME = re.compile(r"[A-Z]+\d?(?:_[A-Z]+\d?)+")
_LOCATION = re.compile(
    r"""(?:~|\.\.?)/ | /[a-z.][a-z0-9_.-]*(?:/|$) | /(?:Users|Library|Volumes)/ | [A-Za-z]:\\ | [a-z+]+://
    | [\w./-]+\.(?:pem|key|crt|p12|pub|txt|md|json|ya?ml|toml|env|conf|kdbx|py|[jt]sx?|go|rs|sh)(?::\d+)*$""",
    re.VERBOSE,
)
_CODE = re.compile(
    r"[&*!@:]?[A-Za-z_$][\w$]*(?:(?:[?!]?\.|->|::)[A-Za-z_$][\w$]*)+!?$|[\w$.:]+(?:[(\[]|<[A-Za-z]+[>,])"
)
_IDENTIFIER = re.compile(r"[&*]?_*[A-Za-z][a-z]*(?:[A-Z][a-z]+|[A-Z]{2,4}|_[a-z]+|32|64|256)+|_[a-z]+")
_DIGEST = re.compile(r"(?:0x)?[0-9a-f]{7,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_TERM = re.compile(
    r"(?:sha|md|aes|rsa|[ehr]s|utf|base|argon|pbkdf|wpa|oauth|ed|x|v|win|ios|ipv|u?int|py|python)-?[\d.]+[a-z]{0,2}"
    r"|[12](?:password|fa)|[\d.]+-?(?:[kmg]b?|ghz|g|bits?|chars?|characters?|digits?|days?|[ap]m|st|nd|rd|th)"
    r"|\d{4}-\d\d-\d\d\S*|\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?|[\w.+-]+@[\w-]+(?:\.[a-z]{2,})+",
    re.IGNORECASE,
)


def is_stand_in(value: str) -> bool:
    """A placeholder, or something that says where the secret is kept."""
    value = value[:_JUDGED_LENGTH]
    return bool(
        _PLACEHOLDER.search(value)
        or _REFERENCE.match(value)
        or _VARIABLE_NAME.fullmatch(value)
        or _LOCATION.match(value)
    )


def is_code(value: str) -> bool:
    """An expression or a compound identifier, such as `config.password` or `userPassword`."""
    value = value[:_JUDGED_LENGTH]
    return bool(_CODE.match(value) or _IDENTIFIER.fullmatch(value[:40])) and not looks_generated(value)


def is_digest(value: str) -> bool:
    """A hash or a UUID, which is a secret only if its name leaves no doubt."""
    return bool(_DIGEST.fullmatch(value))


def looks_generated(value: str) -> bool:
    """Random text switches between digits, capitals and small letters far more often than words do."""
    value = value[:_JUDGED_LENGTH]
    pieces = _PIECE.findall(value)
    letters = sum(map(len, pieces))
    switches = len(pieces) - len(re.findall(r"[A-Za-z\d]+", value))
    return letters >= 8 and switches >= 3 and (switches * 5 >= letters or is_digest(value))


def looks_chosen(value: str) -> bool:
    """A password as people make them up: letters with digits or symbols, and no known term or address."""
    value = value[:_JUDGED_LENGTH]
    return (
        len(value) >= 5
        and any(map(str.isalpha, value))
        and bool(re.search(r"[\d@#$%^&*+]|![^!]", value))
        and not _TERM.fullmatch(value)
    )
