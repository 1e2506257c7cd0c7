"""Rules for what points at a person or an organisation."""
