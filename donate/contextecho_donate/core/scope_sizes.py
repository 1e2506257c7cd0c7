"""About how large a session would be in each scope, worked out before it is redacted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from contextecho_discovery import dump_record, open_session, parse_line
from contextecho_redaction.render.narrowing import in_scope
from contextecho_schemas import BadInput, Progress, Scope
from contextecho_schemas.text import human_size

_SAMPLED_BYTES = 2 << 20


def scope_sizes(sources: Sequence[Path], progress: Progress) -> dict[Scope, str]:
    total: Counter[Scope] = Counter()
    for source in sources:
        with suppress(BadInput, OSError):  # its redaction will say what is wrong
            total.update(_measured(source, _SAMPLED_BYTES // len(sources), progress))
    return {scope: f"about {human_size(total[scope])}" for scope in Scope}


def _measured(source: Path, sample: int, progress: Progress) -> dict[Scope, int]:
    """Of a large session, only every nth record is measured."""
    session = open_session(source)
    every, whole, sampled = 1 + session.size // sample, 0, 1
    sizes = {scope: 0 for scope in Scope if scope is not Scope.EVERYTHING}
    for number, line in enumerate(session.lines):
        whole += len(line) + 1
        if number * 2654435761 % 2**32 * every >> 32:  # scattered, as the kinds of record come in turns
            continue
        progress("Measuring", whole, session.size)
        sampled += len(line) + 1
        for scope in sizes:
            records = enumerate(parse_line(line)[0])
            sizes[scope] += sum(len(dump_record(one)) for _, one in in_scope(records, session.agent, scope))
    return {scope: size * whole // sampled for scope, size in sizes.items()} | {Scope.EVERYTHING: whole}
