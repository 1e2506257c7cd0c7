"""How the command line shows the conditions, bundles and receipts."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable
from typing import Any

from contextecho_consent import CONDITIONS, STATEMENTS, Bundle, Manifest
from contextecho_discovery.session import usefulness
from contextecho_donate.commands.shared.console import show
from contextecho_donate.views.points import points_view
from contextecho_relay_client import Receipt
from contextecho_relay_client.donations import source_of, standing
from contextecho_relay_client.receipt import when
from contextecho_schemas import Scope
from contextecho_schemas.annotations import AGENT as OF_A_SET
from contextecho_schemas.text import counted, human_size

_WIDTH = 100
_USEFULNESS = {
    "best": "best: long, with several compactions, which is where drift shows",
    "good": "good: long enough for drift to show",
    "short": "short: welcome as a baseline; drift shows most after 100 prompts and 2 compactions",
}

_HOW_TO_WIDEN = (
    "If the code is yours to publish, add --scope conversation to send it too. Researchers can do more with the code, "
    "but public code can lead back to you."
)


def conditions_text() -> str:
    conditions = [textwrap.fill(paragraph, _WIDTH) for paragraph in CONDITIONS]
    boxes = [textwrap.fill(s.text, _WIDTH, initial_indent="  [ ] ", subsequent_indent=" " * 6) for s in STATEMENTS]
    return "\n\n".join([*conditions, "\n".join(["You would be agreeing that:", *boxes])]) + "\n"


def how_to_widen(scope: Scope) -> str:
    return textwrap.fill(_HOW_TO_WIDEN, _WIDTH, break_on_hyphens=False) if scope is Scope.PROSE else ""


def scope_note(scope: Scope) -> str:
    """For where no bundle is shown."""
    return f"{textwrap.fill(f'Scope: {scope.value}. {scope.sends}', _WIDTH)}\n{how_to_widen(scope)}".strip()


def _contents(of: Manifest | Receipt, of_a_session: dict[str, str]) -> dict[str, str]:
    if of.agent == OF_A_SET:
        return {"Set": counted(of.records, "annotation")}
    counts = f"{counted(of.turns, 'prompt')}, {counted(of.compactions, 'compaction')}"
    return {"Session": f"{of.agent}, {of.model}, {counts}"} | of_a_session


def _rows(rows: dict[str, str]) -> None:
    for label, value in rows.items():
        if value:
            show(f"  {label:<13}{value}")


def show_bundle(bundle: Bundle) -> None:
    """Everything that would leave."""
    manifest, identity = bundle.manifest, bundle.manifest.identity
    show(f"The donation is these three files, in {bundle.folder.absolute()}")
    for path in bundle.files:
        show(f"  {path.name:<26}{human_size(path.stat().st_size):>8}")
    private = (identity.name if manifest.public_anonymous else "", identity.email, identity.institute)
    of_a_session = {
        "Usefulness": _USEFULNESS[usefulness(manifest.turns, manifest.compactions)],
        "Tier": manifest.privacy_tier,
        "Scope": f"\n{'':15}".join(textwrap.wrap(f"{bundle.scope.value}. {bundle.scope.sends}", _WIDTH - 15)),
    }
    show()
    _rows(
        {
            **_contents(manifest, of_a_session),
            "Credit": "anonymous" if manifest.public_anonymous else identity.name,
            "Private": (told := ", ".join(filter(None, private))) and f"{told} (for the maintainers only)",
        }
    )


def show_points(given: Iterable[Receipt]) -> None:
    """Once for each relay that has reported them."""
    one_for_each = {receipt.destination: receipt for receipt in given if receipt.owned}
    for points in dict.fromkeys(filter(None, map(points_view, one_for_each.values()))):
        show(f"Your points at {points.relay}, as of {points.as_of}")
        for sentence in points.sentences:
            show(textwrap.fill(sentence, _WIDTH, initial_indent="  ", subsequent_indent="  "))


def show_receipt(receipt: Receipt, *, with_points: bool = True) -> None:
    points = points_view(receipt) if with_points else None
    show(f"{receipt.handle}: {'removed' if receipt.removed else receipt.state}")
    _rows(
        {
            "Meaning": standing(receipt),
            "Reason": receipt.reason,
            "Source": source_of(receipt),
            "Begins": receipt.first_prompt and f"“{receipt.first_prompt}”",
            **_contents(receipt, {"Scope": receipt.scope}),
            "Credit": "anonymous" if receipt.anonymous else receipt.credit_name,
            "Points": f"\n{'':15}".join(textwrap.wrap(points.in_words if points else "", _WIDTH - 15)),
            "Sent": f"{when(receipt.submitted_utc)} to {receipt.link}",
            "History": f"\n{'':15}".join(f"{when(event.utc)}  {event.what}" for event in receipt.history),
            "Bundle": receipt.bundle,
            "Receipt": str(receipt.path),
        }
    )


def bundle_json(bundle: Bundle) -> dict[str, Any]:
    files = [{"name": path.name, "bytes": path.stat().st_size} for path in bundle.files]
    return {"bundle": str(bundle.folder), "session_id": bundle.manifest.session_id, "files": files}
