"""The commands, which `cli` lists by name. `shared` and `folders` hold their helpers.

All of them are imported for `--help`, so each imports what does the work inside the command's body.
"""
