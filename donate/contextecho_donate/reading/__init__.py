"""The text of a redacted session, laid out for a person to read, search and select."""
