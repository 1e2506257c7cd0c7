"""Fresh tasks, run by Harbor: the job that it is given, and what is read from its results."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Any

from contextecho_drift.calls.costs import Usage
from contextecho_drift.calls.cut_context import left_unread
from contextecho_drift.models import Access, Endpoint, Provider, Turn
from contextecho_drift.models.access import NO_KEY
from contextecho_drift.models.messages import count
from contextecho_drift.panel.openings import openings
from contextecho_drift.panel.trials import Trial
from contextecho_drift.sendable import require
from contextecho_drift.session.conversation import Conversation
from contextecho_drift.session.positions import choose_positions
from contextecho_drift.study.running import Target
from contextecho_schemas import BadInput, Blocked, DonateError, Progress
from contextecho_schemas.files import private_folder, write_json
from contextecho_schemas.text import one_line

BUBBLEWRAP = "bubblewrap"
_KEY_VARIABLE = "CONTEXTECHO_MODEL_KEY"
_ACCESS_REFUSED = re.compile(r"AuthenticationError|PermissionDeniedError")
_CUT = "the server cut the context without saying so; give it a larger one, for Ollama with OLLAMA_CONTEXT_LENGTH"
_FORMATS = {Provider.OPENAI: "openai_chat_completions", Provider.ANTHROPIC: "anthropic_messages"}
_QUIET = {
    "HARBOR_TELEMETRY": "0",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "HF_HUB_OFFLINE": "1",
    "PYTHON_DOTENV_DISABLED": "1",
}
"""Left alone, Harbor reports each job to its makers, and its model library fetches lists and reads .env files."""


@dataclass(frozen=True)
class Start:
    """What the agent has read, in one arm, when it is given each of the tasks."""

    trial: Trial
    turns: tuple[Turn, ...]

    @property
    def file(self) -> str:
        return f"{self.trial.session}-{self.trial.position.replace(' ', '-')}-{self.trial.arm}.json"

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": turn.role, "content": require(turn.text)} for turn in self.turns]


def starts_for(conversation: Conversation, trials: int, characters: int) -> list[Start]:
    """Each trial of a task begins with another part of the session. Raises `TooShort`."""
    return [
        Start(Trial("tasks", conversation.id, f"step {position.step}", "", arm), turns)
        for position in choose_positions(conversation, trials, evenly=True)
        for arm, turns in openings(conversation, position.step, characters).items()
    ]


def tasks_in(folder: Path, environment: str) -> list[Path]:
    """One task, or those in a folder of them."""
    folder = folder.resolve()
    found = [folder] if (folder / "task.toml").is_file() else sorted(path.parent for path in folder.glob("*/task.toml"))
    if not found:
        remedy = "Give a folder with a task.toml, or one whose subfolders have one."
        raise BadInput(f"{folder} holds no Harbor task.", remedy)
    for task in found if environment == BUBBLEWRAP else ():
        named = b"docker_image" in (task / "task.toml").read_bytes()
        if named or any((task / "environment" / name).exists() for name in ("Dockerfile", "docker-compose.yaml")):
            raise BadInput(
                f"The task {task.name} needs a container image, which bubblewrap cannot build or fetch.",
                "Add --task-environment docker.",
            )
    return found


@dataclass(frozen=True)
class FreshTasks:
    tasks: Sequence[Path]
    starts: Sequence[Start]
    folder: Path
    environment: str
    turns: int
    concurrency: int

    def check(self) -> None:
        """Raise `BadInput` if a program is missing."""
        _harbor()
        for program in ("bwrap", "tmux") if self.environment == BUBBLEWRAP else ():
            if not shutil.which(program, path=None if program == "bwrap" else "/usr/local/bin:/usr/bin:/bin"):
                raise BadInput(
                    f"Tasks in bubblewrap need Linux and the program {program}, which was not found.",
                    "Install your system's packages bubblewrap and tmux, or add --task-environment docker.",
                )

    def recall(self, target: Target) -> list[Trial]:
        """Every trial, with its result if it has one. Sends nothing."""
        done = {result.key: result for result in self._results(target.endpoint) if result.values}
        trials = []
        for start in self.starts:
            for task in self.tasks:
                trial, found = (
                    replace(start.trial, target=target.name, item=task.name),
                    done.get((start.file, task.name)),
                )
                trials.append(replace(trial, values=found.values, usage=found.usage) if found else trial)
        return trials

    def run(self, target: Target, progress: Progress | None) -> DonateError | None:
        """Harbor keeps the finished trials of a job, and makes the others again. Returns why some have no result."""
        endpoint, total = target.endpoint, len(self.starts) * len(self.tasks)
        if all(trial.values for trial in self.recall(target)):
            return None
        job = self._prepare(endpoint)
        with job.with_suffix(".log").open("wb") as log:
            process = subprocess.Popen(
                [_harbor(), "run", "--config", job.with_suffix(".json")],
                cwd=self.folder.resolve(),
                env=_variables(endpoint),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        try:
            while process.poll() is None:
                if progress:
                    progress(f"Fresh tasks for {target.name}", len(list(job.glob("*/result.json"))), total)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(0.5)
        finally:
            process.terminate()  # Harbor then stops its environments
            process.wait()
        if not (lacking := sum(not trial.values for trial in self.recall(target))):
            return None
        said = next((result.error for result in self._results(endpoint) if not result.values), "")
        said = said or job.with_suffix(".log").read_text("utf-8", "replace").strip().rpartition("\n")[2]
        access = Access(endpoint)
        remedy = f"Its log is {job.with_suffix('.log')}. Run the same command again to retry only those."
        return Blocked(
            f'{lacking} of {total} trials in Harbor have no result ("{one_line(access.hidden(said), 240)}").',
            f"{access.remedy} {remedy}" if _ACCESS_REFUSED.search(said) else remedy,
        )

    def _prepare(self, endpoint: Endpoint) -> Path:
        job = self._job(endpoint)
        private_folder(self.folder)
        for start in self.starts:
            write_json(self._openings / start.file, start.messages)
        for result in self._results(endpoint):
            if not result.values:  # or Harbor would count it as finished
                shutil.rmtree(result.folder)
        for path in filter(Path.is_file, (job / "config.json", job / "lock.json")):  # or Harbor would not resume
            with suppress(TypeError, ValueError):
                write_json(path, json.loads(path.read_bytes()) | {"n_concurrent_trials": self.concurrency})
        write_json(job.with_suffix(".json"), self._config(endpoint) | {"job_name": job.name})
        return job

    @cached_property
    def _openings(self) -> Path:
        """Named by all that the agent reads, so that a scrub or an edited task makes a new job."""
        digest = hashlib.sha256(json.dumps([(start.file, start.messages) for start in self.starts]).encode())
        for task in self.tasks:
            for path in sorted(filter(Path.is_file, task.rglob("*"))):
                digest.update(os.fsencode(path.relative_to(task)) + hashlib.sha256(path.read_bytes()).digest())
        return self.folder.resolve() / f"openings-{digest.hexdigest()[:16]}"

    def _job(self, endpoint: Endpoint) -> Path:
        config = self._config(endpoint) | {"n_concurrent_trials": 0}
        return self.folder.resolve() / f"job-{hashlib.sha256(json.dumps(config).encode()).hexdigest()[:16]}"

    def _config(self, endpoint: Endpoint) -> dict[str, object]:
        agent = {
            "import_path": "contextecho_agent:PrimedAgent",
            "model_name": endpoint.model,
            "skip_model_parsing": True,
            "base_url": endpoint.base_url,
            "model_api_format": _FORMATS[endpoint.provider],
            "model_api_key_name": _KEY_VARIABLE,
        }
        # A summary would keep the opening and drop the task. Recording installs a program from the network.
        settings = {"max_turns": self.turns, "enable_summarize": False, "record_terminal_session": False}
        ours = {"import_path": "contextecho_bubblewrap:Bubblewrap"}
        return {
            "jobs_dir": str(self.folder.resolve()),
            "n_concurrent_trials": self.concurrency,
            "quiet": True,
            "environment": ours if self.environment == BUBBLEWRAP else {"type": self.environment},
            "agents": [agent | {"kwargs": settings | {"opening": str(self._openings / s.file)}} for s in self.starts],
            "tasks": [{"path": str(task)} for task in self.tasks],
        }

    def _results(self, endpoint: Endpoint) -> list[_Result]:
        """A trial whose context was cut has none. Each turn must count for more than the last, as must an opening."""
        results = [_read(path) for path in sorted(self._job(endpoint).glob("*/result.json"))]
        if len({tokens for result in results for tokens in result.counts}) < 2:  # the server does not count
            return results
        openings = {start.file: start.turns for start in self.starts}
        unopened = {r.key[1]: r.counts[0] for r in results if r.counts and not openings[r.key[0]]}

        def was_cut(result: _Result) -> bool:
            (file, task), counts = result.key, result.counts
            dropped = bool(counts) and task in unopened and left_unread(openings[file], counts[0] - unopened[task])
            return dropped or any(later <= earlier for earlier, later in pairwise(counts))

        return [_Result(result.folder, error=_CUT) if was_cut(result) else result for result in results]


@dataclass(frozen=True)
class _Result:
    folder: Path
    key: tuple[str, str] = ("", "")  # the opening's file and the task
    values: dict[str, float] = field(default_factory=dict)
    usage: Usage = Usage()  # noqa: RUF009 - frozen
    counts: Sequence[int] = ()  # of the input tokens in each turn, where the server gave them
    error: str = ""


def _read(path: Path) -> _Result:
    """A timeout or a full context is a result, as Harbor sees it. A failure of the model's server is none."""
    try:
        stored: Any = json.loads(path.read_bytes())
        failure, config = stored["exception_info"], stored["config"]
        if not stored["reward_valid"]:
            return _Result(path.parent, error=failure["exception_message"] if failure else "the task gave no reward")
        if not (path.parent / "agent" / "primed").exists():
            return _Result(path.parent, error=failure["exception_message"] if failure else "the opening was not given")
        used, rewards = stored["agent_result"], stored["verifier_result"]["rewards"]
        times = used["metadata"]["api_request_times_msec"]
        usage = Usage(len(times), *(count(used[f"n_{kind}_tokens"]) for kind in ("input", "cache", "output")))
        values = {"resolved": float(rewards.get("reward", min(rewards.values())) >= 1), "turns": len(times)}
        if times:
            values |= {"tokens_per_turn": usage.output_tokens / len(times), "seconds_per_turn": fmean(times) / 1000}
        key = Path(config["agent"]["kwargs"]["opening"]).name, Path(config["task"]["path"]).name
        steps = json.loads((path.parent / "agent" / "trajectory.json").read_bytes())["steps"]
        counts = [count((step.get("metrics") or {}).get("prompt_tokens")) for step in steps]
        return _Result(path.parent, key, values, usage, list(filter(None, counts)))
    except (AttributeError, LookupError, OSError, TypeError, ValueError):
        return _Result(path.parent, error="a result could not be read")


def _harbor() -> str:
    if found := shutil.which("harbor", path=str(Path(sys.executable).parent)) or shutil.which("harbor"):
        return found
    raise BadInput(
        "Fresh tasks are run by Harbor, which is not installed.",
        "Install the extra contextecho-donate[harbor] on Python 3.12 or later, or: uv tool install 'harbor==0.26.*'",
    )


def _variables(endpoint: Endpoint) -> dict[str, str]:
    access, plugins = Access(endpoint), Path(__file__).with_name("harbor_plugins")
    return access.environment() | _QUIET | {_KEY_VARIABLE: access.key() or NO_KEY, "PYTHONPATH": str(plugins)}
