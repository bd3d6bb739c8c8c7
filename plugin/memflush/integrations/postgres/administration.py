"""What the database's owner does: set up the schema, and add and remove members."""

import re
import secrets
from collections.abc import Callable
from contextlib import closing
from importlib.resources import files
from typing import TypeVar
from urllib.parse import quote

from memflush.errors import InputError
from memflush.integrations.postgres.server import (
    Connection,
    Connections,
    check_version,
    installed_version,
    value,
)

T = TypeVar("T")

ADMIN_URL = "MEMFLUSH_ADMIN_URL"

_NAME = re.compile(r"[a-z][a-z0-9_-]{0,39}")
_OLDEST_PGVECTOR = (0, 8)


class Administration:
    def __init__(self, url: str | None) -> None:
        self._url = url

    def set_up(self) -> bool:
        """Whether there was anything to do."""

        def set_up(connection: Connection) -> bool:
            if installed_version(connection) is not None:
                check_version(connection)
                return False
            offered = value(
                connection,
                "SELECT coalesce(installed_version, default_version) FROM pg_available_extensions"
                " WHERE name = 'vector'",
            )
            if not offered or tuple(map(int, re.findall(r"\d+", offered))) < _OLDEST_PGVECTOR:
                raise InputError("The server needs the extension pgvector, 0.8 or later.")
            if value(connection, "SHOW server_encoding") != "UTF8":
                raise InputError("The database must have the encoding UTF8.")
            connection.execute(files(__package__).joinpath("schema.sql").read_bytes())
            return True

        return self._in_transaction(set_up)

    def add(self, member: str, team: str) -> str:
        """Returns the member's URL, with a new password that is kept nowhere."""
        _check_names(member, team)
        password = secrets.token_urlsafe(24)

        def add(connection: Connection) -> str:
            from psycopg import sql

            check_version(connection)
            if value(connection, "SELECT true FROM pg_roles WHERE rolname = %s", member):
                raise InputError(f"The server has a role called {member} already. Choose another name.")
            # Hashed here, so that the server's log of statements cannot show it.
            verifier = connection.pgconn.encrypt_password(
                password.encode(), member.encode(), b"scram-sha-256"
            )
            create = sql.SQL("CREATE ROLE {} LOGIN PASSWORD {}")
            connection.execute(create.format(sql.Identifier(member), verifier.decode()))
            connection.execute("INSERT INTO memflush.members VALUES (%s, %s)", (member, team))
            info = connection.info
            host = f"[{info.host}]" if ":" in info.host else quote(info.host, safe="")
            tls = f"?sslmode={mode}" if (mode := info.get_parameters().get("sslmode")) else ""
            return f"postgresql://{member}:{password}@{host}:{info.port}/{quote(info.dbname, safe='')}{tls}"

        return self._in_transaction(add)

    def remove(self, member: str) -> None:
        """With the login goes all that it has published."""
        _check_names(member)

        def remove(connection: Connection) -> None:
            from psycopg import sql

            check_version(connection)
            if not connection.execute("DELETE FROM memflush.members WHERE member = %s", (member,)).rowcount:
                raise InputError(f"There is no member called {member}.")
            connection.execute(sql.SQL("DROP ROLE IF EXISTS {}").format(sql.Identifier(member)))

        self._in_transaction(remove)

    def members(self) -> dict[str, str]:
        """The team of each."""

        def members(connection: Connection) -> dict[str, str]:
            check_version(connection)
            return dict(connection.execute("SELECT member, team FROM memflush.members ORDER BY team, member"))

        return self._in_transaction(members)

    def _in_transaction(self, work: Callable[[Connection], T]) -> T:
        def whole(connection: Connection) -> T:
            with connection.transaction():
                return work(connection)

        with closing(Connections(self._url, ADMIN_URL)) as server:
            return server.run(whole)


def _check_names(*names: str) -> None:
    for name in names:
        if not _NAME.fullmatch(name) or name.startswith("pg_") or name in ("public", "none"):
            raise InputError(
                f"`{name}` cannot be a name. Use a small letter, then up to 39 of a-z, 0-9, - and _."
            )
