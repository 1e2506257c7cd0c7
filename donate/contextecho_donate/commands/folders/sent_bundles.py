"""A bundle that was sent is the record of what left, so it outlives the folder that it was sent from."""

from __future__ import annotations

import shutil
from dataclasses import replace
from pathlib import Path

from contextecho_consent.bundle import SENT_FILES, bundles_dir
from contextecho_schemas.files import atomic_writer, same_file
from contextecho_schemas.text import counted


def move_sent(bundles: dict[Path, str]) -> list[str]:
    """Copy to the state folder those that were sent, and point their receipts there. Gives a sentence if any was.

    Each is given by its folder and its session's digest. Withdrawing or replacing the donation deletes the copy.
    """
    if not bundles:
        return []
    from contextecho_relay_client import receipts
    from contextecho_relay_client.states import WITHDRAWN

    moved = set()
    for receipt in receipts(unconfirmed=True):
        same = (path for path, sha256 in bundles.items() if sha256 == receipt.sha256)
        if receipt.state != WITHDRAWN and any(same_file(path, Path(receipt.bundle)) for path in same):
            moved.add(copy := bundles_dir() / f"sent-{receipt.sha256[:16]}")
            for path in filter(Path.exists, (Path(receipt.bundle, name) for name in SENT_FILES)):
                with path.open("rb") as file, atomic_writer(copy / path.name) as sink:
                    shutil.copyfileobj(file, sink)
            replace(receipt, bundle=str(copy.absolute())).save()
    told = f"Moved {counted(len(moved), 'bundle')} that you had sent to {bundles_dir()}, as the record of what left."
    return [told] if moved else []
