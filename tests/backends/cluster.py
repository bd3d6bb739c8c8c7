"""A real PostgreSQL on loopback, in a scratch folder. The benchmark uses it too."""

import os
import secrets
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import psycopg

from memflush.integrations.postgres.administration import Administration
from tests.gateway.loopback import free_port

INSTALL = (
    "needs PostgreSQL and pgvector on PATH: micromamba create -y -p /tmp/postgres -c conda-forge"
    ' postgresql pgvector && export PATH="$PATH:/tmp/postgres/bin"'
)
PASSWORD = secrets.token_hex(12)


@cache
def programs():
    """The folder of the first PostgreSQL on PATH that has pgvector, if there is one."""
    for initdb in filter(None, (shutil.which("initdb", path=folder) for folder in os.get_exec_path())):
        folder = Path(initdb).resolve().parent
        if config := shutil.which("pg_config", path=folder):
            shared = subprocess.check_output([config, "--sharedir"], text=True).strip()
            if Path(shared, "extension", "vector.control").exists():
                return folder
    return None


class Cluster:
    """Running inside a `with` block. With `primary`, it is a streaming replica of that cluster."""

    def __init__(self, primary=None, **settings):
        self.port = free_port()
        self._primary = primary
        self._settings = {"port": self.port, "listen_addresses": "127.0.0.1", "unix_socket_directories": ""}
        self._settings |= settings
        # PostgreSQL refuses to run as root, and `nobody` cannot enter pytest's folders.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder = Path(tempfile.mkdtemp(prefix="memflush-postgres-"))
        if self._user:
            shutil.chown(self._folder, self._user)
        self._data = self._folder / "data"

    def __enter__(self):
        if self._primary:
            self._run("pg_basebackup", "-d", self._primary.url(), "-D", self._data, "-R", "-c", "fast", "-N")
        else:
            (self._folder / "password").write_text(PASSWORD)
            login = ["-U", "postgres", "-A", "scram-sha-256", "--pwfile", self._folder / "password"]
            self._run("initdb", "-D", self._data, "-E", "UTF8", "--locale=C", "--no-sync", *login)
        with (self._data / "postgresql.conf").open("a") as config:
            config.writelines(f"{name} = '{value}'\n" for name, value in self._settings.items())
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        if not self._is_running():
            self._run("pg_ctl", "start", "-D", self._data, "-l", self._folder / "log")

    def stop(self):
        """As in a crash: it recovers from its log at the next start."""
        if self._is_running():
            self._run("pg_ctl", "stop", "-D", self._data, "-m", "immediate")

    def log(self):
        return (self._folder / "log").read_text()

    def url(self, database="postgres", role="postgres"):
        return f"postgresql://{role}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """An empty one, whose owner is no superuser, as on a managed server."""
        name = f"db{secrets.token_hex(4)}"
        sql(self.url(), f"CREATE ROLE {name} LOGIN CREATEROLE PASSWORD '{PASSWORD}'")
        sql(self.url(), f"CREATE DATABASE {name} OWNER {name}")
        sql(self.url(name), "CREATE EXTENSION vector")
        return Database(self, name)

    def _is_running(self):
        return (self._data / "postmaster.pid").exists()

    def _run(self, program, *arguments):
        command = [programs() / program, *arguments]
        done = subprocess.run(command, user=self._user, cwd=self._folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr


class Database:
    def __init__(self, cluster, name):
        self.owner_url = cluster.url(name, name)
        self.superuser_url = cluster.url(name)
        self.administration = Administration(self.owner_url)

    def rows(self, query):
        """Past every policy."""
        return sql(self.superuser_url, query)

    def texts(self):
        return sorted(text for (text,) in self.rows("SELECT text FROM memflush.passages"))


def sql(url, query):
    """The rows, or how many were changed."""
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(query)
        return cursor.fetchall() if cursor.description else cursor.rowcount
