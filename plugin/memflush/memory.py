"""`Memory`: the memory of one workspace, as its owner sees it. All that a front end calls."""

import logging
from collections.abc import Iterable
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Self

from memflush.audience import OWNER, PRIVATE, viewer_in
from memflush.config.load import load_settings
from memflush.config.settings import Settings
from memflush.curation import promotion, rewinds
from memflush.curation.audit import AuditedItem
from memflush.curation.curator import Curator
from memflush.curation.inventory import ItemState, Sieve, inventory
from memflush.curation.recap import Recap, recap
from memflush.doctor import status
from memflush.doctor.check import Diagnosis
from memflush.errors import InputError, MemflushError, member_of
from memflush.evaluation import questions as evaluation
from memflush.evaluation.questions import Accuracy, Question
from memflush.exchange import exporting, importing
from memflush.exchange.backup import BackedUp, back_up
from memflush.exchange.peer import Address, destination_at, origin_at
from memflush.exchange.restore import Restored, Side, restore
from memflush.flush.intake import Indexed
from memflush.flush.remember import remember
from memflush.flush.replay import replay
from memflush.flush.runner import Estimate, Report
from memflush.journal.records import Finding
from memflush.language.timeframes import first_day_of
from memflush.message import OWNER_SPEAKER, Role
from memflush.models.chat.choice import LOCAL
from memflush.models.chat.host import HostCall
from memflush.notes.item import Kind
from memflush.progress import Progress, unreported
from memflush.recall.agenda import Agenda
from memflush.recall.context import BOOTSTRAP_LIMIT, Context, context_for, loaded_by_host
from memflush.recall.expansion import REACH, Expansion
from memflush.recall.trace import Brief
from memflush.search.backend import Published
from memflush.search.hit import Hit
from memflush.search.relations.neighbourhood import Neighbourhood
from memflush.store import Store, recovers

AnyPath = str | PathLike[str]

log = logging.getLogger(__name__)


class Memory:
    def __init__(
        self, workspace: AnyPath | None = None, *, config: AnyPath | None = None, agent: str | None = None
    ) -> None:
        """With no workspace, that of the agent in openclaw.json."""
        self.store = rewinds.followed_in(Store(load_settings(_path(workspace), _path(config), agent)))

    @classmethod
    def of(cls, settings: Settings, *, host: HostCall | None = None) -> Self:
        """For settings that are already read. `host` reaches the gateway's model."""
        memory = cls.__new__(cls)
        memory.store = rewinds.followed_in(Store(settings, host=host))
        return memory

    @property
    def settings(self) -> Settings:
        return self.store.settings

    @property
    def curator(self) -> Curator:
        """Audit, verdicts, promotion, tidying and forgetting."""
        return Curator(self.store)

    @recovers
    def index(self, *transcripts: AnyPath, progress: Progress = unreported) -> Indexed:
        """Make the notes, the host's sessions and the given transcripts searchable. Calls no chat model."""
        indexed = self.store.intake.index(_paths(transcripts), progress)
        promotion.follow(self.store)
        searcher = self.store.searcher
        total = searcher.status().waiting
        try:
            while searcher.embed_some():
                progress("Making vectors", total - searcher.status().waiting, total)
        except MemflushError as error:
            log.warning("Only keywords will find what is new: %s", error)
        return indexed

    @recovers
    def search(self, query: str, limit: int | None = None, max_tokens: int | None = None) -> list[Hit]:
        """The best passages of notes and conversations, within `limit` hits and `max_tokens` tokens."""
        self.store.get_ready()
        most = self.settings.search.max_results if limit is None else limit
        results = self.store.searcher.search(query, OWNER, limit=most, max_tokens=max_tokens)
        for notice in results.notices:
            log.warning("%s", notice)
        return results.hits

    @recovers
    def recall(self, prompt: str, previous_turn: str = "") -> Brief:
        """The brief for this prompt, counting on no standing text. It is empty when nothing would help."""
        return self.store.recall_for_owner(prompt, previous_turn)

    @recovers
    def context(self, prompt: str, *, is_trial: bool = False) -> Context:
        """All that the gateway gives a new private session with this prompt. A trial counts as no recall."""
        self.store.get_ready()
        self.store.recaller.warm_up()
        loaded = loaded_by_host(self.settings.workspace, prompt, BOOTSTRAP_LIMIT)
        viewer = viewer_in(PRIVATE, self.settings.agent)
        return context_for(self.store.recaller, prompt, viewer, loaded, is_trial=is_trial)

    @recovers
    def expand(self, reference: str, reach: int = REACH) -> Expansion:
        """The messages around an item or a hit, `reach` on each side."""
        return self.store.recaller.expand(reference, OWNER, reach)

    @recovers
    def graph(self, name: str, hops: int = 2) -> Neighbourhood:
        """What the notes connect to a person or a thing, each connection with its source."""
        self.store.index.refresh_notes()
        return self.store.searcher.neighbourhood(name, OWNER, hops)

    @recovers
    def items(
        self,
        *,
        kind: Kind | str | None = None,
        project: str | None = None,
        status: ItemState | str | None = ItemState.LIVE,
        since: date | str | None = None,
        until: date | None = None,
    ) -> list[AuditedItem]:
        """The items of every chat that were said on those days, oldest first. None does not narrow them."""
        first = first_day_of(since, self.store.now().date())
        return inventory(self.store, Sieve.of(kind, project, status), first, until)

    @recovers
    def agenda(self) -> Agenda:
        """The tasks and questions that are overdue, due within seven days, and open with no date."""
        return self.store.recaller.agenda(OWNER)

    @recovers
    def recap(self, *, project: str | None = None, since: date | str | None = None) -> Recap:
        """Where things stand, as Markdown. With a project, it has only the items that name it as theirs."""
        return recap(self.store, OWNER, project, since)

    @recovers
    def remember(self, text: str, kind: Kind | str = Kind.FACT, *, by_agent: bool = False) -> Finding:
        """Save one statement to today's private note. An agent's stands as a rule only once it is kept."""
        store, agent, kind = self.store, self.settings.agent, member_of(Kind, kind, "kind")
        return remember(
            store.writer,
            store.journal,
            text,
            kind,
            agent=agent,
            session="api",
            chat=PRIVATE,
            now=store.clock(),
            trusted_as=Role.ASSISTANT.value if by_agent else OWNER_SPEAKER,
        )

    @recovers
    def evaluate(self, questions: AnyPath, progress: Progress = unreported) -> dict[str, Accuracy]:
        """How keywords, hybrid search and recall do on a file of questions."""
        cases = evaluation.read_cases(Path(questions))
        self.index(progress=progress)
        return evaluation.try_on(self.store, cases)

    @recovers
    def draft_questions(self, questions: AnyPath) -> list[Question]:
        """Write a new file for `evaluate`, from the notes."""
        return evaluation.draft_from(self.store, Path(questions))

    @recovers
    def replay(
        self,
        *transcripts: AnyPath,
        model: str | None = None,
        context_window: int | None = None,
        progress: Progress = unreported,
    ) -> Report:
        """Feed transcripts through the live code path, then flush the rest."""
        name = model or self.settings.flush.model or LOCAL
        return replay(self.store.runner, _paths(transcripts), name, context_window, progress)

    @recovers
    def flush(
        self, *, model: str | None = None, since: date | None = None, progress: Progress = unreported
    ) -> Report:
        """Flush all that is pending; with `since`, also the history from that day on."""
        return self.store.runner.flush_pending(model, since, progress)

    @recovers
    def estimate(self, since: date, progress: Progress = unreported) -> Estimate:
        """What `flush(since=…)` would send."""
        return self.store.runner.estimate(since, progress)

    @recovers
    def import_from(
        self,
        peer: str,
        location: str | None = None,
        *,
        user: str | None = None,
        progress: Progress = unreported,
    ) -> importing.Imported:
        """Bring in the memories of `mem0`, `mem9` or a `jsonl` file. `location` is a URL or a file."""
        with origin_at(Address(peer, location, user, environment=self.settings.environment)) as origin:
            return importing.import_from(self.store, origin, progress)

    @recovers
    def export_to(
        self,
        peer: str,
        location: str | None = None,
        *,
        user: str | None = None,
        dataset: str | None = None,
        prune: bool = False,
        progress: Progress = unreported,
    ) -> exporting.Exported:
        """Send the live, private items to one of those, or to `cognee`. `prune` removes outdated copies."""
        with destination_at(Address(peer, location, user, dataset, self.settings.environment)) as there:
            return exporting.export_to(self.store, there, prune=prune, progress=progress)

    @recovers
    def backup(self, file: AnyPath, *, overwrite: bool = False) -> BackedUp:
        """Save the notes, their cues, the inbox, the journal and the receipts. A gateway may be running."""
        return back_up(self.store, Path(file).expanduser().absolute(), overwrite=overwrite)

    @recovers
    def restore(
        self,
        file: AnyPath,
        *,
        prefer: Side | str | None = None,
        merge: bool = False,
        dry_run: bool = False,
        progress: Progress = unreported,
    ) -> Restored:
        """Add what a backup has and this memory lacks, but for what was forgotten since.

        Notes that differ need a side to `prefer`, and the backup of another memory needs `merge`.
        """
        path, side = Path(file).expanduser().absolute(), member_of(Side, prefer, "side") if prefer else None
        return restore(self.store, path, prefer=side, merge=merge, dry_run=dry_run, progress=progress)

    @recovers
    def publish(self) -> Published:
        """Bring qmd's index or the team's database up to date now."""
        if self.store.backend is None:
            raise InputError('There is nowhere to publish: memorySearch.backend is "builtin".')
        self.store.intake.catch_up()
        published = self.store.backend.publish()
        while self.store.embed_for_backend():
            pass
        return published

    @staticmethod
    def checkup(
        workspace: AnyPath | None = None, *, config: AnyPath | None = None, agent: str | None = None
    ) -> Diagnosis:
        """Check the set-up. It needs no `Memory`, as what is wrong may keep one from opening."""
        from memflush.doctor.checkup import checkup  # late, as no search needs the doctor

        return checkup(_path(workspace), _path(config), agent)

    @recovers
    def inquire(self, fact: str) -> Diagnosis:
        """Follow one fact from the conversation to the agent, as far as the first broken link."""
        from memflush.doctor.inquiry import inquire

        return inquire(self.store, fact)

    @recovers
    def status(self) -> status.MemoryStatus:
        return status.current(self.store)

    @recovers
    def stop_watching(self) -> None:
        """From now until a gateway next runs memflush, what is said is history and is not flushed."""
        self.store.receipts.set_watching(False, self.store.clock())

    def close(self) -> None:
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _path(path: AnyPath | None) -> Path | None:
    return None if path is None else Path(path)


def _paths(paths: Iterable[AnyPath]) -> list[Path]:
    return [Path(path) for path in paths]
