# mypy: allow-untyped-calls
"""memflush beside OpenClaw's own memory, qmd and Mem0. docs/benchmarks.md has the method."""

import argparse
import shutil
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from benchmarks.compare import chart, contest, host_search, libraries, race, scenarios, tables
from benchmarks.compare.encoders import MODELS, EncoderServer
from benchmarks.recall_data import Conversation, locomo
from tests.gateway.host import HOW_TO_GET, find_openclaw

PARTS = ["flush", "search", "speed"]
CHART = Path(__file__).parents[2] / "docs/images/comparison.svg"
OURS = {"memflush": "reranked", "memflush, before the selector": "hybrid", "memflush, no models": "keywords"}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.compare", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds locomo/conversations.json")
    parser.add_argument("--mem0", type=Path, metavar="PYTHON", help="the Python of Mem0's environment")
    parser.add_argument("--qmd", type=Path, default=shutil.which("qmd"), help="by default, the one on PATH")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="ask only every N-th question")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS, help="run only these parts")
    parser.add_argument("--chart", type=Path, default=CHART, metavar="FILE", help="where the chart goes")
    options = parser.parse_args()
    options.openclaw = find_openclaw()
    problems = {
        f"{options.data} has no locomo/conversations.json": not (
            options.data / "locomo/conversations.json"
        ).is_file(),
        "--every must be at least 1": options.every < 1,
        f"Node 24 and openclaw must be on PATH: {HOW_TO_GET}": not options.openclaw,
        "run `memflush fetch english` first": MODELS.missing(),
        "the search needs --mem0 and --qmd; see docs/benchmarks.md": "search" in options.only
        and not all(path and path.is_file() for path in (options.mem0, options.qmd)),
    }
    if found := [problem for problem, applies in problems.items() if applies]:
        parser.error("\n".join(found))
    return options


def compare_search(options: argparse.Namespace, encoders: str, conversations: Sequence[Conversation]) -> None:
    contenders = [
        *(libraries.memflush(name, mode) for name, mode in OURS.items()),
        libraries.qmd(options.qmd),
        libraries.mem0(options.mem0, encoders),
        host_search.contender(options.openclaw, encoders),
    ]
    standings = []
    for contender in contenders:
        announce(f"Searching with {contender.name}")
        standings.append(standing := contest.play(contender, conversations))
        announce(f"  {standing.setting}: {fmean(standing.small):.1%}")
    ours, peers = standings[: len(OURS)], standings[len(OURS) :]
    show(tables.search(ours, peers))
    show(tables.trials(peers))
    note = f"LoCoMo, {len(ours[0].small):,} questions. Each peer at its best setting; qmd by keywords only."
    shares = {each.name: fmean(each.small) for each in [ours[0], *peers]}
    title = f"Evidence found in the first {contest.SMALL_BUDGET} tokens of a search"
    options.chart.write_text(chart.bars(title, note, shares, ours=ours[0].name), "utf-8")


def compare_flushes(openclaw: Path) -> None:
    host: dict[str, scenarios.Outcome] = {}
    ours: dict[str, scenarios.Outcome] = {}
    for system, outcomes in {"OpenClaw": host, "memflush": ours}.items():
        announce(f"Flushing with {system}")
        for name, outcome in scenarios.play(openclaw, with_memflush=outcomes is ours):
            announce(f"  {name}: {outcome}")
            outcomes[name] = outcome
    show(tables.flush(host, ours))


def announce(step: str) -> None:
    print(step, file=sys.stderr)


def show(table: str) -> None:
    print(table, end="\n\n", flush=True)


def main() -> None:
    options = parse()
    conversations = [
        replace(each, questions=each.questions[:: options.every]) for each in locomo(options.data)
    ]
    if "flush" in options.only:
        compare_flushes(options.openclaw)
    with EncoderServer() as encoders:
        if "search" in options.only:
            compare_search(options, encoders.url, conversations)
        if "speed" in options.only:
            announce("Timing both searches")
            show(tables.speed(race.race(options.openclaw, encoders.url, conversations[0])))


if __name__ == "__main__":
    main()
