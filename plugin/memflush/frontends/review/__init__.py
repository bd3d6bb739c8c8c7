"""The review page: a loopback server, and the static files that it serves."""
