"""The shape of a language's file: all that memflush knows of one language, with no logic.

`Words` have spaces between them. A `Regex` is alternatives with bars between, of which the first that
fits wins; a `<name>` in it stands for a pattern that its reader fills in. What a language lacks is left out.
People mix languages in one sentence, so readers pool each field over all languages.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

Words = str
Regex = str


@dataclass(frozen=True, kw_only=True)
class Dates:
    """Matched against text without case or accents, `days` aside. Tables have commas between their rows."""

    months: Regex = ""  # a table from January; each row opens with the name's stem
    weekdays: Regex  # a table from Monday
    counts: Regex  # a table from one
    spans: Mapping[str, tuple[Regex, ...]]  # of day, week, month and year: its name, this one, the last, …
    ordinal: Regex = ""  # after the number of a day
    of: Regex = ""  # between a day, a month and a year
    numbered_date: Regex = ""  # where months have no names: of <year>, <month> and <day>
    numbered_year: Regex = ""  # a <year> with the word that marks it
    before_month: Regex = ""  # alone, "may" and "march" are verbs
    before_year: Regex = ""
    before_weekday: Regex  # with its space, if it takes one
    before_last_weeks_day: Regex = ""
    latest: Regex = ""  # before "three days", with its space
    ago: Regex  # after "three days"
    uncounted: Regex = ""  # where a span with no count is one: "week ago"
    days: Regex  # one day, as typed, with the language's own <month> stems and <weekday> names


@dataclass(frozen=True, kw_only=True)
class Values:
    """Numbers, days and names. Numbers are in lower case, as `value=form|form`; days match `plain` text."""

    numerals: Words
    scales: Words  # they multiply what stands before them
    hints: Words = ""  # they may stand for a number, and claim none: "both", "noon"
    ambiguous: Regex = ""  # a numeral or scale that is also another word, with what shows that
    point: Regex = ""  # one letter that may stand for a decimal point
    durations: Regex  # a table: minute, hour, day, week, month, year
    hour_marks: Regex  # after the number of an hour
    days_ahead: Regex  # a table from tomorrow
    spans_ahead: Mapping[str, Regex]  # the next week and the next month
    weekend: Regex
    month_end: Regex
    short_weekdays: Regex = ""  # a table from Monday, of further spellings
    day_of_month: Regex  # a <day> with no month
    next: Regex  # beside a weekday, it may put that a week later
    last: Regex  # or a week earlier
    kin: Regex  # a table: mother, father, wife, husband, sister, brother, son, daughter, grandmother
    names: Regex = ""  # where there are no capitals


@dataclass(frozen=True, kw_only=True)
class Stances:
    """How a thing is said: denied, supposed, offered or accepted. In lower case, as whole words."""

    clause_openers: Regex = ""
    no_denials: Regex  # they hold a negation and deny nothing: "don't forget"
    soft_denials: Regex  # they can stand for a negation: "at most", "declined"
    auxiliaries: Words  # between a negation and what it denies
    suppositions: Regex  # what follows one is not so, or not yet
    hedges: Regex  # with one of these, an item does not claim more than a supposition
    offers: Regex  # the assistant proposes, or gives an opinion
    acceptances: Regex
    refusals: Regex  # where they open a reply, as a negation does
    limits: Regex  # a negation that bounds a number
    deferrals: Regex  # the choice is still to be made
    corrections: Regex  # they take back what was said
    changes: Regex  # they say that things are not as they were
    returns: Regex  # they go back to an earlier choice
    asides: Regex  # they change the subject
    epitaphs: Regex  # beside what is struck out, they only say that it is over; in `plain` text


@dataclass(frozen=True, kw_only=True)
class Requests:
    """Requests to remember. Matched against `plain` text; <end> is the end of a clause."""

    stems: Regex  # every request has one, and they are cheap to look for
    lead_ins: Regex = ""  # words of politeness before an imperative
    imperatives: Regex = ""  # a request where it opens a clause
    anywhere: Regex  # a request wherever it stands
    question_ends: Regex = ""  # they make a question without a question mark
    polite: Regex  # a request with one of these holds even as a question


@dataclass(frozen=True, kw_only=True)
class Prompts:
    """What the recall gate looks for. Matched against `plain` text, as whole words."""

    past: Regex
    pointing_back: Regex  # to the turn before
    conjunctions: Regex = ""  # they point back where they open a prompt, and a question may follow
    question_openers: Regex = ""
    question_words: Regex = ""  # they ask wherever they stand

    # A question by time. None of these words is its subject.
    due: Regex  # it asks for deadlines, even with no date
    late: Regex  # for those that have passed
    backlog: Regex  # for all that is open
    agenda: Regex  # it asks what is planned
    chronicle: Regex  # it asks what was said or done
    padding: Regex
    next_one: Regex = ""  # before a weekday
    last_one: Regex = ""
    ends: Mapping[str, Regex]  # of this "week" and this "month"

    # With these, a day stands for a stretch of days. `<when>` is any phrase that names one.
    up_to: Regex
    after: Regex
    since: Regex
    between: Regex


@dataclass(frozen=True, kw_only=True)
class RuleCues:
    """What decides a rule's place in the system prompt. Matched against `plain` text, as whole words."""

    every_reply: Regex  # language, tone and format
    danger: Regex  # health, money, secrets, deleting and sending
    one_task: Regex  # it was never meant to last
    lasting: Regex  # it was, even with one of those: "never, not even just this once"


@dataclass(frozen=True, kw_only=True)
class Secrets:
    """The words around a secret that is told in a sentence, in lower case. `glued` ones need no spaces."""

    cues: Words  # every noun below holds one, and they are cheap to look for
    passphrase: Regex = ""
    password: Regex = ""
    glued_password: Regex = ""
    pin: Regex
    named_key: Regex = ""  # surely a secret
    glued_key: Regex = ""  # the same
    key: Regex = ""  # a secret only if the value looks generated
    spoken: Regex = ""  # the ends of nouns in ASCII that no program has for a name
    links: Regex = ""  # between the noun and the secret
    glued_links: Regex = ""
    asides: Words = ""  # between the link and the secret
    afterwords: Regex = ""  # after the secret, they end the clause
    links_back: Regex = ""  # between a secret and the noun that follows it
    determiners: Regex = ""  # before that noun
    prepositions: Regex  # a place or an owner follows, and not the secret
    topics: Regex = ""  # after the noun, they name something else: "password manager"
    ordinary: Regex = ""  # what is said of a password: "wrong"
    sentence_words: Regex = ""  # a run of words with one of these is no passphrase
    login: Regex = ""  # before "name / password"


@dataclass(frozen=True, kw_only=True)
class Wording:
    """The few words of our own that stand in a note. Notes are read back by them, so they cannot change."""

    sections: str  # one heading for each kind of item, in the kinds' order, with bars between
    why: str
    owner: str
    until: str
    due: str
    answer: str
    changes: str  # a heading of the recap
    replaces: str
    by: str
    project: str
    full_stop: str = "."

    def section(self, kind: Enum) -> str:
        return self.sections.split("|")[list(type(kind)).index(kind)]


@dataclass(frozen=True, kw_only=True)
class Language:
    code: str
    own_letter: Regex = ""  # one that gives the language away
    commonest: Regex = ""  # words that give it away, where no letter does
    neighbours: Words = ""  # common words that give away another language in the same letters
    alphabet: str  # without case or accents, as the body of a character class
    is_spaced: bool = True

    # Search.
    stemmer: str = ""  # Snowball's name for it
    function_words: Words = ""  # they say nothing of a text's subject
    glued_function_words: Regex = ""  # the same, where no spaces set them apart
    irregular: Words = ""  # base:form,form for what a stemmer cannot know

    # The things that a statement names. A verb that is missing here sticks to the name beside it,
    # which still matches in part, so the joints need not be complete.
    joints: Words = ""  # they stand between the things
    joint_forms: Regex = ""  # a word of this form is a joint too
    glued_joints: Regex = ""  # those that are not one word between spaces
    articles: Words = ""  # no part of a name
    times: Words = ""  # no things

    # The flush's checks.
    negations: Words
    conditions: Words  # as a label, they turn what follows
    filler: Words  # two items that differ only in these are the same
    empty_words: Words  # sharing these does not tie an item to its source; compared without accents

    # Talk that says nothing.
    small_talk: str  # with commas between: greetings, thanks, an assistant's empty replies, and padding
    chatter: Words = ""  # they keep a conversation going and name nothing
    glued_chatter: Regex = ""
    wishes: Regex  # in `plain` text: a day or a feast is a subject ("Friday works"), except in these
    laughter: Regex = ""

    dates: Dates
    values: Values
    stances: Stances
    requests: Requests
    prompts: Prompts
    rules: RuleCues
    secrets: Secrets
    wording: Wording
