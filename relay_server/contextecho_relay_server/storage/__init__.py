"""Where donations are kept: a folder of files, and an index that agrees with it."""
