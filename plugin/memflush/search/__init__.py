"""The index of notes and transcripts, and keyword search over it."""
