"""Rules for passwords, tokens and keys."""
