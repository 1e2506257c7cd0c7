"""The bundles of a folder, if one run made them all."""

from __future__ import annotations

import os
from pathlib import Path

from contextecho_consent import SESSION_FILE, open_bundle
from contextecho_consent.swap import finish_swap
from contextecho_donate.commands.folders.output import OUTPUT_NAMES, last_written
from contextecho_relay_client import receipts
from contextecho_schemas import BadInput


def bundles_in(folder: Path) -> list[Path]:
    """None if it is a bundle itself. Raises if they may be of several runs of `prepare`, with different choices."""
    finish_swap(folder)
    inner = sorted(file.parent for file in folder.glob(f"[!.]*/{SESSION_FILE}"))  # a hidden one is being written
    named_by_prepare = any(path.match(OUTPUT_NAMES) for path in inner)
    is_bundle = os.path.exists(folder / SESSION_FILE)
    if named_by_prepare and (is_bundle or not (_of_one_run(folder, inner) or _made_alike(inner))):
        raise BadInput(
            f"The bundles in {folder} may be of several runs, so some may hold what you took out of the others.",
            "Nothing was sent. Run `contextecho-donate prepare` into this folder again, or submit each one by name.",
        )
    return [] if is_bundle else inner


def _of_one_run(folder: Path, bundles: list[Path]) -> bool:
    return {f"{path.name}/{SESSION_FILE}" for path in bundles} <= last_written(folder).keys()


def _made_alike(folders: list[Path]) -> bool:
    """For a folder that was moved, or filled by an older release. A bundle that was sent has lost its terms."""
    sent = {receipt.sha256 for receipt in receipts()}
    choices = {
        (frozenset(b.terms), frozenset(b.keep), b.scope, b.manifest.privacy_tier, b.manifest.public_anonymous)
        for b in map(open_bundle, folders)
        if b.sha256 not in sent
    }
    return len(choices) < 2
