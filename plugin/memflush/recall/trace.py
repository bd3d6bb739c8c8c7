"""What a recall came to, and how."""

from dataclasses import dataclass, field

from memflush.recall.gate import Gate
from memflush.recall.select import Assessment
from memflush.search.hit import Found, Hit, distinct


@dataclass
class Trace:
    """Filled in as the steps run, so that at the deadline it holds all that has been done."""

    gate: Gate
    in_context: int = 0
    """How many matches were left out because the agent can still see them."""
    corrections: list[Hit] = field(default_factory=list)
    """Of what stands in the system prompt. They need no judge."""
    rules: list[Assessment] = field(default_factory=list)
    """What the rule lane found to apply, the closest first."""
    timely: list[Hit] = field(default_factory=list)
    """What is due, planned or was said on the days that the prompt names."""
    gathered: list[Found] = field(default_factory=list)
    later: dict[str, Hit] = field(default_factory=dict)
    """By the id of a candidate, a later item that may disagree with it."""
    judge: str = ""
    verdicts: list[Assessment] = field(default_factory=list)
    """The judge's assessments of the first of `gathered`."""
    notices: list[str] = field(default_factory=list)
    """What had to be done without, and why."""
    timed_out: bool = False
    milliseconds: int = 0

    @property
    def candidates(self) -> list[Hit]:
        """Of all lanes, each once."""
        found = [*self.gathered, *(rule.found for rule in self.rules)]
        return distinct([*self.timely, *(each.hit for each in found)])


@dataclass(frozen=True)
class Brief:
    text: str
    """Empty when nothing would help."""
    hits: list[Hit]
    trace: Trace
