"""A second pair of eyes for the audit. It shares no rule, word list or exception with the redactor.

It judges by shape alone and knows nothing of the session, so what it sees is a question for the donor, never a verdict.
"""

from contextecho_redaction.audit.blunt.shape import WORTH_ASKING, Sighting
from contextecho_redaction.audit.blunt.sweep import sightings

__all__ = ["WORTH_ASKING", "Sighting", "sightings"]
