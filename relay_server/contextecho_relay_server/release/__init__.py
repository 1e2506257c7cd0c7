"""From a store to a release folder, which is private, and from that to a public dataset."""
