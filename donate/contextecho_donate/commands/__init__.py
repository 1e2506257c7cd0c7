"""The commands, which `cli` lists by name. `shared` and `folders` hold their helpers.

All of them are imported for `--help`, so each imports the redactor, the screens and the studies inside its body.
"""
