"""Memory on its way in or out: import and export, backup and restore."""
