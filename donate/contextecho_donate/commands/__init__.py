"""Every module here has `register(app)`, which adds its commands. `shared` holds their helpers.

All of them are imported for `--help`, so each imports what does the work inside the command's body.
"""
