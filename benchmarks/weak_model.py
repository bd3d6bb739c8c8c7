"""How much of what a model says survives memflush's checks. For any OpenAI-compatible server:

    python benchmarks/weak_model.py http://127.0.0.1:11434/v1 smollm2:1.7b

Each short range of the transcripts is asked once, with no retry. A reply passes if it is items or
NO_FLUSH. An item passes if it follows the schema and a message supports it.
"""

import argparse
import os
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from memflush.config.settings import FlushSettings
from memflush.flush.checks import Precedents, check
from memflush.flush.prompt import Material, build_request
from memflush.flush.reply import parse_reply
from memflush.journal.records import Disposition, Finding
from memflush.message import Entry, Message, Role, Session
from memflush.models.chat import ChatModel
from memflush.models.chat.openai import OpenAIChat
from memflush.models.faults import Fault, ModelError
from memflush.transcripts.openclaw.events import Interpreter, Turn
from memflush.transcripts.openclaw.jsonl import JsonlFile

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures" / "transcripts"
EMPTY_MEMORY = Precedents(similar_notes=lambda text: (), written_from=lambda key: ())


def messages_of(path: Path) -> Iterator[Message]:
    source = JsonlFile(path, Session("", named_by_user=True))
    interpreter = Interpreter(source.session, source.name, frozenset(), datetime.now(UTC))
    turn = Turn()
    for line in source.lines({}):
        for record in line.records:
            events, turn = interpreter.read(record, line.number, line.size, turn)
            yield from (event.message for event in events if isinstance(event, Entry) and not event.skip)


def ranges_of(path: Path, turns: int) -> list[list[Message]]:
    messages = list(messages_of(path))
    starts = [at for at, message in enumerate(messages) if message.role is Role.USER][::turns]
    return [messages[start:end] for start, end in zip(starts, [*starts[1:], None], strict=True)]


def ask(model: ChatModel, material: Material, timeout: float) -> tuple[str, tuple[Finding, ...]]:
    """What kind of reply the model gave, and what became of its items."""
    try:
        completion = model.complete(build_request(material, FlushSettings(timeout_seconds=timeout), UTC))
        reply = parse_reply(completion.text)
    except ModelError as error:
        if error.fault in (Fault.UNAVAILABLE, Fault.MISCONFIGURED):
            raise SystemExit(str(error)) from None
        return f"failed: {error}", ()
    except ValueError as error:
        return f"failed: {error}", ()
    findings = check(reply, material, EMPTY_MEMORY, UTC).findings
    return "items" if findings else "NO_FLUSH", findings


def fate_of(finding: Finding) -> str:
    if finding.verdict is Disposition.WRITTEN and finding.reason:
        return "written in the source's words"
    return f"{finding.verdict}: {finding.reason.partition(':')[0]}".removesuffix(": ")


def report(name: str, outcomes: Counter[str], failing: str) -> None:
    passed = sum(count for outcome, count in outcomes.items() if not outcome.startswith(failing))
    print(f"{name} that pass: {passed} of {outcomes.total()} ({passed / max(outcomes.total(), 1):.0%})")
    for outcome, count in outcomes.most_common():
        print(f"{count:6}  {outcome}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("url", help="the server's base URL; OPENAI_API_KEY is sent if it is set")
    parser.add_argument("model")
    parser.add_argument("transcripts", nargs="*", type=Path, default=sorted(FIXTURES.glob("*.jsonl")))
    parser.add_argument("--turns", type=int, default=3, help="user messages in a range")
    parser.add_argument("--timeout", type=float, default=900, help="seconds for one reply")
    options = parser.parse_args()

    model = OpenAIChat(options.model, {**os.environ, "OPENAI_BASE_URL": options.url})
    replies: Counter[str] = Counter()
    items: Counter[str] = Counter()
    for path in options.transcripts:
        for messages in ranges_of(path, options.turns):
            outcome, findings = ask(model, Material(messages), options.timeout)
            replies[outcome] += 1
            items.update(map(fate_of, findings))
            print(f"{path.name}:{messages[0].line}: {outcome}", flush=True)
            for finding in findings:
                print(f"    [{fate_of(finding)}] {finding.kind}: {finding.text}")
    report("Replies", replies, failing="failed")
    report("Items", items, failing=Disposition.REJECTED)


if __name__ == "__main__":
    main()
