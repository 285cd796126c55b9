"""Scoring systems against a corpus: metrics, splits and learning curves."""
