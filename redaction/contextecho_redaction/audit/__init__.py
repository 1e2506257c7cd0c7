"""The 13 checks, and the questions that are left for the donor."""
