"""`checkup` examines the set-up, and `inquiry` follows one fact. Neither changes the user's files."""
