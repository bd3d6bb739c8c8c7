"""memflush beside OpenClaw's own memory, qmd and Mem0. docs/comparison.md has the method."""
