"""The contenders that are libraries. Each searches in a process of its own, so that it can be weighed.

A worker answers each JSON line with one of its own. `{folder, mode, hits, encoders}` makes it index that
folder, and a string is a question, which gets `{hits, milliseconds}`.
"""

import json
import os
import subprocess
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.compare import sizes
from benchmarks.compare.contest import HITS, Answer, Contender, Job, Round, Setting
from benchmarks.compare.corpus import Layout
from benchmarks.compare.encoders import MODELS
from benchmarks.compare.meter import metered
from memflush.resources import cache_dir

_WORKERS = "benchmarks.compare.workers"
_SMALL_FILES = (Layout.ONE_TURN, Layout.THREE_TURNS)
_OFFLINE = {"MEM0_TELEMETRY": "False", "HF_HUB_OFFLINE": "1", "DO_NOT_TRACK": "1"}


def memflush(name: str, mode: str) -> Contender:
    """It is not tuned: it gets the daily notes as they are, and its default settings."""
    command = [sys.executable, "-m", f"{_WORKERS}.with_memflush"]
    models = {"keywords": [], "hybrid": [MODELS.embedder], "reranked": [MODELS.embedder, MODELS.reranker]}
    size = sizes.of_python(sys.executable, ["memflush"])
    size += sum(sizes.of_folder(model.folder) for model in models[mode])
    return Contender(name, [Setting(Layout.DAILY, mode)], partial(_run, command, ""), size)


def mem0(python: Path, encoders: str) -> Contender:
    settings = [Setting(layout, mode) for layout in _SMALL_FILES for mode in ("hybrid", "reranked")]
    size = sizes.of_python(str(python), ["mem0ai", "spacy", "en_core_web_sm", "fastembed"])
    command = [str(python), "-m", f"{_WORKERS}.with_mem0"]
    return Contender("Mem0", settings, partial(_run, command, encoders), size)


def qmd(command: Path) -> Contender:
    package = command.resolve().parents[1]
    settings = [
        Setting(layout, mode, drops_stop_words=True)
        for layout in _SMALL_FILES
        for mode in ("all words", "any word")
    ]
    worker = ["node", str(Path(__file__).with_name("workers") / "with_qmd.mjs"), str(package)]
    return Contender("qmd", settings, partial(_run, worker, ""), sizes.of_node(package))


def _run(command: list[str], encoders: str, jobs: Sequence[Job]) -> list[Round]:
    rounds = []
    with TemporaryDirectory() as home:
        environment = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
        environment |= _OFFLINE | {"HOME": home, "XDG_CACHE_HOME": str(cache_dir().parent)}
        with subprocess.Popen(
            command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as worker:
            for number, job in enumerate(jobs):
                folder = job.shelf.write(Path(home, str(number), "workspace", "memory"))
                _tell(worker, {"folder": str(folder), "mode": job.mode, "hits": HITS, "encoders": encoders})
                rounds.append(metered(partial(_ask, worker), job.shelf.questions, worker.pid))
    return rounds


def _ask(worker: "subprocess.Popen[str]", question: str) -> Answer:
    return Answer(**_tell(worker, question))


def _tell(worker: "subprocess.Popen[str]", message: object) -> Any:
    assert worker.stdin and worker.stdout
    print(json.dumps(message), file=worker.stdin, flush=True)
    if not (line := worker.stdout.readline()):
        raise SystemExit(f"This worker failed: {worker.args!r}")
    return json.loads(line)
