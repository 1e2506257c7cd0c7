"""The donor's program: one flow, and its command-line, terminal and browser fronts."""
