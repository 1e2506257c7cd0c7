"""Keeping the store in step with copies elsewhere: other folders, ledgers and the Hub."""
