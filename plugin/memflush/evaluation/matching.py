"""Whether a written item keeps a labelled one. It compares places, values and words, and no meaning."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, tzinfo
from itertools import pairwise

from memflush.language.terms import FUNCTION_WORDS, fold, is_unspaced, subject_words, terms_of, tokens_of
from memflush.language.values import Mention, mentions_in, names_in
from memflush.message import Message, Role
from memflush.models.rules.cues import lexicon_for
from memflush.models.rules.replies import accepted_proposal
from memflush.models.rules.worth import Occupation

_SHARE_AT_SOURCE = 1 / 3
_SHARE_ELSEWHERE = 2 / 3
_FEWEST_ELSEWHERE = 3
_SHARE_OF_CHARACTERS = 2 / 3


@dataclass(frozen=True)
class Written:
    text: str
    line: int
    """Where in the transcript its quote stands."""
    quote: str = ""


@dataclass(frozen=True)
class Summary:
    """A label in an annotator's own words, with the lines that it sums up."""

    kind: str
    text: str
    lines: frozenset[int]

    def is_met_by(self, item: Written, labels: Sequence["Label"] = ()) -> bool:
        wanted = _subject_of(self.text)
        shared = len(wanted & _subject_of(item.text))
        # The line alone is too little: one turn of a meeting may settle several things.
        if item.line in self.lines:
            return shared >= max(_SHARE_AT_SOURCE * len(wanted), 1)
        return shared >= max(_SHARE_ELSEWHERE * len(wanted), _FEWEST_ELSEWHERE)


@dataclass(frozen=True)
class QuotedLabel:
    """A label in the conversation's words."""

    kind: str
    text: str
    needles: tuple[str, ...] = ()
    """Spellings of the part that matters. With none, every value of the quote does."""
    lines: frozenset[int] = frozenset()
    """Where an item that keeps it may rest."""
    said: str = ""
    """The text of those lines."""
    conversation: str = ""
    day: date = date.min

    def placed_in(self, dialogue: Sequence[Message], zone: tzinfo) -> "QuotedLabel":
        holders = [message for message in dialogue if letters(self.text) in letters(message.text)]
        if not (holders and letters(self.text)):
            return self
        agreed = [pair for pair in pairwise(dialogue) if set(pair) & set(holders) and _is_agreement(*pair)]
        sources = [*holders, *(message for pair in agreed for message in pair)]
        return replace(
            self,
            lines=frozenset(message.line for message in sources),
            said="\n".join(message.text for message in sources),
            conversation="\n".join(message.text for message in dialogue),
            day=holders[0].at.astimezone(zone).date(),
        )

    def is_met_by(self, item: Written, labels: Sequence["Label"] = ()) -> bool:
        if not self.lines:  # the quote is in no message
            return self._has_needle(item)
        rivals = [label for label in labels if label is not self and item.line in label.lines]
        return (
            item.line in self.lines
            and self._has_numbers_and_days(item)
            and self._has_names(item)
            and (self._has_needle(item) or self._is_subject_of(item, rivals))
        )

    def _has_needle(self, item: Written) -> bool:
        return any(letters(needle) in letters(item.text) for needle in self.needles)

    def _has_numbers_and_days(self, item: Written) -> bool:
        """A value outside the needle may be left out, but no other may stand in its place."""
        wanted, held = self._values(self.text), mentions_in(item.text, self.day)
        missing = [value for value in wanted if not _is_among(value, held)]
        in_needles = [value for needle in self.needles for value in self._values(needle)]
        vital = [value for value in wanted if _is_among(value, in_needles)]
        if not vital and (in_needles or not self.needles):
            vital = wanted
        said = mentions_in(self.said, self.day)
        unsaid = {value.is_day for value in self._values(item.text) if not _is_among(value, said)}
        return not any(value in vital or value.is_day in unsaid for value in missing)

    def _has_names(self, item: Written) -> bool:
        names = {name for name in names_in(self.text) if not _is_named(name, item.text)}
        unsaid = [name for name in names_in(item.text) if not _is_named(name, self.said)]
        if not self.needles or self._has_needle(item):
            return not (names and (unsaid or not self.needles))
        # A needle may be a name that no capital marks: one typed in a hurry, or in a script without case.
        invented = [name for name in unsaid if not _is_named(name, self.conversation)]
        return any(
            not any(_is_named(name, needle) for name in names)
            and not any(name.isascii() == needle.isascii() for name in invented)
            and (not is_unspaced(needle) or _share(set(needle), set(item.text)) >= _SHARE_OF_CHARACTERS)
            for needle in self.needles
        )

    def _is_subject_of(self, item: Written, rivals: Sequence["Label"]) -> bool:
        """A message may say several things. An item is about the closest, and any other that it retells."""
        closeness = _closeness(self.text, item)
        if closeness and all(_closeness(rival.text, item) < closeness for rival in rivals):
            return True
        theirs = "\n".join(rival.text for rival in rivals)
        own_values = [
            value for value in self._values(self.text) if not _is_among(value, self._values(theirs))
        ]
        own_words = subject_words(self.text) - subject_words(theirs)
        return (
            any(_is_among(value, self._values(item.text)) for value in own_values)
            or _share(own_words, subject_words(item.text)) >= _SHARE_ELSEWHERE
        )

    def _values(self, text: str) -> list[Mention]:
        return [mention for mention in mentions_in(text, self.day) if mention.is_exact]


Label = QuotedLabel | Summary


def letters(text: str) -> str:
    return "".join(filter(str.isalnum, fold(text)))


def _is_agreement(offer: Message, answer: Message) -> bool:
    return (offer.role, answer.role) == (Role.ASSISTANT, Role.USER) and bool(
        accepted_proposal(offer.text, answer.text, lexicon_for(answer.text), Occupation.PLANNING)
    )


def _is_among(value: Mention, others: Sequence[Mention]) -> bool:
    return any(not value.readings.isdisjoint(other.readings) for other in others)


def _is_named(name: str, text: str) -> bool:
    return set(terms_of(name)[0]) <= set(terms_of(text)[0]) or (is_unspaced(name) and name in text)


def _closeness(label: str, item: Written) -> float:
    wanted = subject_words(label)
    return _share(wanted, subject_words(item.text)) + _share(wanted, subject_words(item.quote))


def _share(wanted: set[str], held: set[str]) -> float:
    return len(wanted & held) / max(len(wanted), 1)


def _subject_of(text: str) -> set[str]:
    # AMI's transcripts spell LCD as L_C_D_, and its summaries do not.
    tokens = tokens_of(text.replace("_", "").casefold())
    return set(terms_of(" ".join(token for token in tokens if token not in FUNCTION_WORDS))[0])
