"""The ways in: they translate requests for `Memory` and hold no logic."""
