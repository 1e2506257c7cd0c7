"""The rules of a donation's life, which the routes, the console and intake share."""
