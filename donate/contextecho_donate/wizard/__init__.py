"""The wizard without a screen: its steps, and what a donor can do at each."""
