"""The reports: on `trials/`, on descriptions, on automatic scores, and on learning curves."""
