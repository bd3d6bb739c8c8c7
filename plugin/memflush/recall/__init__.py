"""What is put before the agent without its asking: the brief of each turn, and what outlasts a context."""
