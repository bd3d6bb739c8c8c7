"""From openclaw.json to one frozen `Settings`."""
