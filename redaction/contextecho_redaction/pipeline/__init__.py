"""The two passes over a session: learn its private values, then rewrite it."""
