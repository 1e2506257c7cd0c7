"""A token cut in two between reads, for oddfiles.py. «…» marks what must be gone and ‹…› what must be kept."""

from __future__ import annotations

from random import Random

from oddfiles import Case, Draft
from transcripts import ClaudeCode


def token_cut_between_two_reads(rng: Random) -> Case:
    """A background job's output is read in pieces, and one piece ends inside a token."""
    draft = Draft(rng, ClaudeCode)
    draft.say("tool_result", "‹runner registered, token› ghp_«{{alnum:12}}»")
    draft.say("tool_result", "«{{alnum:24}}»\n‹waiting for jobs›")
    return draft.case()
