"""The Markdown files that hold the memory."""
