"""Times sentence-transformers for recall_speed.py, in an environment of its own.

Each line of input is a list of query and passage pairs, and each line of output the seconds that they took.
"""

import json
import sys
import time

import torch
from sentence_transformers import CrossEncoder


def main(repository: str, revision: str, threads: str) -> None:
    torch.set_num_threads(int(threads))
    model = CrossEncoder(repository, revision=revision, device="cpu")
    for line in sys.stdin:
        pairs = json.loads(line)
        began = time.perf_counter()
        model.predict(pairs, show_progress_bar=False)
        print(time.perf_counter() - began, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
