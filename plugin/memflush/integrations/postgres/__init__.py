"""A team's shared memory, on PostgreSQL with pgvector.

Each gateway keeps searching its own files. It publishes the part that its owner has chosen, and its
searches also ask the database what the others have published.
"""

from dataclasses import replace

from filelock import FileLock

from memflush.audience import PRIVATE, Viewer
from memflush.errors import InputError
from memflush.integrations.postgres import publishing, searching
from memflush.integrations.postgres.server import Connections, greet_as_member
from memflush.models.encoders.embedder import Embedder
from memflush.redaction import redact
from memflush.search.backend import BackendQuery, BackendSite, Condition, Published
from memflush.search.hit import Found
from memflush.search.live import Selection
from memflush.search.ranking.fusion import Mix


def open_backend(site: BackendSite) -> "Postgres":
    return Postgres(site)


class Postgres:
    without_it = "Searched without the team's memory"

    def __init__(self, site: BackendSite) -> None:
        settings, options = site.settings, site.settings.postgres
        self.scope = Selection(options.share, options.share_transcripts)
        self._settings = settings
        self._holdings = site.holdings
        # By the agent, not the path: what a workspace has published must be withdrawn after it moves.
        self._source = next(iter(settings.host_agents), "")
        self._mix = Mix(settings.search.text_weight, settings.search.vector_weight)
        self._primary = self._reader = Connections(options.url, "memorySearch.postgres.url", greet_as_member)
        if options.read_url:
            self._reader = Connections(options.read_url, "memorySearch.postgres.readUrl", greet_as_member)
        self._lock = FileLock(site.folder.with_suffix(".lock"))
        self._mark = site.folder.with_suffix(".published")
        self._digest = ""
        self._edition = 0
        """Counts the changes to what is published."""
        self._listed_for = (-1, "")
        self._unembedded: list[str] = []
        """The keys that wait for a vector, as of that edition and model."""

    def prepare(self) -> None:
        self._reader.run(lambda connection: connection.execute("SELECT"))

    def publish(self) -> Published:
        if not self._source:
            raise InputError(
                f"No agent works in {self._settings.workspace}, so nothing is published from it."
            )
        # Held from the reading on, or a slow publisher could put back what a quicker one has withdrawn.
        with self._lock:
            snapshot = self._holdings.snapshot(self.scope)
            published = self._primary.run(lambda db: publishing.publish(db, self._source, snapshot))
            if published.added or self._digest != snapshot.digest:
                self._digest, self._edition = snapshot.digest, self._edition + 1
                self._mark.touch()
        return published

    def has_published(self) -> bool:
        return self._mark.exists()

    def embed_some(self, embedder: Embedder) -> bool:
        source, model = self._source, embedder.name
        if (now := (self._edition, model)) != self._listed_for:
            self._unembedded = self._primary.run(lambda db: publishing.without_vectors(db, source, model))
            self._listed_for = now
        waiting = self._unembedded
        passages = self._holdings.snapshot(self.scope).passages
        if keys := [key for key in waiting[: embedder.batch_size] if key in passages]:
            vectors = embedder.embed_passages([passages[key].unit.passage for key in keys])
            self._primary.run(lambda db: publishing.store_vectors(db, source, model, keys, vectors))
        del waiting[: embedder.batch_size]
        return bool(waiting)

    def serves(self, viewer: Viewer) -> bool:
        readers = {PRIVATE, *self._settings.postgres.readers}
        return viewer.chats is None or not readers.isdisjoint(viewer.chats)

    def gather(self, question: BackendQuery) -> list[Found]:
        asked = replace(question, text=redact(question.text))  # the server may log what it is asked
        return self._reader.run(lambda db: searching.search(db, self._source, asked, self._mix))

    def combine(self, built_in: list[Found], own: list[Found]) -> list[Found]:
        return searching.interleaved(built_in, own)

    def examine(self) -> Condition:
        self.prepare()
        here = self._primary.run(lambda db: publishing.standing(db, self._source))
        summary = (
            f"The member {here.member}, in the team {here.team}, shares {here.own:,} "
            f"passage{'' if here.own == 1 else 's'} and can read {here.others:,} from others."
        )
        wanted = self._holdings.snapshot(self.scope)
        is_behind = bool(self._source and (here.own or wanted.passages)) and here.digest != wanted.digest
        return Condition(summary, is_behind)

    def close(self) -> None:
        self._primary.close()
        self._reader.close()
