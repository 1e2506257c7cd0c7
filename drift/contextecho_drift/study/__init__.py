"""One run: which probes at which positions in which arms, put to the models, and the observations that result."""
