"""Scoring a model's flush on labelled transcripts. docs/comparison.md has the formats and the rule."""
