"""`Memory`: the memory of one workspace, as its owner sees it. All that a front end calls."""

from collections.abc import Iterable
from datetime import date
from os import PathLike
from pathlib import Path
from typing import Self

from memflush.audience import OWNER, PRIVATE
from memflush.config.load import load_settings
from memflush.config.settings import Settings
from memflush.curation.curator import Curator
from memflush.doctor.check import Diagnosis
from memflush.journal.records import Finding
from memflush.models.chat.host import HostCall
from memflush.notes.item import Kind
from memflush.operations import (
    exporting,
    finding,
    flushing,
    importing,
    intake,
    publishing,
    remembering,
    replaying,
    status,
)
from memflush.operations.peer import Address, destination_at, origin_at
from memflush.progress import Progress, unreported
from memflush.recall.evaluation import Case, Result
from memflush.recall.expansion import REACH, Expansion
from memflush.recall.trace import Brief
from memflush.search.backend import Published
from memflush.search.hit import Hit
from memflush.search.relations.neighbourhood import Neighbourhood
from memflush.store import Store

AnyPath = str | PathLike[str]


class Memory:
    def __init__(
        self, workspace: AnyPath | None = None, *, config: AnyPath | None = None, agent: str | None = None
    ) -> None:
        """With no workspace, that of the agent in openclaw.json."""
        self.store = Store(load_settings(_path(workspace), _path(config), agent))

    @classmethod
    def of(cls, settings: Settings, *, host: HostCall | None = None) -> Self:
        """For settings that are already read. `host` reaches the gateway's model."""
        memory = cls.__new__(cls)
        memory.store = Store(settings, host=host)
        return memory

    @property
    def settings(self) -> Settings:
        return self.store.settings

    @property
    def curator(self) -> Curator:
        """Audit, verdicts, promotion, tidying and forgetting."""
        return Curator(self.store)

    def index(self, *transcripts: AnyPath, progress: Progress = unreported) -> intake.Indexed:
        """Make the notes, the host's sessions and the given transcripts searchable. Calls no chat model."""
        return self.store.recovering(lambda: finding.index(self.store, _paths(transcripts), progress))

    def search(self, query: str, limit: int | None = None, max_tokens: int | None = None) -> list[Hit]:
        """The best passages of notes and conversations, within `limit` hits and `max_tokens` tokens."""
        return self.store.recovering(lambda: finding.search(self.store, query, limit, max_tokens))

    def recall(self, prompt: str, previous_turn: str = "") -> Brief:
        """What the agent would be given with this prompt. Its text is empty when nothing would help."""
        return self.store.recovering(lambda: finding.recall(self.store, prompt, previous_turn))

    def expand(self, reference: str, reach: int = REACH) -> Expansion:
        """The messages around an item or a hit, `reach` on each side."""
        return self.store.recovering(lambda: self.store.recaller.expand(reference, OWNER, reach))

    def graph(self, name: str, hops: int = 2) -> Neighbourhood:
        """What the notes connect to a person or a thing, each connection with its source."""
        return self.store.recovering(lambda: finding.graph(self.store, name, hops))

    def remember(self, text: str, kind: Kind = Kind.FACT) -> Finding:
        """Save one statement to today's private note, through the checks of a flush."""
        agent = self.settings.agent
        return self.store.recovering(
            lambda: remembering.remember(self.store, text, kind, agent=agent, session="api", chat=PRIVATE)
        )

    def evaluate(self, questions: AnyPath, progress: Progress = unreported) -> dict[str, Result]:
        """How keywords, hybrid search and recall do on a file of questions."""
        return self.store.recovering(lambda: finding.evaluate(self.store, Path(questions), progress))

    def draft_questions(self, questions: AnyPath) -> list[Case]:
        """Write a new file for `evaluate`, from the notes."""
        return self.store.recovering(lambda: finding.draft_questions(self.store, Path(questions)))

    def replay(
        self,
        *transcripts: AnyPath,
        model: str | None = None,
        context_window: int | None = None,
        progress: Progress = unreported,
    ) -> flushing.Report:
        """Feed transcripts through the watcher as if they were live, then flush the rest."""
        paths = _paths(transcripts)
        return self.store.recovering(
            lambda: replaying.replay(self.store, paths, model, context_window, progress)
        )

    def flush(
        self, *, model: str | None = None, since: date | None = None, progress: Progress = unreported
    ) -> flushing.Report:
        """Flush all that is pending; with `since`, also the history from that day on."""
        return self.store.recovering(lambda: flushing.flush(self.store, model, since, progress))

    def estimate(self, since: date, progress: Progress = unreported) -> flushing.Estimate:
        """What `flush(since=…)` would send."""
        return self.store.recovering(lambda: flushing.estimate(self.store, since, progress))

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
            return self.store.recovering(lambda: importing.import_from(self.store, origin, progress))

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
            return self.store.recovering(
                lambda: exporting.export_to(self.store, there, prune=prune, progress=progress)
            )

    def publish(self) -> Published:
        """Bring qmd's index or the team's database up to date now."""
        return self.store.recovering(lambda: publishing.publish_now(self.store))

    @staticmethod
    def checkup(
        workspace: AnyPath | None = None, *, config: AnyPath | None = None, agent: str | None = None
    ) -> Diagnosis:
        """Check the set-up. It needs no `Memory`, as what is wrong may keep one from opening."""
        from memflush.doctor.checkup import checkup  # late, as no search needs the doctor

        return checkup(_path(workspace), _path(config), agent)

    def inquire(self, fact: str) -> Diagnosis:
        """Follow one fact from the conversation to the agent, as far as the first broken link."""
        from memflush.doctor.inquiry import inquire

        return self.store.recovering(lambda: inquire(self.store, fact))

    def status(self) -> status.Status:
        return self.store.recovering(lambda: status.current(self.store))

    def stop_watching(self) -> None:
        """From now until a gateway next runs memflush, what is said is history and is not flushed."""
        self.store.recovering(lambda: self.store.receipts.set_watching(False, self.store.clock()))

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
