"""From the transcripts of the host to messages in our own journal."""
