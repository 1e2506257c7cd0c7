import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.relay_server.kit import command, relay_here
from tests.support import missing, read_jsonl


@pytest.fixture
def relay(tmp_path):
    with relay_here(tmp_path / "store") as running:
        yield running


@dataclass
class Maintainer:
    store: Path
    release: Path
    out: Path

    def intake(self, *options):
        return command("intake", "--store", self.store, "--release", self.release, *options)

    def export(self, *options):
        return command("export", "--release", self.release, "--out", self.out, *options)

    def ledger(self):
        return {row["submission_id"]: row for row in read_jsonl(self.release / "data/donations/ledger.jsonl")}

    def sessions(self):
        return sorted(path.stem.removeprefix("session_") for path in self.release.glob("data/sessions/*"))


@pytest.fixture
def maintainer(tmp_path):
    return Maintainer(tmp_path / "store", tmp_path / "release", tmp_path / "public")


@pytest.fixture(scope="session")
def postgresql_port():
    """A real server of our own, on loopback."""
    pytest.importorskip("psycopg")
    initdb = next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None) or shutil.which("initdb")
    if not initdb or os.name == "nt":
        missing("PostgreSQL")
    user = "nobody" if os.geteuid() == 0 else None  # it will not run as root
    with tempfile.TemporaryDirectory(prefix="relay-pg-") as folder, socket.socket() as probe:
        if user:
            shutil.chown(folder, user)
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()

        def run(program, *args):
            call = [Path(initdb).with_name(program), "-D", f"{folder}/data", *args]
            subprocess.run(call, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--username=relay", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        run("pg_ctl", "start", "-w", "-l", f"{folder}/log", "-o", f"-p {port} -h 127.0.0.1 -k {folder}")
        try:
            yield port
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture
def postgresql(postgresql_port):
    """The URL of a new, empty database."""
    import psycopg

    server, name = f"postgresql://relay@127.0.0.1:{postgresql_port}", f"relay_{secrets.token_hex(4)}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server}/{name}"


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return request.getfixturevalue("postgresql") if request.param == "postgresql" else ""
