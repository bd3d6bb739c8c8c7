"""Import and export: memories on their way from and to other tools."""
