"""Going through a session: its chunks, its records and their texts."""
