"""Scores for the candidates of a search. Pure: nothing here reads the index."""
