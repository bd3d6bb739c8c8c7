"""Does the support check keep right items as they are, and stop wrong ones that carry a genuine quote?

python -m benchmarks.support fixtures/support/held-out [--list]
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from memflush.flush.checks import Precedents, check
from memflush.flush.prompt import Material
from memflush.flush.reply import parse_reply
from memflush.journal.records import Disposition, Finding
from memflush.message import OWNER_SPEAKER, Message, Role

SAID_AT = datetime(2026, 3, 3, 9, tzinfo=UTC)
NOTHING_KNOWN = Precedents(lambda text: [], lambda message: [])


def checked(folder: Path) -> Iterator[tuple[str, dict[str, Any], Finding]]:
    """Each file's right items are one reply, and its wrong ones another."""
    for path in sorted(folder.glob("*.json")):
        case = json.loads(path.read_text("utf-8"))
        messages = [
            Message(
                str(at), role, said["text"], SAID_AT, speaker=OWNER_SPEAKER if role is Role.USER else role
            )
            for at, said in enumerate(case["messages"])
            for role in [Role(said["role"])]
        ]
        for side in ("right", "wrong"):
            reply = parse_reply(json.dumps({"items": case.get(side, [])}))
            findings = check(reply, Material(messages), NOTHING_KNOWN, UTC).findings
            yield from ((side, *pair) for pair in zip(case.get(side, []), findings, strict=True))


def stands_as_sent(finding: Finding) -> bool:
    return finding.verdict is Disposition.WRITTEN and not finding.reason


def figures(folder: Path) -> Counter[str]:
    counts: Counter[str] = Counter()
    for side, item, finding in checked(folder):
        group = (
            side
            if side == "wrong"
            else "ordinary"
            if item.get("class", "ordinary") == "ordinary"
            else "awkward"
        )
        counts[group] += 1
        counts[f"{group}, written"] += finding.verdict is Disposition.WRITTEN
        counts[f"{group}, as sent"] += stands_as_sent(finding)
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--list", action="store_true", help="show each item that was misjudged")
    options = parser.parse_args()
    for side, item, finding in checked(options.folder) if options.list else ():
        if stands_as_sent(finding) != (side == "right"):
            print(f"{side} ({item.get('class', 'ordinary')}): {item['text']} → {finding.reason or 'as sent'}")
    for name, count in sorted(figures(options.folder).items()):
        print(f"{name:20}{count:4}")
