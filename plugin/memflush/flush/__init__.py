"""From pending messages to lines in the notes."""
