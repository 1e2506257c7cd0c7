"""What several commands use: options, printing, and the wording of results."""
