"""Several models on the same sessions, and the questions of the paper asked of the result."""
