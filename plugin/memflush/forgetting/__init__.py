"""Carries out what the receipts say is forgotten, wherever that is still owed."""
