"""A Harbor environment for Linux that needs no Docker: this machine's programs, and none of its files or its network.

Everything that can be written is in memory. Commands and files go through one pipe, so no path is shared.
"""

from __future__ import annotations

import asyncio
import base64
import io
import os
import shlex
import shutil
import tarfile
from contextlib import suppress
from pathlib import Path, PurePosixPath

from harbor.environments.base import BaseEnvironment, ExecResult
from harbor.environments.capabilities import EnvironmentCapabilities

_PROGRAMS = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc/alternatives", "/etc/ld.so.cache", "/etc/terminfo")
_VARIABLES = {"PATH": "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin", "HOME": "/root", "LANG": "C.UTF-8"}
_SERVE = r"""
mkdir -p /root /tmp /run /etc /logs/agent /logs/verifier /logs/artifacts
echo 'root:x:0:0::/root:/bin/bash' > /etc/passwd; echo 'root:x:0:' > /etc/group
while read -r size; do
  rm -f /run/out /run/err
  head -c "$size" > /run/command
  bash /run/command < /dev/null > /run/out 2> /run/err
  echo "$? $(base64 -w0 /run/out) $(base64 -w0 /run/err)"
done
"""
"""Runs one command after another, and answers each with a line."""


class Bubblewrap(BaseEnvironment):
    _process: asyncio.subprocess.Process | None = None

    @staticmethod
    def type() -> str:
        return "bubblewrap"

    @property
    def capabilities(self) -> EnvironmentCapabilities:
        return EnvironmentCapabilities(disable_internet=True)

    @property
    def _workdir(self) -> str:
        return self.task_env_config.workdir or "/app"

    def _validate_definition(self) -> None:
        """A task needs no definition: its `environment` folder, if it has one, is copied to the working folder."""

    async def start(self, force_build: bool) -> None:
        options = ["--unshare-all", "--unshare-user", "--uid", "0", "--gid", "0", "--cap-drop", "ALL"]
        options += ["--hostname", "task", "--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"]
        options += [word for path in _PROGRAMS for word in ("--ro-bind-try", path, path)]
        self._turn = asyncio.Lock()
        self._process = await asyncio.create_subprocess_exec(
            "bwrap",
            *(*options, "--dir", self._workdir, "/bin/bash", "-c", _SERVE),
            executable=shutil.which("bwrap"),
            env=_VARIABLES,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
            limit=1 << 30,
        )
        await self._must("true")
        if self.environment_dir.is_dir():
            await self.upload_dir(self.environment_dir, self._workdir)

    async def stop(self, delete: bool) -> None:
        if self._process:
            with suppress(ProcessLookupError):
                self._process.kill()
            await self._process.wait()

    async def exec(
        self,
        command: str,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        timeout_sec: int | None = None,
        user: str | int | None = None,
    ) -> ExecResult:
        variables = [f"{name}={value}" for name, value in (self._merge_env(env) or {}).items()]
        words = ["env", *variables, *(["timeout", str(timeout_sec)] if timeout_sec else []), "bash", "-c", command]
        code, out, err = await self._run(f"cd {shlex.quote(cwd or self._workdir)} && {shlex.join(words)}")
        return ExecResult(stdout=out.decode(errors="replace"), stderr=err.decode(errors="replace"), return_code=code)

    async def upload_file(self, source_path: Path | str, target_path: str) -> None:
        target = PurePosixPath(target_path)
        await self._upload(Path(source_path), str(target.parent), target.name)

    async def upload_dir(self, source_dir: Path | str, target_dir: str) -> None:
        await self._upload(Path(source_dir), target_dir, ".")

    async def download_file(self, source_path: str, target_path: Path | str) -> None:
        Path(target_path).parent.mkdir(parents=True, exist_ok=True)
        Path(target_path).write_bytes(await self._must(f"cat {shlex.quote(source_path)}"))

    async def download_dir(self, source_dir: str, target_dir: Path | str) -> None:
        _, packed, _ = await self._run(f"tar -c -C {shlex.quote(source_dir)} .")  # a log may grow as it is read
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            archive.extractall(target_dir, [member for member in archive if member.isfile()], filter="data")

    async def _upload(self, source: Path, folder: str, name: str) -> None:
        packed = io.BytesIO()
        with tarfile.open(fileobj=packed, mode="w") as archive:
            archive.add(os.path.realpath(source), name)
        place, text = shlex.quote(folder), base64.encodebytes(packed.getvalue()).decode()
        await self._must(f"mkdir -p {place} && base64 -d <<'_' | tar -x --no-same-owner -C {place}\n{text}_\n")

    async def _must(self, script: str) -> bytes:
        code, out, err = await self._run(script)
        if code:
            raise RuntimeError(f"A command failed in the sandbox: {err.decode(errors='replace')}")
        return out

    async def _run(self, script: str) -> tuple[int, bytes, bytes]:
        """Shielded, or the answer to a cancelled command would be taken for that to the next."""
        return await asyncio.shield(self._exchange(script.encode()))

    async def _exchange(self, script: bytes) -> tuple[int, bytes, bytes]:
        process = self._process
        assert process and process.stdin and process.stdout and process.stderr
        async with self._turn:
            process.stdin.write(b"%d\n%s" % (len(script), script))
            if not (line := await process.stdout.readline()):
                raise RuntimeError(f"bubblewrap stopped: {(await process.stderr.read()).decode(errors='replace')}")
        code, out, err = line.rstrip(b"\n").split(b" ")
        return int(code), base64.b64decode(out), base64.b64decode(err)
