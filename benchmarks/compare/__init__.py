"""memflush beside OpenClaw's own memory, qmd and Mem0. docs/benchmarks.md has the method."""
