"""What a cue can say, and the notation of the lists.

Phrases are separated by commas. In a phrase, `*` is any ending of a word, `…` is a few words of the same
clause, `#` is a number, `(a|b)` is a choice, `^` is the start of a clause (after fillers such as "ok so")
and `$` is its end. An apostrophe may be left out, as people do.
"""

import re
from enum import Enum, auto


class Cue(Enum):
    # What is worth keeping
    DECISION = auto()
    RULE = auto()
    """A limit stated outright."""
    OPEN_QUESTION = auto()
    PREFERENCE = auto()
    STANDING = auto()
    """Holds beyond this moment, which turns a request into a preference."""
    CORRECTION = auto()
    REBUKE = auto()
    """Tells the agent to behave differently."""
    OUTCOME = auto()
    # What points that way
    MODAL = auto()
    PLAN = auto()
    DUTY = auto()
    """Says who sees to something."""
    STATE = auto()
    PERSONAL = auto()
    PROFILE = auto()
    """Health, diet, names and the like, which matter however casually they come up."""
    DATE = auto()
    QUANTITY = auto()
    REASON = auto()
    # What is not worth keeping
    QUESTION = auto()
    REQUEST = auto()
    HYPOTHETICAL = auto()
    PASSING = auto()
    """Moods, verdicts, the weather, and what is going on just now."""
    JEST = auto()
    LATELY = auto()
    """Today or just now, which dates news as often as it dates trivia."""
    # How turns and sentences hang together
    PROPOSAL = auto()
    ACCEPTANCE = auto()
    ASSENT = auto()
    """A bare yes, which accepts only what was asked."""
    REJECTION = auto()
    RETRACTION = auto()
    DONE = auto()
    """The assistant reports a lasting result."""
    NOTING = auto()
    """The words of "remember this" itself."""
    FIRST = auto()
    SECOND = auto()
    THIRD = auto()
    DEPENDENT = auto()
    """Leans on the sentence before."""
    FILLER = auto()


_BREAKS = ",.;:!?，。；：！？—–"
_NOTATION = {
    "*": r"\w*",
    "…": f"[^{_BREAKS}]{{0,40}}?",
    "#": r"\d+",
    "(": "(?:",
    ")": ")",
    "|": "|",
    "'": "'?",
    "$": rf"(?=\s*(?:[{_BREAKS})]|$))",
}


def compile_phrases(phrases: str, *, fillers: str, spaced: bool) -> re.Pattern[str]:
    """One pattern for a list. `spaced` says that the language sets its words apart."""
    listed = _split(phrases)
    anywhere = _choice([phrase for phrase in listed if not phrase.startswith("^")])
    opening = _choice([phrase[1:] for phrase in listed if phrase.startswith("^")])
    before, after, space = (r"(?<![\w'])", r"(?![\w'])", " ") if spaced else ("", "", " ?")
    clause_start = rf"(?:^\W{{0,4}}|[{_BREAKS}] ?| - )(?:{_choice(_split(fillers))}{space}){{0,3}}"
    return re.compile(f"(?:{before}{anywhere}|{clause_start}{opening}){after}")


def _split(phrases: str) -> list[str]:
    return sorted((" ".join(phrase.split()) for phrase in phrases.split(",")), key=len, reverse=True)


def _choice(phrases: list[str]) -> str:
    patterns = ("".join(_NOTATION.get(sign) or re.escape(sign) for sign in phrase) for phrase in phrases)
    return f"(?:{'|'.join(patterns) or '(?!)'})"
