"""The one editor: it scrubs terms and drops messages in a session that is already redacted."""
