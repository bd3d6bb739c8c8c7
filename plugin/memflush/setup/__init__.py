"""Installing into a host."""
