"""Desks whose search has another back end."""

import json

from click.testing import CliRunner

from memflush.audience import OWNER
from memflush.doctor import storage
from memflush.doctor.check import Level
from memflush.frontends.cli import main
from tests.desk import Desk

PATIENT = 60_000


class Seat(Desk):
    def use(self, backend, search=None, **options):
        """`options` are the back end's own, and `search` is the rest of `memorySearch`."""
        own = {backend: options} if options else {}
        memory_search = {"backend": backend, "query": {"deadlineMs": PATIENT}, **own, **(search or {})}
        self.configure(plugin={"memorySearch": memory_search, "recall": {"deadlineMs": PATIENT}})
        return self

    def publish(self):
        self.store.index.refresh()
        return self.memory.publish() if self.store.backend else None

    def search(self, query, viewer=OWNER):
        self.store.index.refresh()
        return self.store.searcher.search(query, viewer, limit=6)

    def finds(self, query, viewer=OWNER):
        results = self.search(query, viewer)
        assert results.notices == []
        return [hit.text for hit in results.hits]

    def run(self, *arguments, exit_code=0):
        """The JSON that a command prints."""
        arguments = [*arguments, "--config", str(self.config), "--json"]
        result = CliRunner().invoke(main, arguments, env={"OPENCLAW_STATE_DIR": str(self.state_dir)})
        assert result.exit_code == exit_code, (result.output, result.exception)
        return json.loads(result.stdout)


def doctor_on(seat):
    """The worst that `memflush doctor` finds about the back end."""
    checks = [vars(check) for check in storage.backend(seat.store)]
    return max(checks, key=lambda check: list(Level).index(check["level"]))


class Team:
    """Members of one database, each with a workspace and a state folder of their own."""

    def __init__(self, database, folder):
        self.database = database
        self._folder = folder
        self._seats = []

    def join(self, name, team="acme", search=None, **options):
        seat = Seat(self._folder / name, self._folder / name / "state")
        seat.url = self.database.administration.add(name, team)
        self._seats.append(seat)
        return seat.use("postgres", search, **{"url": seat.url} | options)

    def disband(self):
        for seat in self._seats:
            seat.close()
        for name in self.database.administration.members():
            self.database.administration.remove(name)
