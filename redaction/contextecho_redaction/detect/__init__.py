"""Runs the rules over one text, in every way that the text can be read."""
