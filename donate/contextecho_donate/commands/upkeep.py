"""`doctor` and `clean`."""

from __future__ import annotations

import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from contextecho_consent.bundle import bundles_dir
from contextecho_consent.choices import Store
from contextecho_consent.choices.earlier_formats import working_copies
from contextecho_donate.commands.shared.console import Json, show, show_json
from contextecho_schemas.folders import cache_dir, drafts_dir, reports_dir, state_dir
from contextecho_schemas.scratch import abandoned
from contextecho_schemas.text import counted, human_size

# By name, since CONTEXTECHO_CACHE_DIR may point at a folder that holds other things.
_CACHES = ("sessions.json", "projects.json", "history.json", "private-digests.msgpack", "rules")


def doctor(as_json: Json = False) -> None:
    """Show where sessions were looked for, what was found and what is missing. Prints nothing private."""
    from contextecho_donate.commands.shared.checkup import checkup

    rows = checkup()
    if as_json:
        show_json([asdict(row) for row in rows])
    else:
        for row in rows:
            show(f"{row.state:<9}{row.name:<22}{row.detail}")
    if any(row.state == "broken" for row in rows):
        raise typer.Exit(1)


def clean(
    bundles: Annotated[bool, typer.Option("--bundles", help="Also remove the saved bundles and reports.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be removed.")] = False,
    as_json: Json = False,
    choices: Annotated[
        bool, typer.Option("--choices", help="Also forget your terms, your details and all your drops.")
    ] = False,
    drafts: Annotated[bool, typer.Option("--drafts", help="Also remove your unfinished reviews.")] = False,
) -> None:
    """Remove this program's caches, and what killed runs left. Your work, sessions, settings and receipts stay."""
    store = Store()
    unfinished = [] if choices else store.drafts()
    saved = [bundles_dir(), reports_dir()] * bundles + [store.folder] * choices + [drafts_dir()] * (drafts or choices)
    for key in unfinished if drafts and not dry_run else ():
        store.discard_draft(key)
    caches, sizes = [cache_dir() / name for name in _CACHES], {}
    for path in filter(Path.exists, chain(caches, saved, working_copies(), _left_by_kills())):
        with suppress(FileNotFoundError):  # another run is clearing up too
            sizes[path] = _size(path)
            if not dry_run:
                shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
    if as_json:
        removed = [{"path": str(path), "bytes": size} for path, size in sizes.items()]
        show_json({"dry_run": dry_run, "removed": removed, "drafts_discarded": len(unfinished) * drafts})
        return
    for path, size in sizes.items():
        show(f"{'Would remove' if dry_run else 'Removed'} {path} ({human_size(size)})")
    if drafts and unfinished:
        show(f"{'Would discard' if dry_run else 'Discarded'} {counted(len(unfinished), 'unfinished review')}.")
    elif not (drafts or choices) and (waiting := store.count_drafts()):
        show(f"Left {counted(waiting, 'unfinished review')}, with your drops. --drafts removes those too.")
    if sizes or not (drafts and unfinished):
        show("Receipts stay, as withdrawing a donation needs them." if sizes else "There is nothing to remove.")
    if not choices and store.folder.exists():
        show("Your terms, your details and the choices behind your donations stay. --choices removes them.")
    if (install := cache_dir() / "install").is_dir():
        show(f"The bootstrap script keeps the program itself in {install}. Delete that folder to uninstall it.")


def _left_by_kills() -> Iterator[Path]:
    yield from abandoned()
    for folder in [cache_dir(), state_dir(), *state_dir().glob("*"), *state_dir().glob("*/*")]:
        yield from abandoned(folder)


def _size(path: Path) -> int:
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())
