"""Random kills and faults, with several processes on one workspace: are items lost or duplicated?

python -m benchmarks.faults [FAULTS]
"""

import random
import shutil
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.builders import Transcript
from tests.desk import Desk
from tests.promises import faults

FAULTS_PER_WORKSPACE = 25
MINE = b"# 2026-03-01\n\nMy own line.\n"
LOSSES = ("lost journal", "lost index", "damaged journal")


def trial(folder: Path, chance: random.Random, struck: Counter[str], until: int) -> list[int]:
    """How many copies of each decision one workspace ends up with."""
    desk = Desk(folder, folder / "state")
    desk.close()  # a connection must not cross a fork
    note = desk.workspace / "memory" / "2026-03-01.md"
    note.parent.mkdir()
    note.write_bytes(MINE)
    chats = [Transcript(name, f"agent:main:{name}") for name in "abc"]
    decisions: list[str] = []
    while struck.total() < until:
        for chat in chance.sample(chats, 2):
            decisions.append(f"We decided on step {len(decisions)}.")
            desk.host.save(chance.choice([Transcript.compaction, Transcript.reset])(chat.turn(decisions[-1])))
        kinds = chance.choices(faults.FAULTS, k=chance.randint(1, 3))
        processes = [faults.start(folder, desk.state_dir, kind, chance.randint(1, 45)) for kind in kinds]
        for kind, process in zip(kinds, processes, strict=True):
            process.join()
            assert process.exitcode != faults.CRASHED
            struck[kind] += process.exitcode != faults.UNHARMED
        if chance.random() < 0.15:
            struck[lose(desk.store.folder, chance.choice(LOSSES))] += 1

    desk.restart()
    desk.clock.sleep(10**7)
    desk.watch()
    copies = faults.copies(desk)
    desk.close()
    assert note.read_bytes().startswith(MINE)
    return [copies[decision] for decision in decisions]


def lose(folder: Path, loss: str) -> str:
    if loss == "lost journal":
        shutil.rmtree(folder)
    for file in folder.glob("index.sqlite*" if loss == "lost index" else "journal.sqlite-*"):
        file.unlink()
    if loss == "damaged journal":
        (folder / "journal.sqlite").write_bytes(b"\xa5" * 8192)
    return loss


def main(wanted: int = 1_000) -> None:
    chance, struck, copies = random.Random(1), Counter[str](), []
    while struck.total() < wanted:
        with TemporaryDirectory() as folder:
            copies += trial(Path(folder), chance, struck, struck.total() + FAULTS_PER_WORKSPACE)
    print(f"{struck.total()} faults: {dict(struck)}")
    print(f"{len(copies)} items, {copies.count(0)} lost, {sum(count > 1 for count in copies)} duplicated")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
