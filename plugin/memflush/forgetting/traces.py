"""Looking for words in files, ours and others', after they should have gone."""

import os
import re
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from memflush.language.needles import SHORT_PHRASE, as_seen, is_distinct, readings
from memflush.text import decode

_CHUNK_BYTES = 4 * 1024 * 1024
_OVERLAP_BYTES = 16 * 1024
_HEX = re.compile("[0-9a-f]+")
_SHORT_HEX = 9
"""So many digits, such as a PIN's, stand by chance in one of the hashes that our files are full of."""
_PRINT_FILE = "import shutil, sys; shutil.copyfileobj(open(sys.argv[1], 'rb'), sys.stdout.buffer)"


def files_in(folders: Iterable[Path]) -> Iterator[Path]:
    for root in folders:
        for folder, subfolders, files in os.walk(root):
            subfolders[:] = [name for name in subfolders if name != ".git"]
            yield from (
                path for name in files if not (path := Path(folder, name)).name.endswith((".lock", "-shm"))
            )


def holding(files: Iterable[Path], texts: Sequence[str]) -> list[Path]:
    return [path for path in files if texts and any(has(part, texts) for part in _read(path))]


def has(content: str, texts: Sequence[str]) -> bool:
    sought = [as_seen(text).strip() for text in texts]
    return any(_stands_in(seen, words) for seen in map(as_seen, readings(content)) for words in sought)


def _stands_in(seen: str, words: str) -> bool:
    short = _SHORT_HEX if _HEX.fullmatch(words) else SHORT_PHRASE
    return any(is_distinct(seen, match.span(), short) for match in re.finditer(re.escape(words), seen))


def _read(path: Path) -> Iterator[str]:
    with suppress(OSError), _opened(path) as file:
        tail = b""
        while chunk := file.read(_CHUNK_BYTES):
            is_text = not tail and len(chunk) < _CHUNK_BYTES and ".sqlite" not in path.name
            yield decode(chunk) if is_text else (tail + chunk).decode(errors="ignore")
            tail = chunk[-_OVERLAP_BYTES:]


@contextmanager
def _opened(path: Path) -> Iterator[IO[bytes]]:
    """Closing a database's file would drop this process's locks on it, so a child reads those."""
    if path.suffix != ".sqlite":
        with path.open("rb") as file:
            yield file
        return
    command = [sys.executable, "-I", "-S", "-c", _PRINT_FILE, str(path)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        assert child.stdout
        yield child.stdout
