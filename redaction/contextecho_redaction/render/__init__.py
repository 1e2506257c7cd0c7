"""Applies what was learned and chosen: placeholders, the scope and the doubts."""
