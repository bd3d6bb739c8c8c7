"""Random faults in up to three gateways at once, while three chats go on.

The seed fixes the chats and the faults. Which thread meets a fault is up to the scheduler.
"""

import shutil
from collections import Counter
from datetime import UTC, datetime

from memflush.database import files_of
from memflush.journal.receipts import FILE_NAME
from tests.builders import Transcript
from tests.desk import Desk
from tests.promises import faults

MINE = b"# 2026-03-01\n\nMy own line.\n"
LOSSES = ("lost folder", "lost journal", "lost index", "damaged journal", "damaged index")

_LATEST_STEP = {"kill": 70, "kill in mid-write": 2, "full disk": 70, "outage": 2, "garbage": 2}
_KINDS = [*_LATEST_STEP, "kill", "kill", "full disk"]
_DAY = 86_400


def trial(folder, chance, wanted):
    """The faults that struck, `wanted` or a few more; how many copies each decision has; and the stubs."""
    desk = Desk(folder, folder / "state")
    desk.close()
    host, clock = desk.host, faults.FastClock()
    note = desk.workspace / "memory" / "2026-03-01.md"
    note.parent.mkdir()
    note.write_bytes(MINE)
    chats = [Transcript(name, f"agent:main:{name}") for name in "abc"]
    struck, decisions, forgotten = Counter(), [], []
    while struck.total() < wanted:
        planned = [
            faults.Fault(kind, chance.randint(1, _LATEST_STEP[kind]), lasts=chance.randint(1, 4))
            for kind in chance.choices(_KINDS, k=chance.randint(1, 3))
        ]
        gateways = [faults.Gateway(desk, clock, fault) for fault in planned]
        for gateway in gateways:
            gateway.wait_for_start()
        for chat in chance.sample(chats, 2):
            decisions.append(f"We decided on step {len(decisions) + len(forgotten)}.")
            chat.at = max(chat.at, datetime.fromtimestamp(clock(), UTC))
            _converse(host, chance.choice(gateways), chat.turn(decisions[-1]), chance)
        if len(decisions) > 2 and chance.random() < 0.3:
            forgotten.append(
                decisions.pop(chance.randrange(len(decisions) - 2)).removeprefix("We decided on ")
            )
            struck["a fault in forget"] += _forget(desk, clock, forgotten[-1], chance)
        for fault, gateway in zip(planned, gateways, strict=True):
            code = gateway.finish(chats)
            assert code not in (faults.CRASHED, faults.STUCK), (code, planned)
            struck[fault.kind] += code != faults.UNHARMED
        if chance.random() < 0.2:
            loss = chance.choice(LOSSES)
            struck[loss] += _lose(desk.store.folder, loss)

    clock.skipped += _DAY  # a chat that ended with a plain turn is flushed after a pause
    code = faults.Gateway(desk, clock).finish(chats, wholly=True)
    desk.restart()
    copies = faults.copies(desk, besides=(stubs := faults.stubs(desk)))
    # Only the journal has the rest of a line, so a stub needs a torn write and then the journal's loss.
    losses = sum(struck[loss] for loss in LOSSES if "index" not in loss)
    assert len(stubs) <= min(struck["kill in mid-write"], losses), stubs
    desk.memory.index()
    assert [phrase for phrase in forgotten if desk.holds(phrase)] == []
    desk.close()
    assert code == faults.UNHARMED or not all(copies[decision] for decision in decisions), code
    assert copies.keys() <= set(decisions)
    assert note.read_bytes().startswith(MINE)
    return struck, [copies[decision] for decision in decisions], stubs


def _forget(desk, clock, phrase, chance):
    """Whether a fault struck. Nobody repeats the command, unless it was stopped before its receipt."""

    def forget(memory):
        memory.curator.forget(memory.curator.erasure(phrase=phrase))

    def receipts():
        lines = (desk.workspace / FILE_NAME).read_bytes().splitlines(keepends=True)
        return sum(b'"forget"' in line and line.endswith(b"}}\n") for line in lines)

    before, fault = receipts(), faults.Fault(chance.choice(["kill", "full disk"]), chance.randint(1, 40))
    code = faults.Command(desk, clock, forget, fault).finish()
    assert code != faults.CRASHED, fault
    if receipts() == before:
        assert faults.Command(desk, clock, forget).finish() == faults.UNHARMED
    return code != faults.UNHARMED


def _converse(host, gateway, chat, chance):
    """The turn ends, and most often a compaction or a reset follows."""
    host.save(chat)
    gateway.hook("agent_end", chat, trigger="user")
    match chance.choice(["compaction", "compaction", "reset", "reset", "nothing"]):
        case "compaction":
            gateway.hook("before_compaction", chat)
            host.save(chat.compaction())
            gateway.hook("after_compaction", chat)
        case "reset":
            gateway.hook("before_reset", chat, reason="new")
            host.save(chat.reset())
            gateway.hook("session_end", chat, reason="new")


def _lose(folder, loss):
    """Whether there was anything to lose."""
    harm, what = loss.split()
    path = folder if what == "folder" else folder / f"{what}.sqlite"
    if not path.exists():
        return False
    if what == "folder":
        shutil.rmtree(folder)
        return True
    for file in files_of(path):
        file.unlink(missing_ok=True)
    if harm == "damaged":
        path.write_bytes(b"\xa5" * 8192)
    return True
