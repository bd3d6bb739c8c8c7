"""A converted model in memory: loaded when first needed, and let go on request."""

import atexit
import ctypes
import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from memflush.models.encoders.tokenizing import Input, Tokenizer, tokenizer_in
from memflush.models.faults import Fault, ModelError

HEAD = "head.npz"
SOURCE_FILES = ("config.json", "model.safetensors")

_BATCH_TOKENS = 512  # larger batches are no faster on a CPU, and their buffers stay allocated
THREADS = min(max((os.cpu_count() or 1) // 2, 1), 4)  # the gateway needs the rest
_MOST_CALLS = 16
_EXIT_SECONDS = 60
_calls = threading.Semaphore(_MOST_CALLS)


def _native_call() -> AbstractContextManager[object]:
    """A daemon thread that comes back from native code while Python exits aborts the process."""
    return _calls if threading.current_thread().daemon else nullcontext()


@atexit.register
def _wait_for_native_calls() -> None:
    deadline = time.monotonic() + _EXIT_SECONDS
    for _ in range(_MOST_CALLS):
        _calls.acquire(timeout=max(deadline - time.monotonic(), 0))


@dataclass(frozen=True)
class _Loaded:
    tokenize: Tokenizer
    encoder: Any
    head: list[np.ndarray]


class Network:
    def __init__(self, name: str, prepare: Callable[[], Path]) -> None:
        """`prepare` gives the folder of the converted model, and may take its time."""
        self._name = name
        self._prepare = prepare
        self._loading = threading.Lock()
        self._loaded: _Loaded | None = None

    @property
    def is_loaded(self) -> bool:
        return self._loaded is not None

    def load(self) -> _Loaded:
        with self._loading, _native_call():
            if self._loaded is None:
                self._loaded = self._read(self._prepare())
                _return_freed_memory()
            return self._loaded

    def release(self) -> bool:
        """Whether it was loaded. A call that is under way keeps the model until it ends."""
        if self._loaded is None:
            return False
        self._loaded = None
        _return_freed_memory()
        return True

    def states(self, inputs: Sequence[Input]) -> list[np.ndarray]:
        """The last layer's state of each token, for each text or pair of texts."""
        loaded = self.load()
        with _native_call():
            return self._states(loaded, inputs)

    def _states(self, loaded: _Loaded, inputs: Sequence[Input]) -> list[np.ndarray]:
        encodings = [loaded.tokenize(each) for each in inputs]
        states: dict[int, np.ndarray] = {}
        for batch in _batches([len(encoding.ids) for encoding in encodings]):
            output = loaded.encoder.forward_batch(
                [encodings[n].ids for n in batch], token_type_ids=[encodings[n].segments for n in batch]
            )
            for n, padded in zip(batch, np.array(output.last_hidden_state), strict=True):
                states[n] = padded[: len(encodings[n].ids)]
        return [states[n] for n in range(len(inputs))]

    def _read(self, folder: Path) -> _Loaded:
        import ctranslate2

        try:
            head = list(np.load(folder / HEAD).values()) if (folder / HEAD).exists() else []
            return _Loaded(
                tokenizer_in(folder), ctranslate2.Encoder(str(folder), intra_threads=THREADS), head
            )
        except Exception as error:  # the libraries raise plain ones
            advice = f"Delete {folder} and fetch it again"
            raise ModelError(
                Fault.MISCONFIGURED, f"{self._name} does not load: {error}. {advice}."
            ) from error


def _batches(lengths: list[int]) -> list[list[int]]:
    """Inputs of about the same length go together, since padding costs as much as text."""
    batches: list[list[int]] = []
    for n in sorted(range(len(lengths)), key=lengths.__getitem__):
        last = batches[-1] if batches else []
        if last and lengths[n] <= 1.15 * lengths[last[0]] and lengths[n] * len(last) < _BATCH_TOKENS:
            last.append(n)
        else:
            batches.append([n])
    return batches


def _return_freed_memory() -> None:
    """glibc would keep it for later."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)
