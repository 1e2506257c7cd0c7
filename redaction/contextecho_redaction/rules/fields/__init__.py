"""Tables and objects, read as records whose fields have names."""
