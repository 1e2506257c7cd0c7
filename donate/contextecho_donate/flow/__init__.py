"""The wizard without a screen: choose, redact, review, consent, send. Every decision about safety is made here."""
