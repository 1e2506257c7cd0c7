"""Credentials in many sessions, found with the rules that redaction uses. Nothing is changed, stored or tested."""
