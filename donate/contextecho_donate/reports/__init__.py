"""The reports that a wizard makes, and what ties each to the choices that it was made under."""
