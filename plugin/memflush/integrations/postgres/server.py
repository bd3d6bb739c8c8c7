"""Connections to PostgreSQL. They outlive its restarts, and no error from them holds a password."""

import re
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar
from urllib.parse import unquote

from memflush.errors import InputError, MemflushError
from memflush.extras import require
from memflush.text import one_line, shorten

if TYPE_CHECKING:
    import psycopg

Connection: TypeAlias = "psycopg.Connection[Any]"
T = TypeVar("T")

SCHEMA_VERSION = 1

# Stricter than libpq, which takes the rest of a password with @ or / for a host, and names it in errors.
_URL = re.compile(r"postgres(?:ql)?://(?:[^:@/?\s]*(?::(?P<password>[^@/\s]*))?@)?[^@\s]*")
_PASSWORD_PARAMETER = re.compile(r"password=([^&]+)")
_DEFAULTS = {
    "application_name": "memflush",
    "client_encoding": "utf8",
    "connect_timeout": "5",
    "keepalives_idle": "30",
    "tcp_user_timeout": "15000",
}
_MOST_IDLE = 2


class Connections:
    def __init__(self, url: str | None, setting: str, greet: Callable[[Connection], None] | None = None):
        """`setting` names the URL in messages. `greet` is given each new connection."""
        self._url = url or ""
        self._setting = setting
        self._greet = greet
        self._lock = threading.Lock()
        self._idle: list[Connection] = []

    def run(self, work: Callable[[Connection], T]) -> T:
        """The work must be safe to repeat: a kept connection shows only in use that the server has gone."""
        driver = require("psycopg", extra="postgres")
        with self._lock:
            kept = self._idle.pop() if self._idle else None
        try:
            if kept:
                try:
                    return self._use(kept, work)
                except driver.OperationalError:
                    self.close()
            return self._use(self._connect(), work)
        except driver.Error as error:
            raise MemflushError(f"PostgreSQL failed: {self._without_passwords(error)}") from None

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop().close()

    def _use(self, connection: Connection, work: Callable[[Connection], T]) -> T:
        try:
            result = work(connection)
        except BaseException:
            connection.close()
            raise
        with self._lock:
            self._idle.append(connection)
            if len(self._idle) > _MOST_IDLE:
                self._idle.pop(0).close()
        return result

    def _connect(self) -> Connection:
        import psycopg
        from psycopg.rows import namedtuple_row

        connection = psycopg.connect(
            # No prepared statements: a plan for any terms or any space would use no index.
            autocommit=True,
            row_factory=namedtuple_row,
            prepare_threshold=None,
            **self._parameters(),
        )
        try:
            if self._greet:
                self._greet(connection)
        except BaseException:
            connection.close()
            raise
        return connection

    def _parameters(self) -> dict[str, Any]:
        from psycopg import Error, conninfo

        if not self._url:
            raise InputError(f"{self._setting} is not set.")
        if variable := re.search(r"\$\{([A-Z_][A-Z0-9_]*)\}", self._url):
            raise InputError(f"{self._setting} names the variable {variable[1]}, which is not set.")
        try:
            given = conninfo.conninfo_to_dict(self._url) if _URL.fullmatch(self._url) else None
        except (Error, ValueError):  # its message quotes the URL
            given = None
        if given is None or not re.fullmatch(r"[\d,]*", str(given.get("port", ""))):
            raise InputError(
                f"{self._setting} must look like postgresql://member:password@host/database. "
                "In a password, write @ as %40, / as %2F and % as %25."
            )
        return _DEFAULTS | given

    def _without_passwords(self, error: Exception) -> str:
        login = _URL.fullmatch(self._url)
        text = str(error).partition("\n")[0]  # the later lines can quote a row
        for password in filter(None, [login and login["password"], *_PASSWORD_PARAMETER.findall(self._url)]):
            text = text.replace(password, "…").replace(unquote(password), "…")
        return shorten(one_line(text), 300)


def installed_version(connection: Connection) -> int | None:
    if value(connection, "SELECT to_regprocedure('memflush.version()')") is None:
        return None
    return int(value(connection, "SELECT memflush.version()"))


def check_version(connection: Connection) -> None:
    version = installed_version(connection)
    if version is None:
        raise InputError(
            "The database is not set up for memflush. Its administrator runs `memflush team setup`."
        )
    if version != SCHEMA_VERSION:
        raise InputError(
            f"The database has memflush's schema {version}, and this release needs {SCHEMA_VERSION}."
        )


def greet_as_member(connection: Connection) -> None:
    check_version(connection)
    if not value(connection, "SELECT row_security_active('memflush.passages')") or value(
        connection, "SELECT pg_has_role(nspowner, 'USAGE') FROM pg_namespace WHERE nspname = 'memflush'"
    ):
        raise InputError("This login can read every team. Use one that `memflush team add` has made.")
    if value(connection, "SELECT memflush.my_team()") is None:
        raise InputError("This login is in no team. Use one that `memflush team add` has made.")
    # The scan goes on past the asker's own vectors, which are left out.
    connection.execute(
        "SET hnsw.iterative_scan = relaxed_order; SET jit = off; SET statement_timeout = '60s'"
    )


def value(connection: Connection, query: Any, *parameters: object) -> Any:
    row = connection.execute(query, parameters or None).fetchone()
    return row and row[0]
