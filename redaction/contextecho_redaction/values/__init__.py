"""The private values of one session, and the search for each of them in all its spellings."""
