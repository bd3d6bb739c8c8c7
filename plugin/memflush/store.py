"""The parts that hold one workspace's memory, opened and wired together."""

import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from functools import partial, wraps
from typing import Concatenate, ParamSpec, Protocol, TypeVar

from filelock import FileLock

from memflush.audience import OWNER
from memflush.config.settings import Settings
from memflush.database import is_corruption
from memflush.errors import InputError, MemflushError
from memflush.extras import integration
from memflush.flush.allowance import Meter
from memflush.flush.intake import Intake
from memflush.flush.reconciler import Reconciler
from memflush.flush.runner import Runner
from memflush.flush.writer import Writer
from memflush.forgetting.debts import Debts
from memflush.home import Home
from memflush.journal import Journal, receipts
from memflush.journal.charges import Charges
from memflush.journal.erase import Eraser
from memflush.journal.ledger import Ledger
from memflush.journal.reports import Reports
from memflush.journal.schedule import Schedule
from memflush.journal.unreconciled import Unreconciled
from memflush.journal.verdicts import VerdictLog
from memflush.models.chat import ChatModel
from memflush.models.chat.choice import HOST, LOCAL, runs_in_gateway
from memflush.models.chat.host import HostCall
from memflush.recall.gate import gate
from memflush.recall.recaller import Recaller
from memflush.recall.trace import Brief
from memflush.search.backend import BUILTIN, Backend, BackendSite, Outpost
from memflush.search.index import Index
from memflush.search.index.retracted import Retracted
from memflush.search.live import Holdings
from memflush.search.searcher import Searcher
from memflush.transcripts import Transcripts


class _HasStore(Protocol):
    @property
    def store(self) -> "Store": ...


P = ParamSpec("P")
S = TypeVar("S", bound=_HasStore)
T = TypeVar("T")


def recovers(method: Callable[Concatenate[S, P], T]) -> Callable[Concatenate[S, P], T]:
    """Makes a method of a door survive the loss of the journal. See `Store.recovering`."""

    @wraps(method)
    def recovering(self: S, /, *args: P.args, **kwargs: P.kwargs) -> T:
        return self.store.recovering(lambda: method(self, *args, **kwargs))

    return recovering


class Store:
    def __init__(
        self,
        settings: Settings,
        *,
        host: HostCall | None = None,
        clock: Callable[[], float] = time.time,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        if settings.workspace.exists() and not settings.workspace.is_dir():
            raise InputError(f"The workspace {settings.workspace} is not a folder.")
        self.settings = settings
        self.host = host
        self.clock = clock
        self.sleep = sleep
        self.home = Home(settings)
        self.folder = self.home.folder
        try:
            self.home.make()
            self.journal = Journal(self.folder / "journal.sqlite")
        except (sqlite3.Error, OSError) as error:
            raise MemflushError(f"Cannot open the journal in {self.folder}: {error}") from error
        self.receipts = receipts.Receipts(settings.workspace / receipts.FILE_NAME, self.journal)
        self.ledger = Ledger(self.journal)
        self.schedule = Schedule(self.journal)
        self.reports = Reports(self.journal, settings.zone)
        self.verdicts = VerdictLog(self.journal)
        self.charges = Charges(self.journal)
        self.meter = Meter(settings, self.charges, host, clock)
        self.eraser = Eraser(self.journal)
        self.index = Index(self.folder / "index.sqlite", settings, self.journal)
        self.retracted = Retracted(settings.workspace, self.index, self.journal, settings.zone)
        self.holdings = Holdings(settings, self.index, self.journal, self.retracted, clock)
        self.backend = self._open_backend()
        """None when the built-in index is the only one."""
        self._outpost = Outpost(self.backend, self.holdings) if self.backend else None
        self.searcher = Searcher(self.index, self.retracted, settings, clock, self._outpost)
        self.recaller = Recaller(
            settings,
            self.journal,
            self.index,
            self.searcher,
            partial(self.meter.model, in_a_turn=True),
            clock,
        )
        self.writer = Writer(settings, self.ledger, self.receipts, self.index, self.folder / "write.lock")
        self.transcripts = Transcripts(settings, self.journal)
        self.intake = Intake(settings, self.journal, self.receipts, self.transcripts, self.index, clock)
        self.unreconciled = Unreconciled(self.journal)
        self.reconciler = Reconciler(
            settings,
            self.unreconciled,
            self.ledger,
            self.writer,
            self.index,
            self.searcher.matcher,
            FileLock(self.folder / "reconcile.lock"),
            clock,
        )
        self.runner = Runner(
            settings,
            self.intake,
            self.ledger,
            self.schedule,
            self.writer,
            self.index,
            self.reconciler,
            self.folder,
            self.meter,
            clock,
            sleep,
        )
        self.debts = Debts(
            settings,
            self.journal,
            self.receipts,
            self.eraser,
            self.writer,
            self.index,
            self.backend,
            self.home.delete_leftovers,
        )
        with suppress(MemflushError, OSError):  # each request meets the same fault, and tells of it
            self.recovering(lambda: None)

    def now(self) -> datetime:
        """In the user's time zone."""
        return datetime.fromtimestamp(self.clock(), self.settings.zone)

    def get_ready(self) -> None:
        """For a caller who can wait: take in what is new, and make a few of its vectors."""
        self.intake.catch_up()
        self.searcher.embed_briefly()

    def recall_for_owner(self, prompt: str, previous_turn: str = "", *, is_trial: bool = False) -> Brief:
        """Unlike a turn in the gateway, it waits for the index and the models."""
        if self.settings.recall.enabled and gate(prompt, previous_turn).is_open:
            self.get_ready()
            self.recaller.warm_up()
        return self.recaller.recall(prompt, OWNER, previous_turn=previous_turn, is_trial=is_trial)

    def chat_model(self, name: str | None, command: str) -> ChatModel:
        """For a command that needs one: the model that is named, or else the flush's."""
        settings = self.settings
        name = name or settings.flush.model or HOST
        if name == LOCAL:
            raise InputError(f"`{command}` needs a chat model, which `local` is not. Name one with --model.")
        if runs_in_gateway(name) and self.host is None:
            raise InputError(
                f"Only the gateway reaches the host's model. Send /memflush {command} there, or pass --model."
            )
        return self.meter.model(name)

    def embed_for_backend(self) -> bool:
        """One batch of the back end's vectors. Whether there was any to make."""
        embedder = self.searcher.embedder()
        return self.backend is not None and embedder is not None and self.backend.embed_some(embedder)

    def recovering(self, work: Callable[[], T]) -> T:
        """Do the work, after any forget that is owed. If the journal is gone or damaged, start a new one."""

        def attempt() -> T:
            self.home.sign()
            self.debts.pay()
            return work()

        try:
            if self.journal.was_removed():
                self._reopen(damaged=False)
            try:
                return attempt()
            except (sqlite3.Error, MemflushError) as error:
                damaged = is_corruption(error.__cause__ or error) and self.journal.is_damaged()
                if not (damaged or self.journal.was_removed()):
                    raise
                self._reopen(damaged=damaged)
            return attempt()
        except sqlite3.Error as error:
            raise MemflushError(f"The journal in {self.folder} failed: {error}") from error

    def close(self) -> None:
        self.home.sign()
        self.recaller.close()
        self.meter.close()
        if self._outpost:
            self._outpost.close()
        self.searcher.close()
        self.index.close()
        self.journal.close()

    def _open_backend(self) -> Backend | None:
        name = self.settings.search.backend
        if name == BUILTIN:
            return None
        backend: Backend = integration(name).open_backend(
            BackendSite(self.settings, self.holdings, self.folder / name)
        )
        return backend

    def _reopen(self, *, damaged: bool) -> None:
        self.home.make()
        self.journal.reopen(damaged=damaged)
