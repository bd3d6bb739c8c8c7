"""Measuring a flush model and recall on labelled data. docs/flush.md has the formats and the rule."""
