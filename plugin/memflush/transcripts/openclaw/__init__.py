"""OpenClaw's transcripts, in each layout that it has had."""
