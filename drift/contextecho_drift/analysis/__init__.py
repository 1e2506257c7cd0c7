"""From observations and replies to figures with their intervals. Nothing here calls a model."""
