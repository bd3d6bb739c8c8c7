"""Sets memflush up in an OpenClaw, and takes it out again: plan, show, then apply."""
