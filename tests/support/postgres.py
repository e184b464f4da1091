"""Runs a throwaway PostgreSQL server, from the programs in $POSTGRES_BIN or on the PATH."""

import os
import secrets
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg
import pytest

from support.loopback import free_port


@dataclass(frozen=True)
class Postgres:
    port: int
    password: str
    run: Callable

    def url(self, database="postgres"):
        return f"postgresql://postgres:{self.password}@127.0.0.1:{self.port}/{database}"

    def start(self):
        self.run("pg_ctl", "--log=log", "--wait", "start")

    def crash(self):
        self.run("pg_ctl", "--mode=immediate", "stop")

    def has_pgvector(self):
        with psycopg.connect(self.url()) as connection:
            found = connection.execute("SELECT FROM pg_available_extensions WHERE name = 'vector'")
            return found.rowcount == 1

    def new_database(self, like="template1"):
        """The URL of an empty database, or of a copy of another."""
        name = f"test_{secrets.token_hex(4)}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {like} STRATEGY FILE_COPY")
        return self.url(name)


@contextmanager
def running_postgres():
    """Skips the test if PostgreSQL isn't installed."""
    initdb = shutil.which("initdb", path=os.environ.get("POSTGRES_BIN"))
    if initdb is None:
        pytest.skip("needs PostgreSQL: put initdb on the PATH, or its folder in POSTGRES_BIN")
    # PostgreSQL refuses to run as root, and another user can't enter pytest's own folders.
    user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="deskhand-postgres-") as folder:

        def run(program, *arguments):
            command = [Path(initdb).resolve().with_name(program), "-D", "data", *arguments]
            done = subprocess.run(command, cwd=folder, user=user, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout + done.stderr

        server = Postgres(free_port(), secrets.token_hex(8), run)
        Path(folder, "password").write_text(server.password)
        if user:
            shutil.chown(folder, user)
            shutil.chown(Path(folder, "password"), user)
        sign_in = ("--username=postgres", "--pwfile=password", "--auth=scram-sha-256")
        run("initdb", *sign_in, "--encoding=UTF8", "--no-locale", "--no-sync")
        with Path(folder, "data", "postgresql.conf").open("a") as settings:
            settings.write(
                f"port = {server.port}\nlisten_addresses = '127.0.0.1'\n"
                "unix_socket_directories = ''\nfsync = off\n"
                # These spare the work of keeping for years what is kept for a minute.
                "wal_level = minimal\nmax_wal_senders = 0\nfull_page_writes = off\n"
                "autovacuum = off\n"
            )
        server.start()
        try:
            yield server
        finally:
            server.crash()
