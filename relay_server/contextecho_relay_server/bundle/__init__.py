"""The three files that a donor sends, and the gate that they must pass. Nothing here is stored."""
