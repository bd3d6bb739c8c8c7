"""Other people's tools, one module each. The core asks for them by name, with `extras.integration`."""
