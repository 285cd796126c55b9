"""The three reports: on `trials/`, on automatic scores, and on learning curves."""
