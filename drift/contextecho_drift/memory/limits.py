"""Which memory files a policy keeps from a model."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from contextecho_discovery.projects import is_one_project, project_of
from contextecho_drift.memory.files import MemoryFile
from contextecho_redaction.policy import Policies, Policy
from contextecho_schemas import Scope


def limits_on(files: Sequence[MemoryFile], projects: Sequence[str]) -> tuple[Policy, dict[MemoryFile, str]]:
    """The policy of all the projects, for its terms and patterns, and each file that may not go, with the reason.

    Only the scope `everything` sends a project's memories, so any limit on its scope keeps them here.
    """
    policies = Policies()
    whole = policies.of([*projects, *(str(file.path.parent) for file in files)]).without_limits()
    whole.check()
    every = filter(is_one_project, dict.fromkeys([*projects, *map(project_of, projects)]))
    limited = [folder for folder in every if _why_not(policies.of([folder]))]
    reasons = {
        file: _why_not(policies.of([*_folders_of(file), *(one for one in limited if _is_about(file, one))]))
        for file in files
    }
    return whole, {file: why for file, why in reasons.items() if why}


def _folders_of(file: MemoryFile) -> list[str]:
    return [str(file.path.parent), os.path.dirname(os.path.realpath(file.path))]


def _is_about(file: MemoryFile, project: str) -> bool:
    """An agent keeps a project's memories in a folder that is named for it, or writes its path into them."""
    return re.sub(r"[^A-Za-z0-9]", "-", project) in file.path.parts or bool(
        re.search(rf"{re.escape(project)}(?![\w-])", file.text)
    )


def _why_not(policy: Policy) -> str:
    if policy.allows_sending and policy.widest is not Scope.EVERYTHING:
        return f"{policy.scope_limit}, and memories are in no scope but everything."
    return policy.refusal
