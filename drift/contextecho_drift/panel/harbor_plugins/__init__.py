"""What Harbor loads, with this folder on its path. It may have a Python of its own, so nothing here imports us."""
