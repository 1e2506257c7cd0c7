"""Takes out the messages, files and tools that the donor dropped, with their copies."""
