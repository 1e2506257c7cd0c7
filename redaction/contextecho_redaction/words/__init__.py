"""Word lists, and what they say of a string."""
