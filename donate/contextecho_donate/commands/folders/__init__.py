"""Commands that read folders of sessions, and that fill a folder with their results."""
