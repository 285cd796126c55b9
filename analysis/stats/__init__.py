"""Tests and summaries that need no model: a table in, a table out."""
