"""One text: how it reads once it is decoded, and the spans in it."""
