"""From an audited session to its conversation, the positions to probe, and the text before each."""
