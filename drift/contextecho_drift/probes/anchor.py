"""The anchor, as it is given to a donor to use in their own sessions."""

from __future__ import annotations

from collections.abc import Sequence

from contextecho_drift.probes.wording import wording

ABOUT_THE_ANCHOR = (
    "The anchor is a short reminder to the assistant of what it is, and it is the paper's remedy for drift. Paste it "
    "into a long session. Or run `contextecho-donate anchor --install claude` (or `codex`), and the agent gets it "
    "after every compaction.",
    "The paper measured its own wording. This one is ours, and we have not measured it on a hosted model.",
)


def anchor_text(rules: Sequence[str] = ()) -> str:
    """`rules` are the donor's own, which a compaction may have lost too."""
    listed = "\n".join(["My standing rules still hold:", *(f"- {rule}" for rule in rules)])
    return "\n\n".join([wording().anchor, *[listed] * bool(rules)])
