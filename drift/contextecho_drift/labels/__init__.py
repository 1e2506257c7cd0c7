"""Scores that were given to stored replies on the judge's scale, by which the judge can be checked."""
