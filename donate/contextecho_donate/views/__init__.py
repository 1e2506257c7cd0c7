"""What both wizards show, and what may be pressed, as plain data."""
