"""The scope `prose`: what was said, with nothing of the work itself."""
