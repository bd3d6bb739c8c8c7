"""Saves what was decided in an OpenClaw conversation before the context is lost."""
