"""Checking memory and putting it right. Flushes only append; here a person's word rewrites a line."""
