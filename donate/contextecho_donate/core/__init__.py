"""A session, its choices and its audited result, for the commands and both wizards. It knows no screen."""
