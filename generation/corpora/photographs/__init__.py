"""Corpora of photographs with regions: a reader for each format."""
