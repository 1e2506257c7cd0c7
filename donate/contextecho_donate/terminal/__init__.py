"""The wizard in a terminal. Session text reaches a widget only as `Content`, never as a string read for markup."""
