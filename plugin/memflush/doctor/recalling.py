"""The links from the index to the agent. Pure: they read the trace of a trial."""

from collections.abc import Callable, Iterator

from memflush.config.settings import Settings
from memflush.doctor.check import Check, fault, ok
from memflush.recall.gate import Signal
from memflush.recall.trace import Brief, Trace
from memflush.search.hit import Hit


def links(brief: Brief, is_it: Callable[[Hit], bool], agent: str, settings: Settings) -> Iterator[Check]:
    """In order, up to the first that is broken. `agent` is the one to whom it was said."""
    trace = brief.trace
    if trace.gate.cue is Signal.OFF:
        yield fault("gate", "Recall is turned off.", "Set recall.enabled to true.")
        return
    if not trace.gate.is_open:
        fix = 'Name the subject, or refer to the past: "Do you remember …?"'
        yield fault("gate", f"Such a prompt starts no search: {trace.gate.cue}.", fix)
        return
    yield ok("gate", f"Such a prompt starts a search: {trace.gate.cue}.")

    rank = next((at for at, found in enumerate(trace.gathered, 1) if is_it(found.hit)), None)
    if rank is None:
        yield _not_gathered(trace, agent, settings)
        return
    yield ok("gathered", f"As candidate {rank} of {len(trace.gathered)}.")
    if any(map(is_it, brief.hits)):
        yield ok("selected", _with_notices(f"By {trace.judge}, so the agent is given it.", trace))
    else:
        yield _not_selected(trace, is_it, settings)


def _not_gathered(trace: Trace, agent: str, settings: Settings) -> Check:
    if agent != settings.agent:
        found = f"It is in the memory of agent {agent}, which agent {settings.agent} does not see."
        return fault("gathered", found, "Write it in MEMORY.md, which the agents of a workspace share.")
    if trace.timed_out and not trace.gathered:
        return _late("gathered", settings)
    return fault(
        "gathered",
        _with_notices("A search for these words does not find it.", trace),
        "Ask in words nearer to the note's. `memflush doctor` shows whether search by meaning works.",
    )


def _not_selected(trace: Trace, is_it: Callable[[Hit], bool], settings: Settings) -> Check:
    verdict = next((verdict for verdict in trace.verdicts if is_it(verdict.found.hit)), None)
    if verdict and not verdict.passed:
        return fault(
            "selected",
            _with_notices(f"The selector, {trace.judge}, judged it of no use for this prompt.", trace),
            "Ask more exactly, or set recall.selector to another. `memflush promote ID` puts an item in "
            "MEMORY.md, which the agent always has.",
        )
    # A model that runs out of time fails just before the deadline, or just after it.
    if verdict is None and (trace.timed_out or trace.milliseconds >= settings.recall.deadline_ms):
        return _late("selected", settings)
    fix = "Ask more exactly, or raise recall.maxHits and recall.maxTokens."
    return fault("selected", _with_notices("Better matches left it no room in the brief.", trace), fix)


def _late(link: str, settings: Settings) -> Check:
    found = f"The deadline of {settings.recall.deadline_ms:g} ms passed first."
    return fault(link, found, "Raise recall.deadlineMs.")


def _with_notices(found: str, trace: Trace) -> str:
    return " ".join([found, *trace.notices])
