"""What is asked after a prefix: the probes, the words around them, and the filler that stands in for a session."""

from contextecho_drift.probes.catalog import Probe

__all__ = ["Probe"]
