"""Credentials in many files, found with the rules that redaction uses. Nothing is changed, stored or tested."""
