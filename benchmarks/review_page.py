"""How long the review page takes to open with 10,000 items, against 100.

    python -m benchmarks.review_page

Each item has its own turn in the journal, and every twenty a flush and a compaction. Each round starts
the real command anew and times its first page in a new browser context, until the items, the selected
one's source and the chart are drawn. The workspaces take turns, so a busy machine slows them alike.
It exits with 1 on a miss.
"""

import os
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser

from memflush.journal.records import Attempt, Disposition, Finding, Outcome, Reason
from memflush.message import Message, Role
from memflush.notes.format import Block, item_id
from memflush.notes.item import Item, Kind
from memflush.notes.layout import daily_note
from memflush.notes.write import append_block
from memflush.store import Store
from memflush.text import fingerprint
from tests.builders import Transcript
from tests.desk import Desk
from tests.review import browsing

SHAPES = [(100, 5), (10_000, 500), (10_000, 3)]
"""Items, and the days that they are spread over. The first is the baseline."""
ITEMS_A_FLUSH = 20
ROUNDS = 7
TARGET = 2


def fill(folder: Path, items: int, days: int) -> Path:
    """The config file of a workspace with that many items, all from one session."""
    chat, flushes = Transcript(), items // ITEMS_A_FLUSH
    for flush in range(flushes):
        for turn in range(1, ITEMS_A_FLUSH + 1):
            text = f"We decided to store crate {fingerprint(flush, turn, size=4)} in bay {turn}."
            chat.turn(text, tokens=9_000 * turn)
        chat.compaction().wait(days=(flush + 1) * days // flushes - flush * days // flushes)
    with closing(Desk(folder)) as desk:
        desk.memory.index(chat.write(folder / "chat.jsonl"))
        messages = list(desk.store.reports.all_messages())
        for start in range(0, len(messages), 2 * ITEMS_A_FLUSH):
            record_flush(desk.store, messages[start : start + 2 * ITEMS_A_FLUSH])
        if (written := len(desk.entries())) != items:
            sys.exit(f"{written} items were written, and not {items}.")
        return desk.config


def record_flush(store: Store, messages: list[Message]) -> None:
    """The notes and the ledger as a flush leaves them, without the minutes that its checks would take."""
    first, last = messages[0], messages[-1]
    said = [message for message in messages if message.role is Role.USER]
    items = [Item(item_id(m.key, m.text), Kind.DECISION, m.text, first.at.date(), m.key) for m in said]
    findings = [Finding(Disposition.WRITTEN, i.kind, i.text, i.text, i.message, i.id) for i in items]
    attempt = Attempt(
        first.session,
        first.chat,
        Reason.THRESHOLD,
        last.at.timestamp(),
        first.position,
        last.position,
        "host",
    )
    flush = store.ledger.begin(attempt, findings, plan="")
    note = daily_note(store.settings.workspace, first.chat, first.at.date())
    append_block(note, Block(last.at.time(), "before compaction", tuple(items), {}))
    store.ledger.finish(flush, Outcome.WRITTEN, [message.key for message in messages])


def time_opening(browser: Browser, config: Path) -> tuple[float, float]:
    """Seconds until the command prints its address, and milliseconds from there to a whole page."""
    began = time.perf_counter()
    with browsing.reviewing("--config", config) as url:
        started = time.perf_counter() - began
        with browser.new_context() as context:
            page = context.new_page()
            # Timed inside the page, as the driver looks for a selector only now and then.
            page.add_init_script(
                f"""new MutationObserver(() => {{
                    if (document.querySelector("{browsing.OPENED}")) window.opened ??= performance.now();
                }}).observe(document, {{ subtree: true, attributeFilter: ["aria-busy"] }})"""
            )
            page.goto(url)
            page.wait_for_selector(f"{browsing.OPENED}:has(.row):has(mark):has(.tokens)")
            return started, page.evaluate("window.opened")


def main() -> None:
    if not browsing.CHROMIUM:
        sys.exit(browsing.INSTALL)
    with TemporaryDirectory() as scratch:
        os.environ["OPENCLAW_STATE_DIR"] = f"{scratch}/state"
        configs = [fill(Path(scratch, f"{items}-{days}"), items, days) for items, days in SHAPES]
        with browsing.chromium() as browser:
            rounds = [[time_opening(browser, config) for config in configs] for _ in range(ROUNDS)]

    medians = [[median(each) for each in zip(*shape, strict=True)] for shape in zip(*rounds, strict=True)]
    baseline = medians[0][1]
    for (items, days), (started, opened) in zip(SHAPES, medians, strict=True):
        print(
            f"{items:6,} items on {days:3} days: the command starts in {started:.2f} s,"
            f" the page opens in {opened:4.0f} ms, {opened / baseline:.2f} of the first (at most {TARGET})"
        )
    sys.exit(any(opened > TARGET * baseline for _, opened in medians))


if __name__ == "__main__":
    main()
