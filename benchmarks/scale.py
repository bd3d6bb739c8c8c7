"""What a long history costs: to take in, to search, and in the gateway's child.

    python -m benchmarks.scale DATA CACHE [build] [search] [child] [first] [--messages 10000 100000 1000000]

It needs `memflush fetch english`. The histories are built once and kept in CACHE: a million messages take
about 4 GB there, and the exact searches beside them 6 GB of memory.
"""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path

from benchmarks import scale_child, scale_search
from benchmarks.scale_history import History

PARTS = ["build", "search", "child"]


def build_costs(history: History) -> dict[str, float]:
    costs = history.build()
    figures = {}
    for step in ("journal", "index"):
        figures[f"{step}, CPU s"], figures[f"{step}, peak MB"] = costs[step]
    for file in sorted(history.home.glob("state/memflush/*/*.sqlite")):
        figures[f"{file.stem}, MB on disk"] = file.stat().st_size / 1e6
    return figures


def show(columns: Sequence[Mapping[str, float]]) -> None:
    for name in columns[0]:
        print(f"{name:<46}", *(f"{column[name]:>10.2f}" for column in columns), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that scale_corpus.py describes")
    parser.add_argument("cache", type=Path, help="a folder for the histories")
    parser.add_argument("parts", nargs="*", default=PARTS, help="all but `first`, unless some are named")
    parser.add_argument("--messages", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--every", type=int, default=1, help="ask only every n-th question")
    options = parser.parse_args()
    histories = [History(options.data, options.cache.resolve(), count) for count in options.messages]
    costs = [build_costs(history) for history in histories]
    asked = slice(None, None, options.every)
    measures = {
        "build": lambda: costs,
        "search": lambda: [scale_search.summary(scale_search.measure(each, asked)) for each in histories],
        "child": lambda: scale_child.measure(histories),
        "first": lambda: [scale_child.first_indexing(history) for history in histories],
    }
    if unknown := set(options.parts) - measures.keys():
        parser.error(f"no such part: {', '.join(unknown)}")
    print(f"{'messages':<46}", *(f"{count:>10,}" for count in options.messages))
    for part in options.parts:
        show(measures[part]())


if __name__ == "__main__":
    main()
