"""The models that memflush can ask."""
